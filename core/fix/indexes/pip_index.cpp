#include "core/base/paths.h"
#include "core/environment/packages/requirements.h"
#include "core/fix/indexes/run_installer.h"

#include <re2/re2.h>

#include <algorithm>

namespace ldscope::fixing {
namespace {

class PipIndex final : public ReleaseIndex {
public:
    PipIndex(InstallerProgram pip, bool projectIndexesComeFirst)
        : m_pip(std::move(pip))
        , m_indexOption(projectIndexesComeFirst ? "--index-url" : "--extra-index-url")
    {
    }

    Result<Releases> list(const ReleaseQuery& query, const Job& job) const override
    {
        auto options = m_pip.options;
        options.insert(options.end(), {"--only-binary", ":all:"});
        return versions(query, options, job);
    }

    Result<Strings> listSources(const ReleaseQuery& query, const Job& job) const override
    {
        return versions(query, {"--no-binary", ":all:"}, job).transform([&](const Releases& releases) {
            Strings found;
            for (const auto& release : releases)
                if (comparePackageVersions(release.package.version, query.around) >= 0)
                    found.push_back(release.package.version);
            return found;
        });
    }

    Result<std::string> fetch(const Release& release, const std::string& folder, const SizeCheck& allows,
                              const Job& job) const override
    {
        // With ==, 2.1.0 would also mean 2.1.0+cpu.
        auto arguments = withCommonOptions({"download", "--no-deps", "--only-binary", ":all:", "--progress-bar", "off",
                                            "--dest", folder, release.package.name + "===" + release.package.version},
                                           release.indexes);
        arguments.insert(arguments.end(), m_pip.options.begin(), m_pip.options.end());
        return runInstaller(m_pip, arguments, job, allows).and_then([&](const InstallerOutput& output) -> Result<std::string> {
            for (const auto& entry : host::listFolder(folder).value_or(std::vector<Entry>()))
                if (output.succeeded && entry.name.ends_with(".whl"))
                    return joinPath(folder, entry.name);
            return installerFailure("pip", "fetch " + release.package.label(), output.lines);
        });
    }

private:
    Strings withCommonOptions(Strings arguments, const Strings& indexes) const
    {
        arguments.insert(arguments.end(), {"--no-input", "--disable-pip-version-check", "--retries", "1"});
        for (const auto& index : indexes)
            arguments.insert(arguments.end(), {m_indexOption, index});
        return arguments;
    }

    // Only pip's verbose log tells a dead index from a project with no releases, and names each release's file.
    Result<Releases> versions(const ReleaseQuery& query, const Strings& options, const Job& job) const
    {
        static const RE2 foundLink(R"(\s*Found link (\S+).*, version: (\S+))", RE2::Latin1);
        constexpr std::string_view heading = "Available versions: ";
        auto arguments = withCommonOptions({"index", "versions", query.name, "-vv"}, query.indexes);
        arguments.insert(arguments.end(), options.begin(), options.end());
        if (isPreRelease(query.around))
            arguments.emplace_back("--pre");
        const auto output = runInstaller(m_pip, arguments, job);
        if (!output)
            return std::unexpected(output.error());
        Releases releases;
        Variables links;
        Strings complaints;
        bool hasNone = false;
        for (const std::string_view line : output->lines) {
            if (std::string link, version; line.contains("Found link") && RE2::FullMatch(line, foundLink, &link, &version))
                links[version] += link + ' ';
            if (line.contains("Could not fetch URL") && !line.contains(" 404 "))
                complaints.emplace_back(line);
            hasNone = hasNone || line.contains("No matching distribution found");
            for (const auto version : line.starts_with(heading) ? split(line.substr(heading.size()), ',') : std::vector<std::string_view>())
                releases.push_back({.package = {.name = query.name, .version = std::string(trim(version)), .installer = Installer::Pip},
                                    .indexes = query.indexes});
        }
        if (releases.empty() && (!complaints.empty() || !hasNone))
            return installerFailure("pip", "list the releases of " + query.name, complaints.empty() ? output->lines : complaints);
        for (auto& release : releases)
            release.address = valueOr(links, release.package.version);
        return releases;
    }

    InstallerProgram m_pip;
    std::string m_indexOption;
};

} // namespace

IndexPtr pipIndex(InstallerProgram pip, bool projectIndexesComeFirst)
{
    return std::make_unique<PipIndex>(std::move(pip), projectIndexesComeFirst);
}

} // namespace ldscope::fixing
