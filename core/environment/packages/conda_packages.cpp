#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/layout.h"
#include "core/environment/packages/conda_record.h"
#include "core/environment/packages/packages.h"
#include "core/environment/packages/read_manifest.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

namespace ldscope {
namespace {

// A record for Windows may have backslashes.
std::string pathInPrefix(const Package& package, std::string path)
{
    std::ranges::replace(path, '\\', '/');
    return joinPath(parentPath(parentPath(package.metadataPath)), path);
}

// The record's file is called NAME-VERSION-BUILD.json, and only NAME can have dashes.
Package packageOfRecordFile(const std::string& path)
{
    static const RE2 form(R"((?s)(.*?)(?:-([^-]*)-([^-]*))?\.json)", RE2::Latin1);
    Package package{.installer = Installer::Conda, .metadataPath = path};
    RE2::FullMatch(fileName(path), form, &package.name, &package.version, &package.build);
    return package;
}

// Notes whether the file is a binary, Python's metadata, or part of something importable. Paths stay relative.
void addCondaFile(Package& package, std::string& path)
{
    std::ranges::replace(path, '\\', '/');
    const auto name = fileName(path);
    const bool isPlainName = !name.contains('.') || isPythonProgramName(name);
    if (isBinaryName(name) || (isPlainName && (path.contains("bin/") || path.starts_with("libexec/"))))
        package.nativeFiles.push_back(path);

    constexpr std::string_view site = "site-packages/";
    const auto at = path.find(site);
    if (at == std::string::npos)
        return;
    const auto inside = std::string_view(path).substr(at + site.size());
    const auto top = inside.substr(0, inside.find('/'));
    if (top.ends_with(".dist-info") || top.ends_with(".egg-info"))
        package.distributionPath = path.substr(0, at + site.size() + top.size());
    else
        addTopLevelName(package, inside);
}

// `paths_data` fills three quarters of a large record or more, so its first quarter is tried by itself.
Result<CondaRecord> readRecord(const File& file, const std::string& path, CondaExtent extent)
{
    constexpr std::uint64_t large = 128U << 10U;
    const auto parse = [&](const std::string& text) { return readCondaRecord(text, extent); };
    if (file.size() > large && file.size() <= Source::textLimit)
        if (auto record = file.read(0, file.size() / 4).transform(parse); record && !record->damaged)
            return record;
    return wholeText(file, path).transform(parse);
}

// What a record says, wherever it lies.
struct RecordedPackage {
    Package package;
    bool isDamaged = false;
};

RecordedPackage packageOfRecord(CondaRecord record)
{
    Package package{.name = std::move(record.name),
                    .version = std::move(record.version),
                    .build = std::move(record.build),
                    .installer = Installer::Conda,
                    .depends = std::move(record.depends),
                    .constrains = std::move(record.constrains),
                    .channel = std::move(record.channel)};
    for (auto& path : record.files)
        addCondaFile(package, path);
    return {std::move(package), record.damaged};
}

// `package` comes with what the record's name tells. Returns the problem, if there is one.
std::string readCondaPackage(const Environment& environment, Package& package)
{
    const auto path = package.metadataPath;
    const auto extent = package.version.empty() ? CondaExtent::Whole : CondaExtent::UpToPaths;
    auto recorded = readManifest<RecordedPackage>(environment, path, std::to_underlying(extent), [&](const File& file) {
        return readRecord(file, path, extent).transform(packageOfRecord);
    });
    if (!recorded)
        return recorded.error().message;
    const auto named = std::exchange(package, std::move(recorded->package));
    package.metadataPath = path;
    for (const auto field : {&Package::name, &Package::version, &Package::build})
        if ((package.*field).empty())
            package.*field = named.*field;
    for (auto& file : package.nativeFiles)
        file = pathInPrefix(package, file);
    if (!package.distributionPath.empty())
        package.distributionPath = pathInPrefix(package, package.distributionPath);
    return recorded->isDamaged ? path + ": not valid JSON" : "";
}

InstalledFile asInstalled(const Package& package, const CondaPath& entry)
{
    InstalledFile file{.path = pathInPrefix(package, entry.path)};
    if (entry.pathType == "softlink")
        return file;
    // Once conda has written the prefix into a file, the hash and size from the package no longer describe it.
    file.sha256 = entry.sha256InPrefix.empty() && !entry.hasPrefixPlaceholder ? entry.sha256 : entry.sha256InPrefix;
    if (file.sha256 == entry.sha256)
        file.size = entry.sizeInBytes;
    return file;
}

} // namespace

std::vector<Package> readCondaPackages(Environment& environment, const std::string& prefix, const Job& job)
{
    const auto& source = *environment.source;
    const auto folder = joinPath(prefix, "conda-meta");
    std::vector<Package> packages;
    for (const auto& entry : source.entries(folder))
        if (entry.name.ends_with(".json"))
            packages.push_back(packageOfRecordFile(joinPath(folder, entry.name)));
    Strings problems(packages.size());
    parallelFor(
        packages.size(), [&](std::size_t i) { problems[i] = readCondaPackage(environment, packages[i]); }, job.stop);
    std::erase(problems, "");
    std::ranges::move(problems, std::back_inserter(environment.unreadable));
    return packages;
}

std::vector<InstalledFile> condaFiles(const Source& source, const Package& package, std::string_view mentioning)
{
    const auto text = source.readText(package.metadataPath).value_or("");
    const auto record = mentioning.empty() ? readCondaRecord(text, CondaExtent::Whole)
                                           : CondaRecord{.paths = condaPathsMentioning(text, mentioning)};
    std::vector<InstalledFile> files;
    files.reserve(record.paths.size());
    for (const auto& entry : record.paths)
        files.push_back(asInstalled(package, entry));
    if (files.empty())
        for (const auto& path : record.files)
            files.push_back({.path = pathInPrefix(package, path)});
    return files;
}

} // namespace ldscope
