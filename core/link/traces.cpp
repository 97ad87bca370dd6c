#include "core/link/traces.h"

#include "core/names/demangle.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>

namespace ldscope::linking {
namespace {

using Kind = Trace::Kind;
using TracesByName = std::map<std::size_t, std::vector<Trace>>;

constexpr std::size_t vectorSize = 16;

struct Name {
    std::string_view whole;
    std::string_view space; // empty when it has none
    std::string_view last;
};

Name nameOf(std::string_view whole)
{
    for (const std::string_view separator : {"::", ".", "/", ":"})
        if (const auto at = whole.rfind(separator); at != whole.npos && at > 0 && at + separator.size() < whole.size())
            return {whole, whole.substr(0, at), whole.substr(at + separator.size())};
    return {whole, {}, whole};
}

// "mul" of "mul.Tensor", but not of "mul.cpp".
std::string_view withoutOverload(std::string_view text)
{
    const auto dot = text.rfind('.');
    if (dot == text.npos)
        return {};
    static const auto fileEndings = split("c cc cpp cxx cu h hpp o so py", ' ');
    const auto overload = text.substr(dot + 1);
    const bool isWord =
        !overload.empty() && std::ranges::all_of(overload, [](char c) { return llvm::isAlnum(c) || c == '_'; });
    return isWord && !std::ranges::contains(fileEndings, overload) ? text.substr(0, dot) : std::string_view();
}

std::string quoted(std::string_view text)
{
    return text.size() > 70 ? fmt::format("\"{}…\"", text.substr(0, 70)) : fmt::format("\"{}\"", text);
}

template <class Visit> void forEachRun(std::string_view bytes, auto belongs, Visit visit)
{
    for (auto at = bytes.begin(); at != bytes.end();) {
        const auto start = std::find_if(at, bytes.end(), belongs);
        at = std::find_if_not(start, bytes.end(), belongs);
        if (start != at)
            visit(std::string_view(start, at));
    }
}

bool hasWord(std::string_view text, std::string_view word)
{
    for (auto at = text.find(word); at != text.npos; at = text.find(word, at + 1))
        if ((at == 0 || !llvm::isAlnum(text[at - 1]))
            && (at + word.size() == text.size() || !llvm::isAlnum(text[at + word.size()])))
            return true;
    return false;
}

// Each member's strings are cut once and looked up, so a thousand names cost what one does.
class Finder {
public:
    Finder(const Link& link, const Strings& names)
        : m_link(link)
    {
        for (const auto& name : names) {
            m_names.push_back(nameOf(name));
            for (const auto key : {m_names.back().whole, m_names.back().last, m_names.back().space})
                if (!key.empty())
                    m_keys[key].push_back(m_names.size() - 1);
        }
    }

    TracesByName inStrings(UnitId unit) const
    {
        const auto text = textOf(unit);
        const auto sightings = sight(text.constants);
        TracesByName found;
        for (const auto& [key, seen] : sightings)
            for (const auto index : m_keys.at(key))
                if (key != m_names[index].space && !found.contains(index))
                    found[index] = tracesIn(unit, m_names[index], sightings);
        return found;
    }

    // Slower, and only for the names that were found in no string.
    TracesByName inSymbols(UnitId unit, const std::vector<std::size_t>& indexes) const
    {
        const auto text = textOf(unit);
        TracesByName found;
        for (const auto index : indexes) {
            const auto& name = m_names[index];
            for (const auto spelling : {name.whole, name.last})
                if (spelling.size() > vectorSize && !found.contains(index) && hasInPieces(text.constants, spelling))
                    found[index] = {
                        {unit, Kind::Start, false,
                         fmt::format("has {} in pieces, as an optimiser leaves a string", quoted(spelling))}};
            if (const auto symbol = symbolWith(text.symbols, name.last); !symbol.empty() && !found.contains(index))
                found[index] = {{unit, Kind::Symbol, false, "defines " + symbol}};
        }
        return found;
    }

private:
    struct Sighting {
        std::string_view bare;
        std::string_view schema;
        std::string_view mention;
    };
    using Sightings = std::map<std::string_view, Sighting>;

    ObjectText textOf(UnitId unit) const
    {
        ObjectText text;
        const auto& member = *m_link.unit(unit).member;
        if (const auto file = openMember(*m_link.source, member))
            readObject(**file, &text);
        if (member.object.machine == Machine::X86_64)
            text.constants += storedStrings(text.code);
        return text;
    }

    Sightings sight(std::string_view constants) const
    {
        Sightings sightings;
        const auto note = [&](std::string_view key, std::string_view Sighting::* role, std::string_view string) {
            if (const auto known = m_keys.find(key); known != m_keys.end() && (sightings[known->first].*role).empty())
                sightings[known->first].*role = string;
        };
        const auto isPrintable = [](char c) {
            return static_cast<unsigned char>(c) >= ' ' && c != '\x7f' && c != '\xff';
        };
        const auto isInName = [](char c) { return llvm::isAlnum(c) || c == '_' || c == ':' || c == '-'; };
        forEachRun(constants, isPrintable, [&](std::string_view string) {
            const auto head = string.substr(0, string.find('('));
            const auto role = head.size() < string.size() ? &Sighting::schema : &Sighting::bare;
            note(head, role, string);
            note(withoutOverload(head), role, string);
            if (string.ends_with("::"))
                note(string.substr(0, string.size() - 2), &Sighting::bare, string);
            if (string.contains(' '))
                forEachRun(string, isInName, [&](std::string_view word) {
                    note(word.substr(0, word.find_last_not_of(':') + 1), &Sighting::mention, string);
                });
        });
        return sightings;
    }

