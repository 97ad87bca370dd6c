#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/packages.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace ldscope {
namespace {

// The "Name: value" lines before the first blank one.
template <class Use> void forEachHeader(std::string_view text, Use use)
{
    for (const auto line : lines(text.substr(0, text.find("\n\n")))) {
        if (line.empty())
            return;
        if (const auto colon = line.find(':'); colon != std::string_view::npos)
            use(lowercase(line.substr(0, colon)), std::string(trim(line.substr(colon + 1))));
    }
}

// RECORD is CSV, in which only the path can need quotes.
std::pair<std::string, std::string_view> splitRecordRow(std::string_view row)
{
    const bool quoted = row.starts_with('"') && row.rfind("\",") != std::string_view::npos && row.rfind("\",") > 0;
    const auto end = quoted ? row.rfind("\",") : std::min(row.find(','), row.size());
    auto path = quoted ? replaceAll(row.substr(1, end - 1), "\"\"", "\"") : std::string(row.substr(0, end));
    std::ranges::replace(path, '\\', '/');
    return {std::move(path), row.substr(std::min(end + (quoted ? 2 : 1), row.size()))};
}

std::string hexFromBase64(std::string_view text)
{
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    std::string hex;
    unsigned bits = 0;
    unsigned count = 0;
    for (const char c : text.substr(0, text.find('='))) {
        const auto value = digits.find(c);
        if (value == std::string_view::npos)
            return {};
        bits = ((bits << 6U) | static_cast<unsigned>(value)) & 0xffffU;
        count += 6;
        if (count >= 8) {
            count -= 8;
            hex += fmt::format("{:02x}", (bits >> count) & 0xffU);
        }
    }
    return hex.size() == 64 ? hex : "";
}

std::string editableRootIn(std::string_view json)
{
    constexpr std::string_view scheme = "\"file://";
    const auto start = json.find(scheme);
    if (start == std::string_view::npos || !replaceAll(json, " ", "").contains("\"editable\":true"))
        return {};
    auto url = json.substr(start + scheme.size());
    url = url.substr(0, url.find('"'));
    std::string path;
    for (std::size_t i = 0; i < url.size(); ++i) {
        unsigned char byte = 0;
        if (url[i] == '%' && i + 2 < url.size()
            && std::from_chars(&url[i + 1], &url[i + 2] + 1, byte, 16).ec == std::errc{}) {
            path += static_cast<char>(byte);
            i += 2;
        } else {
            path += url[i];
        }
    }
    return path;
}

void readMetadata(const Source& source, Package& package)
{
    const auto& folder = package.distributionPath;
    auto base = fileName(folder);
    base.remove_suffix(base.size() - base.rfind('.'));
    const auto fromName = split(base, '-');
    package.distribution = fromName.front();
    std::string version(fromName.size() > 1 ? fromName[1] : "");

    const bool isEgg = folder.ends_with(".egg-info");
    const auto path = source.isFile(folder) ? folder : joinPath(folder, isEgg ? "PKG-INFO" : "METADATA");
    forEachHeader(source.readText(path).value_or(""), [&](const std::string& name, std::string value) {
        if (name == "name")
            package.distribution = std::move(value);
        else if (name == "version")
            version = std::move(value);
        else if (name == "requires-dist")
            package.requiresDist.push_back(std::move(value));
    });
    if (isEgg && package.requiresDist.empty()) {
        const auto text = source.readText(joinPath(folder, "requires.txt")).value_or("");
        for (const auto line : lines(std::string_view(text).substr(0, text.find("\n["))))
            if (!trim(line).empty() && !line.starts_with('['))
                package.requiresDist.emplace_back(trim(line));
    }
    if (package.installer != Installer::Conda) {
        package.name = package.distribution;
        package.version = std::move(version);
    }
}

void readInstallation(const Source& source, Package& package)
{
    const auto& folder = package.distributionPath;
    const auto text = [&](const char* name) { return source.readText(joinPath(folder, name)).value_or(""); };
    package.installer = trim(text("INSTALLER")) == "uv" ? Installer::Uv : Installer::Pip;
    package.requested = source.isFile(joinPath(folder, "REQUESTED"));
    package.editableRoot = editableRootIn(text("direct_url.json"));
    forEachHeader(text("WHEEL"), [&](const std::string& name, std::string value) {
        if (name == "tag")
            package.wheelTags.push_back(std::move(value));
    });

    const auto record = text("RECORD");
    for (const auto row : lines(record)) {
        const auto path = splitRecordRow(row).first;
        const auto name = fileName(path);
        if (isBinaryName(name) || (!name.contains('.') && path.contains("bin/")))
            package.nativeFiles.push_back(normalPath(joinPath(parentPath(folder), path)));
        if (!package.topLevel.empty() && isInside(path, package.topLevel.back()))
            continue;
        if (const auto module = topLevelName(path); !module.empty())
            addUnique(package.topLevel, std::string(module));
    }
    if (record.empty() || !package.editableRoot.empty()) {
        const auto listed = text("top_level.txt");
        for (const auto line : lines(listed))
            if (isIdentifier(trim(line)))
                addUnique(package.topLevel, std::string(trim(line)));
        if (listed.empty())
            addUnique(package.topLevel, replaceAll(normalPackageName(package.name), "-", "_"));
    }
}

} // namespace

