#include "core/base/paths.h"
#include "core/environment/conda/conda_files.h"
#include "core/environment/wheels/wheel_tags.h"
#include "core/fix/indexes/release_index.h"

#include <re2/re2.h>

#include <algorithm>

namespace ldscope::fixing {
namespace {

// The folder may be a local channel, which keeps its packages by platform.
void addCondaReleases(Releases& releases, const Source& host, const std::string& folder, const ReleaseQuery& query,
                      const Platform& platform)
{
    for (const auto& place : {folder, joinPath(folder, condaSubdir(platform)), joinPath(folder, "noarch")})
        for (auto& file : findCondaFiles(host, place))
            if (file.name.name == query.name)
                releases.push_back({.package = std::move(file.name), .file = std::move(file.path)});
}

void addWheelReleases(Releases& releases, const Source& host, const std::string& folder, const ReleaseQuery& query,
                      const Environment& environment)
{
    const auto& python = environment.interpreter;
    for (const auto& entry : host.entries(folder)) {
        const auto name = parseWheelName(entry.name);
        if (!name || normalPackageName(name->distribution) != normalPackageName(query.name)
            || !fitsPlatform(name->tags, environment.platform)
            || (python && !fitsPython(name->tags, python->minor, python->freeThreaded)))
            continue;
        Release release{.package = {.name = query.name, .version = name->version, .installer = Installer::Pip},
                        .file = joinPath(folder, entry.name)};
        // Of two wheels of one release, installers prefer the one that is built for the platform.
        const auto twin =
            std::ranges::find(releases, name->version, [](const Release& one) { return one.package.version; });
        if (twin == releases.end())
            releases.push_back(std::move(release));
        else if (twin->file.ends_with("-any.whl"))
            *twin = std::move(release);
    }
}

} // namespace

Releases releasesInFolders(const Source& host, const Strings& folders, const ReleaseQuery& query,
                           const Environment& environment)
{
    Releases releases;
    for (const auto& folder : folders) {
        if (query.conda)
            addCondaReleases(releases, host, folder, query, environment.platform);
        else
            addWheelReleases(releases, host, folder, query, environment);
    }
    for (auto& release : releases)
        release.size = host.follow(release.file).value_or(Status()).size;
    return releases;
}

Variables sourcesInFolders(const Source& host, const Strings& folders, std::string_view name)
{
    static const RE2 form(R"((.+)-(\d[^-]*)\.(?:tar\.gz|zip))", RE2::Latin1);
    Variables files;
    for (const auto& folder : folders)
        for (const auto& entry : host.entries(folder))
            if (std::string project, version; RE2::FullMatch(entry.name, form, &project, &version)
                && normalPackageName(project) == normalPackageName(name))
                files.emplace(version, joinPath(folder, entry.name));
    return files;
}

} // namespace ldscope::fixing
