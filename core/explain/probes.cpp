#include "core/explain/message.h"

#include <re2/re2.h>

#include <algorithm>

// To learn what a system has, CMake and Autoconf build small programs and see which ones fail. Their logs are
// therefore full of errors that mean nothing, worded exactly like those that do.
namespace ldscope {
namespace {

enum class Stage : std::uint8_t { Unknown, Check, Build };

bool shows(const LogLine& line, std::string_view pattern)
{
    return RE2::PartialMatch(line.text, logPattern(pattern));
}

// The stage of each line: that of the step which the lines above have opened.
std::vector<Stage> stagesOf(const std::vector<LogLine>& lines, const Job& job)
{
    constexpr std::size_t reach = 40;
    std::vector<Stage> stages(lines.size());
    auto stage = Stage::Unknown;
    std::size_t since = 0;
    for (std::size_t i = 0; i < lines.size() && !job.stopped(); ++i) {
        const bool check = shows(lines[i], "check");
        if (check || shows(lines[i], "step start")) {
            stage = check ? Stage::Check : Stage::Build;
            since = i;
        }
        stages[i] = stage;
        if (shows(lines[i], "step end") || i - since > reach || (stage == Stage::Check && trim(lines[i].text).empty()))
            stage = Stage::Unknown;
    }
    return stages;
}

// An excerpt may start in the middle of a step. Then make's complaint below names what was being built.
Stage stageBelow(const std::vector<LogLine>& lines, std::size_t line)
{
    for (auto i = line; i < std::min(lines.size(), line + 8); ++i) {
        if (shows(lines[i], "step end"))
            return shows(lines[i], "check") ? Stage::Check : Stage::Build;
        if (shows(lines[i], "step start"))
            break;
    }
    return Stage::Unknown;
}

} // namespace

void markProbes(std::vector<LogMessage>& messages, std::vector<LogLine>& lines, const Job& job)
{
    if (std::ranges::none_of(messages, [](const LogMessage& message) { return message.symptom >= Symptom::NotBuilt; }))
        return;
    const bool fatal = std::ranges::any_of(lines, [](const LogLine& line) { return shows(line, "fatal check"); });
    const auto stages = stagesOf(lines, job);
    for (std::size_t i = 0; i < lines.size() && !fatal; ++i)
        if (stages[i] == Stage::Check && (lines[i].text.contains("rror") || lines[i].text.contains("FAILED")))
            lines[i].mark = LogLine::Mark::Probe;
    for (auto& message : messages) {
        if (message.symptom < Symptom::HeaderNotFound)
            continue;
        auto stage = stages[message.firstLine];
        if (stage == Stage::Unknown)
            stage = stageBelow(lines, message.lastLine);
        // No Linux has a libpthreads, and only CMake's search for threads asks for it.
        if (stage == Stage::Unknown && message.library == "-lpthreads")
            stage = Stage::Check;
        if (message.symptom == Symptom::FailedCheck || (stage == Stage::Check && !fatal))
            message.hints.insert(Hint::ConfigureCheck);
    }
}

} // namespace ldscope
