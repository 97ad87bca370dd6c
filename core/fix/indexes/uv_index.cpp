#include "core/base/paths.h"
#include "core/environment/packages/requirements.h"
#include "core/fix/indexes/run_installer.h"
#include "core/host/atomic_file.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <future>

// uv has no command that lists releases or downloads a wheel. So it is asked to resolve "the next one above" and "the
// next one below" in turn, and to install into an empty prefix.
namespace ldscope::fixing {
namespace {

// From the one package of a pylock.toml, whose first wheel is the one that uv prefers.
std::optional<Release> releaseInLock(const ReleaseQuery& query, const Strings& lines)
{
    static const RE2 version(R"re((?m)^version = "([^"]+)")re", RE2::Latin1);
    static const RE2 wheel(R"(\{ (?:name = "[^"]*", )?((?:url|path) = .*))", RE2::Latin1);
    static const RE2 size(R"(, size = (\d{1,15}))", RE2::Latin1);
    static const RE2 day(R"(, upload-time = (\d{4})-(\d\d)-(\d\d))", RE2::Latin1);
    const auto text = join(lines, "\n");
    Release release{.package = {.name = query.name, .installer = Installer::Uv}, .indexes = query.indexes};
    if (!RE2::PartialMatch(text, version, &release.package.version))
        return std::nullopt;
    RE2::PartialMatch(text, wheel, &release.address);
    RE2::PartialMatch(release.address, size, &release.size);
    if (unsigned y = 0, m = 0, d = 0; RE2::PartialMatch(release.address, day, &y, &m, &d)) {
        using namespace std::chrono;
        release.time = sys_seconds(sys_days(year(static_cast<int>(y)) / month(m) / std::chrono::day(d)))
                           .time_since_epoch()
                           .count();
    }
    return release;
}

class UvIndex final : public ReleaseIndex {
public:
    explicit UvIndex(InstallerProgram uv)
        : m_uv(std::move(uv))
    {
    }

    Result<Releases> list(const ReleaseQuery& query, const Job& job) const override
    {
        constexpr std::size_t mostEachWay = 30;
        constexpr std::size_t mostOfNewPackage = 4;
        if (query.around.empty())
            return walk(query, "<", mostOfNewPackage, job);
        auto above = std::async(std::launch::async, [&] { return walk(query, ">", mostEachWay, job); });
        auto all = walk(query, "<", mostEachWay, job);
        const auto more = above.get();
        if (!all || !more)
            return all ? more : all;
        all->insert(all->end(), more->begin(), more->end());
        return all;
    }

    // With wheels and builds both forbidden, uv blames the lack of a wheel only for a release that has a source.
    Result<Strings> listSources(const ReleaseQuery& query, const Job& job) const override
    {
        static const RE2 withSource(R"([>=]=([\w.!+]+)\S* (?:has|have) no usable wheels)", RE2::Latin1);
        Strings versions;
        for (const auto* relation : {"==", ">"}) {
            const auto output = compile(query, relation + publicVersionOf(query.around),
                                        {"--no-binary", query.name, "--only-binary", query.name}, job);
            if (!output)
                return std::unexpected(output.error());
            if (std::string version; RE2::PartialMatch(join(output->lines, " "), withSource, &version))
                addUnique(versions, version);
        }
        return versions;
    }

    Result<std::string> fetch(const Release& release, const std::string& folder, const SizeCheck& allows,
                              const Job& job) const override
    {
        const auto prefix = joinPath(folder, "prefix");
        const auto arguments = withCommonOptions({"pip", "install", "--prefix", prefix, "--only-binary",
                                                  ":all:", release.package.name + "===" + release.package.version},
                                                 release.indexes);
        return runInstaller(m_uv, arguments, job, allows)
            .and_then([&](const InstallerOutput& output) -> Result<std::string> {
                if (output.succeeded)
                    return prefix;
                return installerFailure("uv", "fetch " + release.package.label(), output.lines);
            });
    }

private:
    Strings withCommonOptions(Strings arguments, const Strings& indexes) const
    {
        arguments.insert(arguments.end(), {"--no-deps", "--no-python-downloads"});
        arguments.insert(arguments.end(), m_uv.options.begin(), m_uv.options.end());
        for (const auto& index : indexes)
            arguments.insert(arguments.end(), {"--index", index});
        return arguments;
    }

    // An answer of "no such release" is no error.
    Result<InstallerOutput> compile(const ReleaseQuery& query, const std::string& range, const Strings& options,
                                    const Job& job) const
    {
        const host::TemporaryFolder folder;
        const auto input = joinPath(folder.path(), "requirements.in");
        auto arguments =
            withCommonOptions({"pip", "compile", input, "--no-header", "--format", "pylock.toml"}, query.indexes);
        arguments.insert(arguments.end(), options.begin(), options.end());
        auto output = writeFileAtomically(input, query.name + range + "\n").and_then([&] {
            return runInstaller(m_uv, arguments, job);
        });
        const auto saysNone = [](const std::string& line) { return line.contains("No solution found"); };
        if (output && !output->succeeded
            && (std::ranges::none_of(output->lines, saysNone) || std::ranges::any_of(output->lines, isRefusedLogin)))
            return installerFailure("uv", "list the releases of " + query.name, output->lines);
        return output;
    }

    // Downwards, it starts with the release that is installed.
    Result<Releases> walk(const ReleaseQuery& query, const std::string& relation, std::size_t most,
                          const Job& job) const
    {
        const bool upwards = relation == ">";
        Releases found;
        while (found.size() < most) {
            const auto from = publicVersionOf(found.empty() ? query.around : found.back().package.version);
            Strings clauses{query.range, from.empty() ? "" : relation + (found.empty() && !upwards ? "=" : "") + from};
            std::erase(clauses, "");
            const auto output =
                compile(query, join(clauses, ","),
                        {"--only-binary", ":all:", "--resolution", upwards ? "lowest" : "highest"}, job);
            if (!output)
                return std::unexpected(output.error());
            // An override in the project's settings would give the same answer for ever.
            auto next = output->succeeded ? releaseInLock(query, output->lines) : std::nullopt;
            if (!next || !isInRange(next->package.version, join(clauses, ",")))
                break;
            found.push_back(*std::move(next));
        }
        return found;
    }

    InstallerProgram m_uv;
};

} // namespace

IndexPtr uvIndex(InstallerProgram uv)
{
    return std::make_unique<UvIndex>(std::move(uv));
}

} // namespace ldscope::fixing
