#include "core/base/paths.h"
#include "core/fix/indexes/conda_listing.h"
#include "core/fix/indexes/run_installer.h"
#include "core/host/atomic_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <mutex>

namespace ldscope::fixing {
namespace {

// Each tool unpacks into a folder NAME-VERSION-BUILD, some of them under the channel's address.
std::string findUnpacked(const std::string& folder, const std::string& name, int depth = 0)
{
    constexpr int deepest = 24;
    if (const auto here = joinPath(folder, name); host::statusOf(joinPath(here, "info/index.json")))
        return here;
    for (const auto& entry : host::listFolder(folder).value_or(std::vector<Entry>()))
        if (entry.kind == EntryKind::Directory && depth < deepest)
            if (auto found = findUnpacked(joinPath(folder, entry.name), name, depth + 1); !found.empty())
                return found;
    return {};
}

class CondaIndex final : public ReleaseIndex {
public:
    CondaIndex(InstallerProgram tool, std::string subdir)
        : m_tool(std::move(tool))
        , m_name(fileName(m_tool.words.front()))
        , m_subdir(std::move(subdir))
    {
    }

    Result<Releases> list(const ReleaseQuery& query, const Job& job) const override
    {
        Strings arguments{"search", "--json", m_name == "conda" ? "--subdir" : "--platform", m_subdir};
        if (!query.indexes.empty() && m_name != "pixi")
            arguments.emplace_back("--override-channels");
        for (const auto& channel : query.indexes)
            arguments.insert(arguments.end(), {"--channel", channel});
        arguments.push_back(query.name);
        const auto output = runInstaller(m_tool, arguments, job);
        if (!output)
            return std::unexpected(output.error());
        auto listing = readCondaListing(output->lines, query.name);
        const auto saysNone = [](const std::string& line) {
            return line.contains("PackagesNotFound") || line.contains("No packages found");
        };
        if (!output->succeeded && std::ranges::none_of(listing.messages, saysNone))
            return installerFailure(m_name, "list the releases of " + query.name, listing.messages);
        // The environment's name for its channel is the one that the user's settings are known to resolve.
        for (auto& release : listing.releases)
            if (query.indexes.size() == 1)
                release.package.channel = query.indexes.front();
        return std::move(listing.releases);
    }

    Result<std::string> fetch(const Release& release, const std::string& folder, const SizeCheck& /*allows*/,
                              const Job& job) const override
    {
        // conda installs a package that is named by its address, scripts and all, whatever --download-only says. And
        // mamba's listing has stars in place of a password.
        const bool bySolver = m_name == "conda" || (m_name != "pixi" && release.address.contains("***"));
        const auto packages = bySolver ? joinPath(m_tool.cache, "conda") : joinPath(folder, "packages");
        const auto output = m_name == "pixi" ? fetchWithPixi(release, folder, packages, job)
                                             : fetchWithConda(release, folder, packages, bySolver, job);
        if (!output)
            return std::unexpected(output.error());
        const auto& package = release.package;
        const auto unpacked =
            findUnpacked(packages, fmt::format("{}-{}-{}", package.name, package.version, package.build));
        auto result = joinPath(folder, "conda");
        if (!output->succeeded || unpacked.empty() || !host::moveFile(unpacked, result))
            return installerFailure(m_name, "fetch " + package.label(), output->lines);
        return result;
    }

private:
    // `install` into a prefix that is made here, because `create` would add it to the user's list of environments.
    Result<InstallerOutput> fetchWithConda(const Release& release, const std::string& folder,
                                           const std::string& packages, bool bySolver, const Job& job) const
    {
        const auto& package = release.package;
        const auto prefix = joinPath(folder, "prefix");
        const auto list = joinPath(folder, "explicit.txt");
        Strings arguments{"install", "--yes", "--prefix", prefix, "--download-only"};
        if (bySolver)
            arguments.insert(arguments.end(),
                             {"--no-deps", "--channel", package.channel,
                              fmt::format("{}={}={}", package.name, package.version, package.build)});
        else
            arguments.insert(arguments.end(), {"--file", list});
        auto tool = m_tool;
        tool.variables["CONDA_PKGS_DIRS"] = packages;
        tool.variables["CONDA_SUBDIR"] = m_subdir;
        std::ignore = host::makeFolders(joinPath(prefix, "conda-meta"));
        // The solver's runs share one folder, which keeps the channels' listings.
        std::unique_lock alone(m_sharedFolder, std::defer_lock);
        if (bySolver)
            alone.lock();
        return writeFileAtomically(joinPath(prefix, "conda-meta/history"), "")
            .and_then([&] { return writeFileAtomically(list, "@EXPLICIT\n" + release.address + "\n"); })
            .and_then([&] { return runInstaller(tool, arguments, job); });
    }

    // pixi fetches only what a lock holds, so it gets a lock with just this package. It runs no script of a package
    // unless its settings say so, and the workspace's own come first.
    Result<InstallerOutput> fetchWithPixi(const Release& release, const std::string& folder,
                                          const std::string& packages, const Job& job) const
    {
        const auto url = nlohmann::json(release.address.substr(0, release.address.rfind('#'))).dump();
        const auto manifest = joinPath(folder, "pixi.toml");
        const auto lock = fmt::format("version: 6\nenvironments:\n  default:\n    channels: []\n    packages:\n"
                                      "      {0}:\n      - conda: {1}\npackages:\n- conda: {1}\n",
                                      m_subdir, url);
        auto tool = m_tool;
        tool.variables["PIXI_CACHE_DIR"] = packages;
        std::ignore = host::makeFolders(joinPath(folder, ".pixi"));
        return writeFileAtomically(manifest,
                                   fmt::format("[workspace]\nchannels = []\nplatforms = [\"{}\"]\n", m_subdir))
            .and_then([&] { return writeFileAtomically(joinPath(folder, "pixi.lock"), lock); })
            .and_then([&] {
                return writeFileAtomically(joinPath(folder, ".pixi/config.toml"),
                                           "run-post-link-scripts = \"false\"\ndetached-environments = false\n");
            })
            .and_then([&] { return runInstaller(tool, {"install", "--frozen", "--manifest-path", manifest}, job); });
    }

    InstallerProgram m_tool;
    std::string m_name;
    std::string m_subdir;
    mutable std::mutex m_sharedFolder;
};

} // namespace

IndexPtr condaIndex(InstallerProgram tool, std::string subdir)
{
    return std::make_unique<CondaIndex>(std::move(tool), std::move(subdir));
}

} // namespace ldscope::fixing
