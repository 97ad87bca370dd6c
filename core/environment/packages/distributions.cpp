#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/packages/direct_url.h"
#include "core/environment/packages/packages.h"
#include "core/environment/packages/read_manifest.h"

#include <fmt/ranges.h>
#include <simdutf.h>

#include <algorithm>
#include <array>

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

// RECORD writes a hash in URL-safe base64.
std::string hexOfRecordHash(std::string_view base64)
{
    std::array<unsigned char, 32> hash{};
    auto size = hash.size();
    const auto decoded = simdutf::base64_to_binary_safe(
        base64.data(), base64.size(), reinterpret_cast<char*>(hash.data()), size, simdutf::base64_url);
    return decoded.error == simdutf::SUCCESS && size == hash.size() ? fmt::format("{:02x}", fmt::join(hash, "")) : "";
}

std::string firstWord(std::string_view text)
{
    text = trim(text);
    return lowercase(text.substr(0, text.find_first_of(" \r\n")));
}

// Name, version and requirements. The folder's name, NAME-VERSION.dist-info, stands in for what the file lacks.
void readCoreMetadata(const Source& source, Package& package)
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
        else if (name == "requires-python")
            package.requiresPython = std::move(value);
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

// What RECORD lists. The paths are relative.
struct RecordedFiles {
    Strings native;
    Strings topLevel;
    bool isEmpty = true;
};

RecordedFiles filesInRecord(const std::string& record)
{
    Package package;
    for (const auto row : lines(record)) {
        const auto path = splitRecordRow(row).first;
        const auto name = fileName(path);
        if (isBinaryName(name) || (!name.contains('.') && path.contains("bin/")))
            package.nativeFiles.push_back(path);
        addTopLevelName(package, path);
    }
    return {std::move(package.nativeFiles), std::move(package.topLevel), record.empty()};
}

// What pip or uv wrote beside the metadata: who installed the package, from where, and which files. Returns why the
// list of files could not be read, if it is there.
std::string readInstallerRecords(const Environment& environment, Package& package)
{
    const auto& source = *environment.source;
    const auto& folder = package.distributionPath;
    const auto text = [&](const char* name) { return source.readText(joinPath(folder, name)).value_or(""); };
    package.installedBy = firstWord(text("INSTALLER"));
    package.installer = package.installedBy.starts_with("uv") ? Installer::Uv : Installer::Pip;
    package.requested = source.isFile(joinPath(folder, "REQUESTED"));
    if (!package.editableRoot.empty())
        package.origin = {PackageOrigin::Kind::Folder, package.editableRoot};
    readDirectUrl(text("direct_url.json"), package);
    forEachHeader(text("WHEEL"), [&](const std::string& name, std::string value) {
        if (name == "tag")
            package.wheelTags.push_back(std::move(value));
        else if (name == "generator")
            package.builtBy = firstWord(value);
    });

    const auto record = joinPath(folder, "RECORD");
    auto read = readManifest<RecordedFiles>(
        environment, record, 0, [&](const File& file) { return wholeText(file, record).transform(filesInRecord); });
    auto problem = read || read.error().kind == Error::Kind::NotFound ? "" : read.error().message;
    auto files = std::move(read).value_or(RecordedFiles());
    for (const auto& path : files.native)
        package.nativeFiles.push_back(normalPath(joinPath(parentPath(folder), path)));
    package.topLevel = std::move(files.topLevel);
    if (files.isEmpty || !package.editableRoot.empty()) {
        const auto listed = text("top_level.txt");
        for (const auto line : lines(listed))
            if (isIdentifier(trim(line)))
                addUnique(package.topLevel, std::string(trim(line)));
        if (listed.empty())
            addUnique(package.topLevel, replaceAll(normalPackageName(package.name), "-", "_"));
    }
    return problem;
}

} // namespace

void addTopLevelName(Package& package, std::string_view relativePath)
{
    // A manifest lists a folder's files together, so most paths add nothing new.
    if (!package.topLevel.empty() && isInside(relativePath, package.topLevel.back()))
        return;
    const auto name = fileName(relativePath);
    if (!name.ends_with(".py") && !isLibraryName(name))
        return;
    const auto top = name.size() == relativePath.size() ? stemOf(name) : relativePath.substr(0, relativePath.find('/'));
    if (isIdentifier(top) && !top.starts_with("__"))
        addUnique(package.topLevel, std::string(top));
}

Package readWheelMetadata(const Source& source, const std::string& distInfo)
{
    Package package{.installer = Installer::Pip, .distributionPath = distInfo};
    readCoreMetadata(source, package);
    return package;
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
    Strings problems(found.size());
    const auto read = [&](std::size_t i) {
        auto& package = packages[found[i]];
        readCoreMetadata(source, package);
        if (package.installer != Installer::Conda)
            problems[i] = readInstallerRecords(environment, package);
    };
    parallelFor(found.size(), read, job.stop);
    std::erase(problems, "");
    std::ranges::move(problems, std::back_inserter(environment.unreadable));
}

std::vector<InstalledFile> installedFiles(const Environment& environment, const Package& package, std::string_view name)
{
    const auto& source = *environment.source;
    std::vector<InstalledFile> files;
    if (package.installer == Installer::Conda) {
        files = condaFiles(source, package, name);
    } else if (!package.distributionPath.empty()) {
        const auto record = source.readText(joinPath(package.distributionPath, "RECORD")).value_or("");
        for (const auto row : lines(record)) {
            const auto [path, rest] = splitRecordRow(row);
            if (path.empty() || !path.contains(name))
                continue;
            const auto fields = split(rest, ',');
            files.push_back({normalPath(joinPath(parentPath(package.distributionPath), path)),
                             fields[0].starts_with("sha256=") ? hexOfRecordHash(fields[0].substr(7)) : "",
                             fields.size() > 1 ? parseNumber(trim(fields[1])) : std::nullopt});
        }
    }
    std::erase_if(files, [&](const InstalledFile& file) { return !name.empty() && fileName(file.path) != name; });
    return files;
}

} // namespace ldscope