std::string_view topLevelName(std::string_view relativePath)
{
    const auto name = fileName(relativePath);
    if (!name.ends_with(".py") && !isLibraryName(name))
        return {};
    const auto top = name.size() == relativePath.size() ? stemOf(name) : relativePath.substr(0, relativePath.find('/'));
    return isIdentifier(top) && !top.starts_with("__") ? top : std::string_view();
}

void readDistributions(Environment& environment, const Job& job)
{
    const auto& source = *environment.source;
    auto& packages = environment.packages;
    std::vector<std::size_t> found;
    for (const auto& folder : environment.importPath) {
        for (const auto& entry : source.entries(folder)) {
            if (!entry.name.ends_with(".dist-info") && !entry.name.ends_with(".egg-info"))
                continue;
            const auto path = joinPath(folder, entry.name);
            const auto owner = std::ranges::find(packages, path, &Package::distributionPath);
            found.push_back(static_cast<std::size_t>(owner - packages.begin()));
            if (owner != packages.end())
                continue;
            packages.push_back({.metadataPath = path, .distributionPath = path});
            // `setup.py develop` leaves its metadata in the source folder.
            if (!std::ranges::contains(environment.sitePackages, folder) && entry.name.ends_with(".egg-info"))
                packages.back().editableRoot = folder;
        }
    }
    const auto read = [&](std::size_t i) {
        auto& package = packages[found[i]];
        readMetadata(source, package);
        if (package.installer == Installer::Conda)
            return;
        auto developedIn = package.editableRoot;
        readInstallation(source, package);
        if (package.editableRoot.empty())
            package.editableRoot = std::move(developedIn);
    };
    parallelFor(found.size(), read, job.stop);
}

std::vector<InstalledFile> recordedFiles(const Source& source, const Package& package)
{
    std::vector<InstalledFile> files;
    const auto record = source.readText(joinPath(package.distributionPath, "RECORD")).value_or("");
    for (const auto row : lines(record)) {
        const auto [path, rest] = splitRecordRow(row);
        if (path.empty())
            continue;
        const auto fields = split(rest, ',');
        files.push_back({normalPath(joinPath(parentPath(package.distributionPath), path)),
                         fields[0].starts_with("sha256=") ? hexFromBase64(fields[0].substr(7)) : "",
                         fields.size() > 1 ? parseNumber(trim(fields[1])) : std::nullopt});
    }
    return files;
}

std::vector<InstalledFile> installedFiles(const Environment& environment, const Package& package)
{
    if (package.installer == Installer::Conda)
        return condaFiles(*environment.source, package);
    return package.distributionPath.empty() ? std::vector<InstalledFile>{}
                                            : recordedFiles(*environment.source, package);
}

} // namespace ldscope