    static std::vector<Trace> tracesIn(UnitId unit, const Name& name, const Sightings& sightings)
    {
        const auto of = [&](std::string_view key) { return sightings.contains(key) ? sightings.at(key) : Sighting{}; };
        const auto space = of(name.space).bare;
        std::vector<Trace> traces;
        for (const auto role : {&Sighting::bare, &Sighting::schema}) {
            const bool isSchema = role == &Sighting::schema;
            const auto whole = of(name.whole).*role;
            const auto last = of(name.last).*role;
            if (!whole.empty())
                traces.push_back({unit, Kind::Whole, isSchema, "has the string " + quoted(whole)});
            else if (!last.empty() && !space.empty())
                traces.push_back({unit, Kind::Parts, isSchema,
                                  fmt::format("has the strings {} and {}", quoted(space), quoted(last))});
            else if (!last.empty())
                traces.push_back({unit, Kind::LastPart, isSchema,
                                  fmt::format("has the string {}, but not {}", quoted(last), quoted(name.space))});
        }
        if (const auto mention = of(name.whole).mention; traces.empty() && !mention.empty())
            traces.push_back({unit, Kind::Mention, false, "mentions it in " + quoted(mention)});
        return traces;
    }

    static bool hasInPieces(std::string_view constants, std::string_view name)
    {
        const auto rest = name.substr(name.size() - (name.size() % vectorSize));
        return constants.contains(name.substr(0, vectorSize)) && (rest.size() < 2 || constants.contains(rest));
    }

    static std::string symbolWith(std::string_view symbols, std::string_view word)
    {
        int examined = 0;
        for (auto at = symbols.find(word); at != symbols.npos && ++examined < 200; at = symbols.find(word, at)) {
            const auto start = symbols.rfind('\0', at) + 1;
            at = symbols.find('\0', at);
            // What a template is instantiated with says nothing about what the member registers.
            const auto readable = readableName(symbols.substr(start, at - start));
            if (hasWord(std::string_view(readable).substr(0, readable.find_first_of("<(", 1)), word))
                return readable;
        }
        return {};
    }

    const Link& m_link;
    std::vector<Name> m_names;
    std::unordered_map<std::string_view, std::vector<std::size_t>> m_keys; // to the names that each is a part of
};

using Traces = std::vector<std::vector<Trace>>;

void gather(const std::vector<UnitId>& units, const std::function<TracesByName(UnitId)>& search, Traces& traces,
            const Job& job)
{
    std::vector<TracesByName> results(units.size());
    parallelFor(units.size(), [&](std::size_t i) { results[i] = search(units[i]); }, job.stop);
    for (auto& result : results)
        for (auto& [index, found] : result)
            std::ranges::move(found, std::back_inserter(traces[index]));
}

std::vector<std::size_t> stillOpen(const Traces& traces)
{
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < traces.size(); ++i)
        if (std::ranges::all_of(traces[i], [](const Trace& trace) { return trace.kind == Kind::Mention; }))
            open.push_back(i);
    return open;
}

// A table of names may be in one member, and the initializer that walks it in another.
void addIndirect(const Link& link, const std::vector<UnitId>& withInitializers, const std::vector<Trace>& holders,
                 std::vector<Trace>& traces)
{
    std::map<UnitId, const Trace*> byUnit;
    for (const auto& holder : holders)
        if (holder.kind == Kind::Whole)
            byUnit.emplace(holder.unit, &holder);
    if (byUnit.empty())
        return;
    for (const auto unit : withInitializers) {
        for (const auto& use : link.unit(unit).references) {
            if (const auto holder = byUnit.find(link.graph.firstDefiner(use.symbol)); holder != byUnit.end()) {
                traces.push_back({unit, Kind::Indirect, false,
                                  fmt::format("uses {} from {}, which {}", readableName(link.graph.name(use.symbol)),
                                              link.unit(holder->first).label(), holder->second->evidence)});
                break;
            }
        }
    }
}

} // namespace

std::vector<std::vector<Trace>> findTraces(const Link& link, const Strings& names, const Job& job)
{
    Traces traces(names.size());
    if (names.empty())
        return traces;
    job.report("Searching the members");
    std::vector<UnitId> withInitializers;
    std::vector<UnitId> others;
    for (const auto id : link.members())
        if (!link.unit(id).input->implicit)
            (link.unit(id).mayRegister() ? withInitializers : others).push_back(id);

    const Finder finder(link, names);
    const auto inStrings = [&](UnitId unit) { return finder.inStrings(unit); };
    gather(withInitializers, inStrings, traces, job);
    if (const auto open = stillOpen(traces); !open.empty())
        gather(withInitializers, [&](UnitId unit) { return finder.inSymbols(unit, open); }, traces, job);
    if (const auto open = stillOpen(traces); !open.empty()) {
        Traces holders(names.size());
        gather(others, inStrings, holders, job);
        for (const auto index : open)
            if (!job.stopped())
                addIndirect(link, withInitializers, holders[index], traces[index]);
    }
    for (auto& found : traces)
        std::ranges::stable_sort(found, {}, &Trace::kind);
    return traces;
}

} // namespace ldscope::linking
