#include "core/environment/scan.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"

#include <algorithm>
#include <set>

namespace ldscope {
namespace {

struct ScannedFolder {
    Strings files;
    Strings folders;
    Strings problems;
};

bool isSkippedFolder(const Environment& environment, const std::string& parent, std::string_view name)
{
    if (name == "__pycache__" || name == ".git" || name.ends_with(".dist-info") || name.ends_with(".dSYM"))
        return true;
    if (environment.kind != TargetKind::Conda && environment.kind != TargetKind::Venv)
        return false;
    // A compiler's sysroot holds libraries that are linked against and never loaded. In conda's base prefix, pkgs is
    // the package cache and envs holds other environments.
    static constexpr std::array atTheTop{"include", "conda-meta", "pkgs", "envs", "man"};
    static constexpr std::array inShare{"man", "doc", "terminfo", "zoneinfo", "locale"};
    if (parent == environment.root)
        return std::ranges::contains(atTheTop, name);
    return (fileName(parent) == "share" && std::ranges::contains(inShare, name))
        || (name == "sysroot" && parentPath(parent) == environment.root);
}

// Programs and a framework's library have no suffix to know them by. In an environment they sit in known folders.
bool mayHoldPlainNames(const Environment& environment, std::string_view folder)
{
    const auto name = fileName(folder);
    return environment.kind == TargetKind::Folder || name == "bin" || name == "sbin" || name == "MacOS"
        || folder.contains("/libexec") || (folder.contains(".framework") && !folder.contains("/lib/"));
}

ScannedFolder scanFolder(const Environment& environment, const std::string& folder)
{
    const auto& source = *environment.source;
    ScannedFolder found;
    const auto& entries = source.listing(folder);
    if (!entries) {
        found.problems.push_back(entries.error().message);
        return found;
    }
    const bool isRoot = std::ranges::contains(environment.scanRoots, folder);
    const auto marksEnvironment = [](const Entry& entry) {
        return entry.name == "pyvenv.cfg" || entry.name == "conda-meta";
    };
    // Another environment's files can only be judged with its own interpreter.
    if (!isRoot && std::ranges::any_of(*entries, marksEnvironment)) {
        if (environment.kind == TargetKind::Folder
            && !isInside(environment.sitePackages.empty() ? "" : environment.sitePackages.front(), folder))
            found.problems.push_back(folder + ": an environment of its own; open it by itself");
        return found;
    }
    // Cargo marks its build folder so. maturin's editable install puts the project's folder, with that in it, on
    // sys.path.
    if (!isRoot && environment.kind != TargetKind::Folder
        && std::ranges::contains(*entries, "CACHEDIR.TAG", &Entry::name))
        return found;

    const bool plainNames = mayHoldPlainNames(environment, folder);
    for (const auto& entry : *entries) {
        if (entry.kind == EntryKind::Directory) {
            if (!isSkippedFolder(environment, folder, entry.name))
                found.folders.push_back(joinPath(folder, entry.name));
        } else if (isBinaryName(entry.name)
                   || (plainNames && entry.kind == EntryKind::File && !entry.name.contains('.'))) {
            if (entry.kind == EntryKind::Other)
                found.problems.push_back(joinPath(folder, entry.name) + ": a pipe or a device, not a file");
            else
                found.files.push_back(joinPath(folder, entry.name));
        } else if (entry.kind == EntryKind::Symlink && std::ranges::contains(environment.sitePackages, folder)) {
            // A package that was linked into place. Links deeper down are not followed, so there are no loops.
            const auto real = source.realPath(joinPath(folder, entry.name));
            if (real && !isInside(folder, *real) && !isInside(*real, folder) && source.isDirectory(*real))
                found.folders.push_back(joinPath(folder, entry.name));
        }
    }
    return found;
}

} // namespace

// Breadth first, so that the folders of each level are listed in parallel.
void scanFiles(Environment& environment, const Job& job)
{
    std::set<std::string> seen(environment.scanRoots.begin(), environment.scanRoots.end());
    Strings folders(seen.begin(), seen.end());
    while (!folders.empty() && !job.stopped()) {
        job.report("Finding binaries", environment.files.size());
        std::vector<ScannedFolder> results(folders.size());
        parallelFor(folders.size(), [&](std::size_t i) { results[i] = scanFolder(environment, folders[i]); }, job.stop);
        folders.clear();
        for (auto& found : results) {
            std::ranges::move(found.files, std::back_inserter(environment.files));
            std::ranges::move(found.problems, std::back_inserter(environment.unreadable));
            for (auto& folder : found.folders)
                if (!seen.contains(folder))
                    folders.push_back(std::move(folder));
        }
    }
    std::ranges::sort(environment.files);
    environment.files.erase(std::ranges::unique(environment.files).begin(), environment.files.end());
}

} // namespace ldscope
