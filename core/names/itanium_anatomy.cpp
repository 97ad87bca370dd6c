#include "core/facts/table.h"
#include "core/names/fold.h"
#include "core/names/itanium_trace.h"
#include "core/names/signature.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <ranges>
#include <set>

namespace ldscope::names {
namespace {

using itanium::Node;

// A code in a name, with its row of resources/facts/itanium_codes.tsv, whose header explains the fields.
struct CodeMatch {
    std::string_view text;
    std::string captured;
    PartKind kind;
    std::string_view shown;
    std::string_view meaning;
};

// The first of the rule's codes that `text` starts with.
std::optional<CodeMatch> matchCode(std::string_view rule, std::string_view text)
{
    static const auto rows = factTable("itanium_codes");
    for (const FactRow& row : rows) {
        std::array<std::string_view, 2> groups; // the whole match comes first
        if (row[0] != rule || !factPattern(row[1]).Match(text, 0, text.size(), RE2::ANCHOR_START, groups.data(), 2))
            continue;
        std::size_t length = groups[0].size();
        std::string captured(groups[1]);
        if (row[1].contains("<number>") && captured.starts_with('n'))
            captured.front() = '-';
        if (row[1].contains("<length>")) {
            captured = text.substr(length, parseNumber(captured).value_or(0));
            length += captured.size();
        }
        const auto kind = static_cast<PartKind>(std::ranges::find(partKindNames, row[2]) - partKindNames.begin());
        return CodeMatch{text.substr(0, length), captured, kind, row[3], row[4]};
    }
    return std::nullopt;
}

// Finds each step's place in the signature. A back-reference shares its node with what it repeats, so a node
// may print many times: each step claims the first free print inside those of its parent.
class Linker {
public:
    explicit Linker(const std::vector<Print>& prints)
        : m_prints(prints)
        , m_claimed(prints.size())
    {
        for (std::size_t index = 0; index < prints.size(); ++index)
            m_free[{prints[index].node, prints[index].isRight}].insert(index);
    }

    void link(Step& step)
    {
        for (Step& child : step.children) {
            if (child.node == step.node)
                child.prints = step.prints;
            else
                for (const bool isRight : {false, true})
                    if (const std::size_t print = findFree(child.node, isRight, step); print != Print::none)
                        child.prints.push_back(print);
            link(child);
            for (const std::size_t print : child.prints)
                claim(print);
        }
    }

private:
    // One that the parent printed itself is better than one further in.
    std::size_t findFree(const Node* node, bool isRight, const Step& parent)
    {
        constexpr int mostTries = 64;
        const std::set<std::size_t>& free = m_free[{node, isRight}];
        std::size_t first = Print::none;
        for (const std::size_t outer : parent.prints) {
            auto next = free.upper_bound(outer);
            for (int i = 0; i < mostTries && next != free.end() && *next < m_prints[outer].after; ++i, ++next) {
                if (m_prints[*next].parent == outer)
                    return *next;
                first = std::min(first, *next);
            }
        }
        return first;
    }

    void claim(std::size_t outer)
    {
        for (std::size_t index = outer; index < m_prints[outer].after;) {
            const Print& print = m_prints[index];
            if (m_claimed[index]) {
                index = print.after;
            } else {
                m_free[{print.node, print.isRight}].erase(index);
                m_claimed[index++] = true;
            }
        }
    }

    const std::vector<Print>& m_prints;
    std::vector<bool> m_claimed;
    std::map<std::pair<const Node*, bool>, std::set<std::size_t>> m_free;
};

class Explainer {
public:
    explicit Explainer(std::string_view name)
        : m_name(name)
        , m_parser(name)
    {
    }

    Anatomy run()
    {
        Step whole = m_parser.trace();
        if (whole.node) {
            TracingPrinter printer;
            m_anatomy.demangled = printer.text(*whole.node);
            if (m_anatomy.demangled.empty())
                return {};
            m_prints = std::move(printer.prints);
            clampPrints();
            for (std::size_t index = 0; index < m_prints.size(); index = m_prints[index].after)
                whole.prints.push_back(index);
            Linker(m_prints).link(whole);
        }
        explain(whole);
        return std::move(m_anatomy);
    }

private:
    // An empty pack takes back what was printed for it.
    void clampPrints()
    {
        for (Print& print : m_prints) {
            const TextRange outer =
                print.parent == Print::none ? TextRange{0, m_anatomy.demangled.size()} : m_prints[print.parent].text;
            print.text = {std::max(print.text.begin, outer.begin), std::min(print.text.end, outer.end)};
            if (print.text.empty())
                print.text = {};
        }
    }

    void explain(const Step& step)
    {
        m_path.push_back(&step);
        std::size_t at = step.text.begin;
        std::size_t types = 0;
        for (const Step& child : step.children) {
            explainOwn(step, m_name.substr(at, child.text.begin - at));
            const std::size_t first = m_anatomy.parts.size();
            explain(child);
            if (step.rule == "encoding" && child.rule == "type" && first < m_anatomy.parts.size())
                m_anatomy.parts[first].meaning.insert(0, roleOfType(step, types++));
            at = child.text.end;
        }
        if (step.node || step.children.empty())
            explainOwn(step, m_name.substr(at, step.text.end - at));
        m_stopped = m_stopped || !step.node;
        m_path.pop_back();
    }

    static std::string roleOfType(const Step& function, std::size_t index)
    {
        if (!function.node || function.node->getKind() != Node::KFunctionEncoding)
            return {};
        if (!static_cast<const itanium::FunctionEncoding*>(function.node)->getReturnType())
            ++index;
        return index == 0 ? "return type: " : fmt::format("parameter {}: ", index);
    }

