#include "core/environment/conda/conda_files.h"

#include "core/base/paths.h"
#include "core/environment/packages/conda_record.h"
#include "core/environment/packages/requirements.h"
#include "core/environment/platform_names.h"
#include "core/source/tar_source.h"
#include "core/source/zip_source.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>

namespace ldscope {
namespace {

std::optional<Package> condaNameOf(std::string_view file)
{
    static const RE2 form(R"((?s)(.+?)(?:-([^-]+)-([^-]+))?\.(?i:conda|tar\.bz2))", RE2::Latin1);
    Package name{.installer = Installer::Conda};
    if (file.starts_with('.') || !RE2::FullMatch(file, form, &name.name, &name.version, &name.build))
        return std::nullopt;
    return name;
}

Result<SourcePtr> openCondaTree(const SourcePtr& source, const std::string& path, const Job& job)
{
    if (source->isDirectory(path))
        return overlay(nullptr, {{"/", source, path}});
    const auto file = source->open(path);
    if (!file)
        return std::unexpected(file.error());
    if ((*file)->read(0, 2) != "PK")
        return openTar(**file, path, job);
    const auto zip = openZip(source, path, ZipLinks::AsFiles, job);
    if (!zip)
        return zip;
    std::vector<Mount> parts;
    for (const auto& entry : (*zip)->entries("/")) {
        if (!entry.name.ends_with(".tar.zst"))
            continue;
        const auto part =
            (*zip)->open("/" + entry.name).and_then([&](const auto& tar) { return openTar(*tar, path, job); });
        if (!part)
            return part;
        parts.push_back({"/", *part});
    }
    return overlay(nullptr, std::move(parts));
}

// What the installer would write to conda-meta, but for the files' places. Old packages have only a list of names.
struct CondaContents {
    SourcePtr files;
    CondaRecord index;
    bool isNoarchPython = false;
    nlohmann::json paths = nlohmann::json::array();
};

Result<CondaContents> readCondaContents(const SourcePtr& files, const std::string& path)
{
    using nlohmann::json;
    const auto index = files->readText("/info/index.json");
    if (!index)
        return fail(Error::Kind::Invalid, path + ": not a conda package: it has no info/index.json");
    CondaContents contents{files, readCondaRecord(*index, CondaExtent::Whole)};
    const auto label = contents.index.name + contents.index.version + contents.index.build;
    if (contents.index.damaged || contents.index.name.empty() || label.contains('/'))
        return fail(Error::Kind::Invalid, path + ": its info/index.json is damaged");
    contents.isNoarchPython = files->isDirectory("/site-packages");
    auto listed = json::parse(files->readText("/info/paths.json").value_or(""), nullptr, false);
    if (listed.contains("paths") && listed["paths"].is_array()) {
        for (auto& entry : listed["paths"])
            if (entry.contains("_path") && entry["_path"].is_string())
                contents.paths.push_back(std::move(entry));
    } else {
        const auto names = files->readText("/info/files").value_or("");
        for (const auto name : lines(names))
            contents.paths.push_back({{"_path", name}});
    }
    return contents;
}

// A package for any Python keeps its modules in site-packages/, which the installer moves to the prefix's.
std::vector<Mount> condaMounts(const CondaContents& contents, const std::string& prefix,
                               const std::string& sitePackages)
{
    const auto placeOfFile = [&](const std::string& path) {
        if (contents.isNoarchPython && isInside(path, "site-packages"))
            return std::string(relativeTo(sitePackages, prefix))
                + path.substr(std::string_view("site-packages").size());
        return path.starts_with("python-scripts") ? replaceAll(path, "python-scripts", "bin") : path;
    };
    std::vector<Mount> mounts;
    for (const auto& entry : contents.files->entries("/"))
        if (entry.name != "info")
            mounts.push_back({joinPath(prefix, placeOfFile(entry.name)), contents.files, "/" + entry.name});
    const auto& index = contents.index;
    nlohmann::json record{{"name", index.name},       {"version", index.version},
                          {"build", index.build},     {"subdir", index.subdir},
                          {"depends", index.depends}, {"constrains", index.constrains},
                          {"files", Strings()},       {"paths_data", {{"paths", contents.paths}}}};
    for (auto& entry : record["paths_data"]["paths"])
        record["files"].push_back(entry["_path"] = placeOfFile(entry["_path"].get<std::string>()));
    mounts.push_back(
        mountBytes(fmt::format("{}/conda-meta/{}-{}-{}.json", prefix, index.name, index.version, index.build),
                   record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)));
    return mounts;
}

// With no prefix to go by, packages for any Python join those that are built for one.
std::string sitePackagesFor(const std::vector<OpenPackage>& packages)
{
    static const RE2 python(R"(python(?:_abi)? (?:>=)?(3\.\d+)\b.*)");
    std::string newest;
    for (const auto& package : packages)
        for (const auto& line : package.metadata.depends)
            if (std::string version; RE2::FullMatch(line, python, &version) && compareVersions(version, newest) > 0)
                newest = version;
    return fmt::format("lib/python{}/site-packages", newest.empty() ? "3" : newest);
}

} // namespace

