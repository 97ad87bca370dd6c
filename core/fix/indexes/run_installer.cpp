#include "core/fix/indexes/run_installer.h"

#include "core/base/credentials.h"
#include "core/host/child_process.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ldscope::fixing {
namespace {

bool isUnreachable(std::string_view line)
{
    static const RE2 words("(?i)could not fetch|failed to fetch|download error|connection (refused|error|failed)|"
                           "failed to (connect|establish|download)|timed out|name resolution|dns error|HTTP 000|"
                           R"(certificate|not accessible|\b5\d\d (server|internal|bad|service))",
                           RE2::Latin1);
    return RE2::PartialMatch(line, words);
}

} // namespace

bool isRefusedLogin(std::string_view line)
{
    static const RE2 words(
        R"((?i)\b40[13]\b.{0,30}(unauthori[sz]ed|forbidden|client error)|(HTTP|response:|status) ?\(?40[13]\b)",
        RE2::Latin1);
    return RE2::PartialMatch(line, words);
}

std::optional<std::uint64_t> announcedSize(std::string_view line)
{
    static const RE2 announcement(R"(\s*(?:Downloading|Using cached) \S+ \(([\d.]{1,9}) ?([kKMG])(i?)B\).*)",
                                  RE2::Latin1);
    double number = 0;
    std::string unit;
    std::string binary;
    if (line.contains(".metadata ") || !RE2::FullMatch(line, announcement, &number, &unit, &binary))
        return std::nullopt;
    const auto power = std::string_view(" kmg").find(lowercase(unit));
    return static_cast<std::uint64_t>(number * std::pow(binary.empty() ? 1000.0 : 1024.0, power));
}

Result<InstallerOutput> runInstaller(const InstallerProgram& program, const Strings& arguments, const Job& job,
                                     const SizeCheck& allows)
{
    host::Command command{program.words, program.directory, true, program.variables};
    command.words.insert(command.words.end(), arguments.begin(), arguments.end());
    command.variables["NO_COLOR"] = "1";
    // Python must leave no bytecode in the environment that is being examined.
    command.variables["PYTHONDONTWRITEBYTECODE"] = "1";
    InstallerOutput output;
    bool tooLarge = false;
    const auto status = host::streamCommand(command, {job.stop}, [&](std::string_view line) {
        output.lines.emplace_back(line);
        const auto size = allows ? announcedSize(line) : std::nullopt;
        tooLarge = size && !allows(*size);
        return !tooLarge;
    });
    if (job.stopped())
        return cancelled();
    if (!status)
        return fail(status.error().kind, status.error().message + ".");
    if (tooLarge)
        return fail(Error::Kind::TooLarge, {});
    output.succeeded = status->succeeded();
    return output;
}

std::unexpected<Error> installerFailure(std::string_view installer, std::string_view what, const Strings& lines)
{
    constexpr std::size_t longestQuote = 300;
    const auto isError = [](std::string_view line) { return lowercase(line).contains("error"); };
    const auto hasWords = [](std::string_view line) { return !trim(line).empty(); };
    const std::array<std::pair<bool (*)(std::string_view), std::string_view>, 4> causes{
        {{isRefusedLogin, ": the index refused the login"},
         {isUnreachable, ": the index could not be reached"},
         {isError, ""},
         {hasWords, ""}}};
    for (const auto& [tells, cause] : causes) {
        const auto backwards = lines | std::views::reverse;
        if (const auto line = std::ranges::find_if(backwards, tells); line != backwards.end())
            return fail(Error::Kind::Unreadable,
                        fmt::format("{} could not {}{}. It said: {}", installer, what, cause,
                                    withoutCredentials(trim(*line)).substr(0, longestQuote)));
    }
    return fail(Error::Kind::Unreadable, fmt::format("{} could not {}, and did not say why.", installer, what));
}

} // namespace ldscope::fixing
