#include "app/cli/base/command.h"
#include "app/cli/base/terminal.h"
#include "core/names/demangle.h"
#include "core/report/symbol_reports.h"
#include "core/search/pasted.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

namespace ldscope::cli {
namespace {

Style styleOf(PartKind kind)
{
    using enum Style;
    static constexpr std::array styles{Dim, Bold, Blue, Yellow, Cyan, Magenta, Green, Green, Cyan, Red};
    return styles.at(std::to_underlying(kind));
}

std::vector<Span> signatureSpans(const Anatomy& anatomy)
{
    const std::vector<std::size_t> owners = anatomy.partsBySignatureByte();
    std::vector<Span> spans;
    for (std::size_t at = 0; at < owners.size(); ++at) {
        const PartKind kind = owners[at] < anatomy.parts.size() ? anatomy.parts[owners[at]].kind : PartKind::Structure;
        const Style style = kind == PartKind::Structure ? Style::Plain : styleOf(kind);
        if (spans.empty() || spans.back().style != style)
            spans.push_back({{}, style});
        spans.back().text += anatomy.demangled[at];
    }
    return spans;
}

void printAnatomy(Terminal& terminal, const std::string& name)
{
    constexpr std::size_t widestColumn = 24;
    const Anatomy anatomy = dissect(name);
    terminal.spans(signatureSpans(anatomy));
    const std::string_view bare = undecorated(name);
    if (const std::string readable = readableName(bare); readable != demangle(bare))
        terminal.spans({{"in short: ", Style::Dim}, {readable}});
    terminal.line();
    std::size_t width = 0;
    for (const NamePart& part : anatomy.parts)
        width = std::max(width, std::min(part.text.size(), widestColumn));
    for (const NamePart& part : anatomy.parts) {
        Span lead{fmt::format("  {:<{}}  ", part.text, width), styleOf(part.kind)};
        if (part.text.size() > width)
            terminal.spans({std::exchange(lead, {std::string(width + 4, ' ')})});
        terminal.paragraph({lead}, {{std::string(part.meaning)}});
    }
}

// An argument may be a whole message with names in it.
Strings namesIn(const Strings& arguments)
{
    Strings names;
    for (const std::string& argument : arguments) {
        const Strings inside =
            argument.find_first_of(" \n'\"") == std::string::npos ? Strings() : mangledNamesIn(argument);
        if (inside.empty())
            names.push_back(argument);
        names.insert(names.end(), inside.begin(), inside.end());
    }
    return names;
}

Result<int> runDemangle(const Arguments& arguments, Terminal& terminal)
{
    const Strings names = namesIn(arguments.values("NAME"));
    if (std::ranges::any_of(names, &std::string::empty))
        return fail(Error::Kind::Invalid, "a NAME is empty");
    if (arguments.has("--json")) {
        auto report = newReport();
        auto& list = report["names"] = Json::array();
        for (const std::string& name : names)
            list.push_back(toJson(name, dissect(name)));
        terminal.json(report);
        return exitClean;
    }
    for (std::size_t i = 0; i < names.size() && !arguments.job.stopped(); ++i) {
        if (arguments.has("--brief")) {
            terminal.line(dissect(names[i]).demangled);
            continue;
        }
        if (i > 0)
            terminal.line();
        printAnatomy(terminal, names[i]);
    }
    return exitClean;
}

} // namespace

Command demangleCommand()
{
    return {"demangle",
            "Turn mangled names into C++, and explain each part",
            "Reads the names of GCC and Clang (_Z…, or __Z… on macOS) and of MSVC (?…).\n"
            "  ldscope demangle _ZNK3geo5Shape4areaERKS0_\n"
            "  ldscope demangle '?area@Shape@geo@@QEBANN@Z'\n"
            "  ldscope demangle --brief 'ImportError: _C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi'",
            {{"NAME", Parameter::Kind::Values, "", "A symbol's name, or a message that holds some", true},
             {"-b,--brief", Parameter::Kind::Flag, "", "Print only the C++, a line for each name"},
             jsonFlag()},
            runDemangle};
}

} // namespace ldscope::cli