std::vector<CondaFile> findCondaFiles(const Source& source, const std::string& path)
{
    Strings paths{path};
    for (const auto& entry : source.entries(path)) {
        if (entry.name == "conda-meta" || entry.name == "pyvenv.cfg")
            return {};
        paths.push_back(joinPath(path, entry.name));
    }
    std::vector<CondaFile> files;
    for (const auto& one : paths) {
        // Any project's sources may come as NAME-VERSION.tar.bz2, so in a folder only a name with a build counts.
        auto name = condaNameOf(fileName(one));
        if (name && (one == path || !name->build.empty()) && source.isFile(one))
            files.push_back({source.realPath(one).value_or(one), *std::move(name)});
    }
    return files;
}

std::vector<CondaFile> newestCondaFiles(std::vector<CondaFile> files)
{
    std::ranges::sort(files, [](const CondaFile& left, const CondaFile& right) {
        if (left.name.name != right.name.name)
            return left.name.name < right.name.name;
        const auto order = comparePackageVersions(left.name.version, right.name.version);
        return (order != 0 ? order : compareVersions(left.name.build, right.name.build)) > 0;
    });
    const auto older = std::ranges::unique(files, {}, [](const CondaFile& file) { return file.name.name; });
    files.erase(older.begin(), older.end());
    return files;
}

Result<OpenPackage> openCondaPackage(const SourcePtr& source, const std::string& realPath, const Job& job)
{
    auto contents = openCondaTree(source, realPath, job).and_then([&](const SourcePtr& files) {
        return readCondaContents(files, realPath);
    });
    if (!contents)
        return std::unexpected(contents.error());
    const auto shared = std::make_shared<const CondaContents>(*std::move(contents));
    const auto& index = shared->index;
    return OpenPackage{{.name = index.name,
                        .version = index.version,
                        .build = index.build,
                        .installer = Installer::Conda,
                        .depends = index.depends,
                        .constrains = index.constrains,
                        .subdir = index.subdir},
                       [shared](const std::string& prefix, const std::string& sitePackages) {
                           return condaMounts(*shared, prefix, sitePackages);
                       }};
}

Result<Target> installAlone(const Target& target, const std::vector<CondaFile>& files, bool onSystem, const Job& job)
{
    const std::string prefix = "/ldscope-conda";
    std::vector<OpenPackage> packages;
    for (const auto& file : newestCondaFiles(files)) {
        auto opened = openCondaPackage(target.source, file.path, job);
        if (!opened)
            return std::unexpected(opened.error());
        packages.push_back(*std::move(opened));
    }
    const bool isForWindows =
        std::ranges::any_of(packages, [](const auto& one) { return one.metadata.subdir.starts_with("win-"); });
    const auto sitePackages = joinPath(prefix, isForWindows ? "Lib/site-packages" : sitePackagesFor(packages));
    std::vector<Mount> mounts;
    for (const auto& package : packages)
        std::ranges::move(package.layOut(prefix, sitePackages), std::back_inserter(mounts));
    return Target{.source = overlay(onSystem ? target.source : nullptr, std::move(mounts)),
                  .path = prefix,
                  .label = target.label,
                  .platform = target.platform,
                  .wheels = true};
}

std::string condaSubdir(const Platform& platform)
{
    static constexpr std::array systems{"linux", "osx", "win"};
    auto cpu = platform.os == Os::Linux ? unameMachine(platform) : std::string(nameOf(platform.machine));
    if (platform.machine == Machine::X86_64 || platform.machine == Machine::X86)
        cpu = platform.is64Bit ? "64" : "32";
    return fmt::format("{}-{}", systems.at(std::to_underlying(platform.os)), replaceAll(cpu, "powerpc", "ppc"));
}

} // namespace ldscope
