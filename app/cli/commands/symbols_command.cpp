#include "app/cli/base/command.h"
#include "app/cli/base/terminal.h"
#include "core/names/demangle.h"
#include "core/names/nearest.h"
#include "core/report/symbol_reports.h"
#include "core/search/search.h"
#include "core/search/symbol_story.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ranges>

namespace ldscope::cli {
namespace {

constexpr std::size_t mostSymbols = 20;
constexpr std::size_t mostFiles = 5;

Result<SymbolQuery> queryFor(const Arguments& arguments)
{
    SymbolQuery query{.text = arguments.value("QUERY")};
    for (const auto& [flag, mode] : {std::pair{"--substring", QueryMode::Substring},
                                     {"--words", QueryMode::Words},
                                     {"--glob", QueryMode::Glob},
                                     {"--regex", QueryMode::Regex}})
        if (arguments.has(flag) && std::exchange(query.mode, mode) != QueryMode::Auto)
            return fail(Error::Kind::Invalid, "choose one of --substring, --words, --glob and --regex");
    for (const auto& [flag, trait] : {std::pair{"--defined", SymbolTraits::defined},
                                      {"--imported", SymbolTraits::imported},
                                      {"--unresolved", SymbolTraits::unresolved},
                                      {"--duplicates", SymbolTraits::duplicated}})
        query.traits |= arguments.has(flag) ? trait : 0;
    if (!arguments.has("QUERY") && query.traits == 0 && !arguments.has("--package"))
        return fail(Error::Kind::Invalid,
                    "give a QUERY or a filter; '' lists every symbol. See `ldscope symbols --help`.");
    return query;
}

class Printer {
public:
    Printer(Terminal& terminal, const SymbolIndex& index, bool everything)
        : m_terminal(terminal)
        , m_index(index)
        , m_everything(everything)
    {
    }

    void print(const SymbolMatches& matches, const Job& job)
    {
        const std::size_t count = matches.symbols.size();
        const std::size_t shown = m_everything ? count : std::min(count, mostSymbols);
        for (std::size_t i = 0; i < shown && !job.stopped(); ++i)
            printSymbol(matches.symbols[i]);
        if (matches.nearest) {
            m_terminal.line("No file has that symbol. The nearest is:");
            printSymbol(*matches.nearest);
        } else if (count == 0) {
            m_terminal.line(fmt::format("No match among {}.", counted(m_index.names().size(), "symbol")));
        } else if (shown < count) {
            m_terminal.line(fmt::format("The closest {} of {} symbols; --all lists them all.", shown, count));
        } else {
            m_terminal.line(counted(count, "symbol") + '.');
        }
        for (const std::string& cause : m_index.leftOut())
            m_terminal.line("Not searched: " + cause, Style::Dim);
    }

private:
    static Span label(std::string_view text) { return {fmt::format("  {:<12}", text), Style::Dim}; }

    void printSymbol(SymbolId id)
    {
        const std::string_view name = m_index.name(id);
        const SymbolStory story = storyOf(m_index, id);
        const std::string readable = readableName(name);
        m_terminal.line(readable, Style::Bold);
        if (readable != name)
            m_terminal.spans({label("Name"), {std::string(name)}});
        if (story.definitions.empty())
            m_terminal.spans({label("Defined by"), {"no file"}});
        printMentions("Defined by", story.definitions,
                      [](const SymbolDefinition& definition) { return Span{definition.note, Style::Dim}; });
        const bool hasChoice = story.definitions.size() > 1;
        printMentions("Needed by", story.needs, [&](const SymbolNeed& need) {
            if (need.state == Binding::State::Bound && need.provider != BinaryId::None && hasChoice)
                return Span{"from " + m_index.analysis().display(need.provider), Style::Dim};
            return Span{need.note, need.unresolved ? Style::Red : Style::Dim};
        });
        if (!story.nearest.empty()) {
            m_terminal.spans({label("Nearest"), {readableName(story.nearest)}});
            m_terminal.paragraph({label("")}, {{"The import wants " + describeDifference(name, story.nearest) + '.'}});
        }
        m_terminal.line();
    }