    // `text` is a stretch that the step read itself.
    void explainOwn(const Step& step, std::string_view text)
    {
        m_stopped = m_stopped || (!step.node && step.children.empty() && step.rule != "whole");
        while (!text.empty() && !m_stopped) {
            NamePart part = firstPart(step, text);
            text.remove_prefix(part.text.size());
            m_anatomy.parts.push_back(std::move(part));
        }
    }

    NamePart firstPart(const Step& step, std::string_view text)
    {
        if (step.rule == "literal" && step.children.empty())
            return {std::string(text), "the constant " + textOf(step), PartKind::Value, rangeOf(step)};
        if (step.rule == "expression")
            if (const auto meaning = operatorMeaning(text))
                return {std::string(text.substr(0, 2)), *meaning, PartKind::Special, rangeOf(step)};
        auto match = matchCode(step.rule, text);
        // LLVM reads the type of such a parameter without passing through the traced rule.
        const bool holdsType = step.rule == "type" || step.rule == "parameter-declaration";
        if (!match && holdsType)
            match = matchCode("type", text);
        if (match)
            return partFor(step, *match);
        if (const auto builtin = holdsType ? demangleItanium(text) : std::string(); !builtin.empty())
            return {std::string(text), text == "z" ? "any further arguments" : "the built-in type " + builtin,
                    PartKind::Type, rangeOf(step)};
        return {std::string(text), "ldscope has no explanation for this part", PartKind::Unknown, rangeOf(step)};
    }

    NamePart partFor(const Step& step, const CodeMatch& code)
    {
        const auto fill = [&](std::string_view pattern) {
            return fmt::format(fmt::runtime(pattern), pattern.contains("{0}") ? textOf(step) : "", code.captured);
        };
        NamePart part{std::string(code.text), fill(code.meaning), code.kind, {}};
        if (code.shown == "{0}")
            part.signature = rangeOf(step);
        else if (!code.shown.empty())
            part.signature = findShown(step, code.kind, fill(code.shown));
        return part;
    }

    static std::optional<std::string> operatorMeaning(std::string_view text)
    {
        using Info = TracingParser::OperatorInfo;
        for (const Info& info : std::span(TracingParser::Ops, TracingParser::NumOps))
            if (text.starts_with(std::string_view(info.Enc, 2)))
                return info.getKind() == Info::Call ? "a call: the function follows, then its arguments"
                    : info.getKind() == Info::CCast
                    ? "a conversion to the type that follows"
                    : fmt::format("the operator {} in an expression; its operands follow", trim(info.getSymbol()));
        return std::nullopt;
    }

    std::string textOf(const Step& step)
    {
        if (!step.node || !m_parser.mayPrint())
            return "unknown";
        if (step.node->getKind() == Node::KParameterPack)
            return "each member of the pack in turn";
        const std::string text = m_printer.text(*step.node);
        return !text.empty() ? quotedInMeaning(text) : m_printer.exhausted() ? "too long to show" : "an empty pack";
    }

    // Collapsed references and expanded abbreviations print as other nodes; what holds them stands in.
    TextRange rangeOf(const Step& step) const
    {
        const bool mayBorrow = step.rule == "substitution" || step.rule == "template-parameter";
        for (const Step* outer : m_path | std::views::reverse | std::views::take(mayBorrow ? 3 : 1)) {
            TextRange range;
            for (const std::size_t print : outer->prints)
                range.include(m_prints[print].text);
            if (!outer->prints.empty())
                return range;
        }
        return {};
    }

    TextRange findShown(const Step& step, PartKind kind, std::string_view token) const
    {
        // A member function's qualifiers are in its name, but print after its parameters.
        if (step.rule == "nested-name" && kind == PartKind::Qualifier) {
            const auto outward = m_path | std::views::reverse;
            const auto function = std::ranges::find(outward, std::string_view("encoding"), &Step::rule);
            return findInOwnText(**function, token);
        }
        const bool mayBeInside = kind == PartKind::Name || kind == PartKind::AbiTag;
        return mayBeInside ? findIn(rangeOf(step), token) : findInOwnText(step, token);
    }

    // In what the step's node printed around its children.
    TextRange findInOwnText(const Step& step, std::string_view token) const
    {
        for (const std::size_t outer : step.prints) {
            std::size_t at = m_prints[outer].text.begin;
            for (std::size_t inner = outer + 1; inner < m_prints[outer].after; inner = m_prints[inner].after) {
                const TextRange child = m_prints[inner].text;
                if (child.empty())
                    continue;
                if (const TextRange found = findIn({at, child.begin}, token); !found.empty())
                    return found;
                at = child.end;
            }
            if (const TextRange found = findIn({at, m_prints[outer].text.end}, token); !found.empty())
                return found;
        }
        return {};
    }

    TextRange findIn(TextRange range, std::string_view token) const
    {
        const std::string_view text = std::string_view(m_anatomy.demangled).substr(range.begin, range.size());
        const std::size_t at = text.find(token);
        if (at == std::string_view::npos)
            return {};
        // An rvalue reference prints as & or as &&, by what it refers to.
        const std::size_t length = token == "&" && text.substr(at).starts_with("&&") ? 2 : token.size();
        return {range.begin + at, range.begin + at + length};
    }

    std::string_view m_name;
    TracingParser m_parser;
    BoundedPrinter m_printer;
    std::vector<Print> m_prints;
    std::vector<const Step*> m_path;
    Anatomy m_anatomy;
    bool m_stopped = false; // at the first rule that failed
};

} // namespace

Anatomy dissectItanium(std::string_view name)
{
    return Explainer(name).run();
}

} // namespace ldscope::names
