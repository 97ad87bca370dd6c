#pragma once

#include "core/names/anatomy.h"
#include "core/names/itanium_parser.h"

// LLVM keeps no positions. These two record which rule read each stretch of a name, and which node printed each
// stretch of its signature.
namespace ldscope::names {

// One use of a rule of the grammar. What its children did not read, it read itself.
struct Step {
    std::string_view rule = "whole"; // as resources/facts/itanium_codes.tsv names it
    TextRange text;
    const itanium::Node* node = nullptr; // null if the rule failed
    std::vector<Step> children;

    std::vector<std::size_t> prints; // where the signature shows it: its left half, and maybe its right
};

class TracingParser : public BoundedParser<TracingParser> {
    using Bounded = BoundedParser<TracingParser>;
    using Node = itanium::Node;

public:
    explicit TracingParser(std::string_view name)
        : BoundedParser(name)
        , m_start(name.data())
    {
    }

    Step trace()
    {
        Step whole;
        m_current = &whole;
        whole.node = parseWhole();
        whole.text = {0, position()};
        m_current = nullptr;
        return whole;
    }
    bool mayPrint() const { return ForwardTemplateRefs.empty(); } // an unresolved one is a null pointer

    // Shadowing its methods is how LLVM's parser is extended.
    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method,bugprone-macro-parentheses)
#define LDSCOPE_TRACE(method, rule)                                                                                    \
    template <class... Arguments> Node* method(Arguments&&... arguments)                                               \
    {                                                                                                                  \
        return traced(rule, [&] { return Bounded::method(std::forward<Arguments>(arguments)...); });                   \
    }
    LDSCOPE_TRACE(parseEncoding, "encoding")
    LDSCOPE_TRACE(parseSpecialName, "special-name")
    LDSCOPE_TRACE(parseNestedName, "nested-name")
    LDSCOPE_TRACE(parseUnscopedName, "nested-name")
    LDSCOPE_TRACE(parseLocalName, "local-name")
    LDSCOPE_TRACE(parseUnqualifiedName, "unqualified-name")
    LDSCOPE_TRACE(parseSourceName, "source-name")
    LDSCOPE_TRACE(parseUnnamedTypeName, "unnamed-type")
    LDSCOPE_TRACE(parseOperatorName, "operator")
    LDSCOPE_TRACE(parseCtorDtorName, "structor")
    LDSCOPE_TRACE(parseAbiTags, "abi-tags")
    LDSCOPE_TRACE(parseSubstitution, "substitution")
    LDSCOPE_TRACE(parseTemplateParam, "template-parameter")
    LDSCOPE_TRACE(parseTemplateParamDecl, "parameter-declaration")
    LDSCOPE_TRACE(parseTemplateArgs, "template-arguments")
    LDSCOPE_TRACE(parseTemplateArg, "template-argument")
    LDSCOPE_TRACE(parseType, "type")
    LDSCOPE_TRACE(parseDecltype, "type")
    LDSCOPE_TRACE(parseFunctionType, "function-type")
    LDSCOPE_TRACE(parseExpr, "expression")
    LDSCOPE_TRACE(parseBracedExpr, "expression")
    LDSCOPE_TRACE(parseExprPrimary, "literal")
#undef LDSCOPE_TRACE
    // NOLINTEND(bugprone-derived-method-shadowing-base-method,bugprone-macro-parentheses)

private:
    std::size_t position() const { return static_cast<std::size_t>(std::min(First, Last) - m_start); }

    template <class Parse> Node* traced(std::string_view rule, const Parse& parse)
    {
        Step step{.rule = rule, .text = {position(), 0}};
        Step* const parent = std::exchange(m_current, &step);
        Node* const node = parse();
        m_current = parent;
        step.node = node;
        step.text.end = position();
        if (!step.text.empty())
            parent->children.push_back(std::move(step));
        return node;
    }

    const char* m_start;
    Step* m_current = nullptr;
};

// One call to print half of a node. They are kept in the order in which they began.
struct Print {
    static constexpr std::size_t none = SIZE_MAX;

    const itanium::Node* node = nullptr;
    bool isRight = false;
    TextRange text;
    std::size_t parent = none;
    std::size_t after = 0; // the first print that is not inside this one
};

class TracingPrinter : public BoundedPrinter {
public:
    std::vector<Print> prints;

    void printLeft(const itanium::Node& node) override { traced(node, false); }
    void printRight(const itanium::Node& node) override { traced(node, true); }

private:
    void traced(const itanium::Node& node, bool isRight)
    {
        prints.push_back({&node, isRight, {position(), 0}, m_open});
        m_open = prints.size() - 1;
        isRight ? BoundedPrinter::printRight(node) : BoundedPrinter::printLeft(node);
        Print& print = prints[m_open];
        print.text.end = position();
        print.after = prints.size();
        m_open = print.parent;
    }

    std::size_t m_open = Print::none;
};

} // namespace ldscope::names