    template <class Mention, class Remark>
    void printMentions(std::string_view title, const std::vector<Mention>& mentions, const Remark& remarkOn)
    {
        const std::size_t shown = m_everything || mentions.size() <= mostFiles + 1 ? mentions.size() : mostFiles;
        for (const Mention& mention : mentions | std::views::take(shown)) {
            std::vector<Span> spans{label(std::exchange(title, "")), {placeOf(m_index.analysis(), mention)}};
            for (const Span& remark :
                 {Span{mention.version, Style::Cyan}, Span{mention.weak ? "weak" : "", Style::Cyan}, remarkOn(mention)})
                if (!remark.text.empty())
                    spans.push_back({"  " + remark.text, remark.style});
            m_terminal.spans(spans);
        }
        if (shown < mentions.size())
            m_terminal.spans({label(""), {fmt::format("and {} more", mentions.size() - shown), Style::Dim}});
    }

    Terminal& m_terminal;
    const SymbolIndex& m_index;
    bool m_everything;
};

// A symbol at a time: as one tree, half a million of them would take gigabytes.
void printJson(Terminal& terminal, const SymbolIndex& index, const SymbolMatches& matches, const Job& job)
{
    auto report = newReport();
    report["nearest"] = matches.nearest ? Json(index.name(*matches.nearest)) : Json();
    report["not_searched"] = index.leftOut();
    report["symbols"] = Json::array();
    const std::string frame = toText(report);
    const std::size_t inside = frame.rfind(']');
    terminal.raw(std::string_view(frame).substr(0, inside));
    for (std::size_t i = 0; i < matches.symbols.size() && !job.stopped(); ++i)
        terminal.raw((i > 0 ? "," : "") + replaceAll('\n' + toText(toJson(index, matches.symbols[i])), "\n", "\n    "));
    terminal.raw((matches.symbols.empty() ? "" : "\n  ") + frame.substr(inside) + '\n');
}

Result<int> runSymbols(const Arguments& arguments, Terminal& terminal)
{
    auto query = queryFor(arguments);
    if (!query)
        return std::unexpected(query.error());
    const auto analysis = analyzeTarget(arguments);
    if (!analysis)
        return std::unexpected(analysis.error());
    if (const std::string package = arguments.value("--package"); arguments.has("--package")) {
        query->package = (*analysis)->environment.findPackage(package);
        if (query->package == PackageId::None)
            return fail(Error::Kind::NotFound,
                        fmt::format("{} has no package named {}", (*analysis)->environment.label, package));
    }
    const auto index = SymbolIndex::build(*analysis, arguments.job);
    if (!index)
        return std::unexpected(index.error());
    const auto matches = searchSymbols(**index, *query, arguments.job);
    if (!matches)
        return fail(matches.error().kind, "QUERY is " + matches.error().message);
    if (arguments.has("--json"))
        printJson(terminal, **index, *matches, arguments.job);
    else if (arguments.has("--csv"))
        terminal.raw(symbolsCsv(**index, matches->symbols, arguments.job));
    else
        Printer(terminal, **index, arguments.has("--all")).print(*matches, arguments.job);
    return exitClean;
}

} // namespace

Command symbolsCommand()
{
    using enum Parameter::Kind;
    return {"symbols", "Find symbols, with who defines and who needs them",
            "Searches each name as stored and as C++, ignoring case. QUERY may be words in any order, a glob, or a\n"
            "line from an error message.\n"
            "  ldscope symbols .venv 'at conv2d'\n"
            "  ldscope symbols .venv 'ImportError: _C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi'\n"
            "  ldscope symbols .venv --unresolved --package torchvision\n"
            "  ldscope symbols .venv 'omp_*' --duplicates\n"
            "  ldscope symbols .venv --regex '^cblas_[sd]gemm$' --csv",
            withTargetOptions({targetParameter(),
                               {"QUERY", Value, "", "What to look for; it may be left out if there is a filter"},
                               {"--substring", Flag, "", "QUERY is one piece of text"},
                               {"--words", Flag, "", "QUERY is words, in any order"},
                               {"--glob", Flag, "", "QUERY is a whole name, with *, ? and [a-z]"},
                               {"--regex", Flag, "", "QUERY is a regular expression, in RE2's syntax"},
                               {"--package", Value, "NAME", "Only what this package's files define or import"},
                               {"--defined", Flag, "", "Only symbols that a file defines"},
                               {"--imported", Flag, "", "Only symbols that a file imports"},
                               {"--unresolved", Flag, "", "Only imports that the loader cannot bind"},
                               {"--duplicates", Flag, "", "Only symbols defined more than once, with which one wins"},
                               {"--all", Flag, "", "List every match and every file"},
                               {"--csv", Flag, "", "Print every match as CSV"}}),
            runSymbols};
}

} // namespace ldscope::cli
