#include "app/cli/base/command.h"
#include "app/cli/base/print_findings.h"
#include "core/explain/explain.h"
#include "core/report/markdown.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cstdio>
#include <ranges>

namespace ldscope::cli {
namespace {

constexpr std::size_t mostGuesses = 10;
constexpr std::size_t mostLines = 4;

Json reportOf(const Explanation& explanation)
{
    auto report = newReport();
    auto& findings = report["findings"] = Json::array();
    for (const auto& guess : explanation.guesses) {
        auto& finding = findings.emplace_back(toJson(guess.finding));
        finding["confidence"] = nameOf(guess.confidence);
        finding["would_settle"] = stringOrNull(guess.wouldSettle);
        finding["in_target"] = stringOrNull(guess.inTarget);
        auto& quoted = finding["lines"] = Json::array();
        for (const auto line : guess.lines)
            quoted.push_back({{"number", explanation.lines[line].number}, {"text", explanation.lines[line].text}});
    }
    report["facts"] = explanation.facts;
    report["messages_left_out"] = explanation.leftOut;
    return report;
}

Span gutter(const LogLine& line)
{
    static constexpr std::array signs{' ', '~', '|', '>'};
    static constexpr std::array styles{Style::Dim, Style::Dim, Style::Yellow, Style::Red};
    const auto mark = std::to_underlying(line.mark);
    return {fmt::format("{} {:>5}  ", signs.at(mark), line.number), styles.at(mark)};
}

void printLine(Terminal& terminal, const LogLine& line)
{
    terminal.spans(
        {gutter(line),
         {replaceAll(line.text, "\t", "    "), line.mark == LogLine::Mark::Probe ? Style::Dim : Style::Plain}});
}

void printGuess(Terminal& terminal, const Guess& guess, const Explanation& explanation, bool everything)
{
    const auto shown = everything ? guess.lines.size() : std::min(guess.lines.size(), mostLines);
    for (const auto line : guess.lines | std::views::take(shown))
        printLine(terminal, explanation.lines[line]);
    if (shown < guess.lines.size())
        terminal.line(fmt::format("{:9}and {}", "", counted(guess.lines.size() - shown, "more line")), Style::Dim);

    std::vector<std::pair<std::string, std::string>> rows{
        {"How sure", fmt::format("{}. {}", nameOf(guess.confidence), meaningOf(guess.confidence))}};
    if (!guess.inTarget.empty())
        rows.emplace_back("Target", guess.inTarget);
    else if (!guess.wouldSettle.empty())
        rows.emplace_back(guess.confidence == Confidence::Certain ? "For more" : "To settle", guess.wouldSettle);
    auto finding = guess.finding;
    finding.loaderMessage.clear(); // the lines above are the message
    printFinding(terminal, finding, everything, rows);
}

void print(Terminal& terminal, const Explanation& explanation, const Arguments& arguments)
{
    if (arguments.has("--annotate")) {
        for (const auto& line : explanation.lines)
            printLine(terminal, line);
        terminal.line();
    }
    const bool everything = arguments.has("--all");
    const auto& guesses = explanation.guesses;
    for (const auto& guess : guesses | std::views::take(everything ? guesses.size() : mostGuesses))
        printGuess(terminal, guess, explanation, everything);
    if (!everything && guesses.size() > mostGuesses)
        terminal.line(fmt::format("--all lists {} more.", guesses.size() - mostGuesses), Style::Dim);
    if (explanation.leftOut > 0)
        terminal.line(fmt::format("{} past the limit were not looked into.", counted(explanation.leftOut, "message")));
    if (!explanation.facts.empty())
        terminal.paragraph({"The text tells of: ", Style::Dim}, join(explanation.facts, "; "));
    if (!explanation.hasError())
        terminal.line("No native error was found in this text.", Style::Bold);
    else if (!arguments.has("--in") && guesses.front().wouldSettle.contains("file"))
        terminal.line("Add --in ENVIRONMENT to check this against the files.", Style::Dim);
}

Result<int> runExplain(const Arguments& arguments, Terminal& terminal)
{
    const auto path = arguments.has("FILE") ? arguments.value("FILE") : "-";
    const auto named = [&](Error error) {
        error.message = fmt::format("{} {}", path == "-" ? "the input" : path, error.message);
        return std::unexpected(std::move(error));
    };
    for (const auto* option : {"--sysroot", "--platform", "--env", "--import", "--with", "--sdk"})
        if (arguments.has(option) && !arguments.has("--in"))
            return fail(Error::Kind::Invalid, fmt::format("{} applies to a target: name one with --in", option));
    if (path == "-" && ::isatty(STDIN_FILENO) != 0)
        std::fputs("Paste the error, then press Ctrl-D on a line of its own.\n", stderr);
    const auto bytes = readLogFile(path, arguments.job);
    if (!bytes)
        return named(bytes.error());
    const auto target = arguments.has("--in") ? analyzeTarget(arguments, "--in") : AnalysisPtr();
    if (!target)
        return std::unexpected(target.error());
    const auto explanation = explainLog(*bytes, target->get(), arguments.job);
    if (!explanation)
        return named(explanation.error());

    if (arguments.has("--json")) {
        terminal.json(reportOf(*explanation));
    } else if (arguments.has("--markdown") && !explanation->guesses.empty()) {
        const auto home = *target ? (*target)->environment.home : processVariables()["HOME"];
        for (const auto& guess : explanation->guesses)
            terminal.raw(toMarkdown(guess.finding, home) + "\n");
    } else {
        print(terminal, *explanation, arguments);
    }
    return explanation->hasError() ? exitErrorsFound : exitClean;
}

} // namespace

Command explainCommand()
{
    using enum Parameter::Kind;
    return {"explain", "Find the cause of a pasted error or a saved log",
            "Takes a traceback, a notebook, a build log or a whole bug report:\n"
            "  python -c 'import torchvision' 2>&1 | ldscope explain\n"
            "  ldscope explain build.log --in .venv",
            withTargetOptions({{"FILE", Value, "", "The text to explain; - or nothing for standard input"},
                               {"--in", Value, "TARGET", "Confirm the cause against this environment's files"},
                               {"--annotate", Flag, "", "Print the whole text first, demangled and marked"},
                               {"--markdown", Flag, "", "Print the findings as Markdown, with the home folder masked"},
                               {"--all", Flag, "", "Cut no list short"}}),
            runExplain};
}

} // namespace ldscope::cli
