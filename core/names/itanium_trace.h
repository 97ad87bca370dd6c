#pragma once

#include "core/names/itanium_codes.h"
#include "core/names/itanium_parser.h"

// LLVM keeps no positions. These two record which rule read each stretch of a name, and which node printed each
// stretch of its signature.
namespace ldscope::names {

// One use of a rule of the grammar. What its children did not read, it read itself.
struct Step {
    Grammar rule = Grammar::Whole;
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
        return traced(Grammar::rule, [&] { return Bounded::method(std::forward<Arguments>(arguments)...); });          \
    }
    LDSCOPE_TRACE(parseEncoding, Encoding)
    LDSCOPE_TRACE(parseSpecialName, SpecialName)
    LDSCOPE_TRACE(parseNestedName, NestedName)
    LDSCOPE_TRACE(parseUnscopedName, NestedName)
    LDSCOPE_TRACE(parseLocalName, LocalName)
    LDSCOPE_TRACE(parseUnqualifiedName, UnqualifiedName)
    LDSCOPE_TRACE(parseSourceName, SourceName)
    LDSCOPE_TRACE(parseUnnamedTypeName, UnnamedType)
    LDSCOPE_TRACE(parseOperatorName, Operator)
    LDSCOPE_TRACE(parseCtorDtorName, Structor)
    LDSCOPE_TRACE(parseAbiTags, AbiTags)
    LDSCOPE_TRACE(parseSubstitution, Substitution)
    LDSCOPE_TRACE(parseTemplateParam, TemplateParameter)
    LDSCOPE_TRACE(parseTemplateParamDecl, ParameterDeclaration)
    LDSCOPE_TRACE(parseTemplateArgs, TemplateArguments)
    LDSCOPE_TRACE(parseTemplateArg, TemplateArgument)
    LDSCOPE_TRACE(parseType, Type)
    LDSCOPE_TRACE(parseDecltype, Type)
    LDSCOPE_TRACE(parseFunctionType, FunctionType)
    LDSCOPE_TRACE(parseExpr, Expression)
    LDSCOPE_TRACE(parseBracedExpr, Expression)
    LDSCOPE_TRACE(parseExprPrimary, Literal)
#undef LDSCOPE_TRACE
    // NOLINTEND(bugprone-derived-method-shadowing-base-method,bugprone-macro-parentheses)

private:
    std::size_t position() const { return static_cast<std::size_t>(std::min(First, Last) - m_start); }

    template <class Parse> Node* traced(Grammar rule, const Parse& parse)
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

    void printLeft(const itanium::Node& node) override
    {
        const std::size_t index = begin(node, false);
        BoundedPrinter::printLeft(node);
        end(index);
    }
    void printRight(const itanium::Node& node) override
    {
        const std::size_t index = begin(node, true);
        BoundedPrinter::printRight(node);
        end(index);
    }

private:
    std::size_t begin(const itanium::Node& node, bool isRight)
    {
        prints.push_back({&node, isRight, {position(), 0}, m_open});
        return m_open = prints.size() - 1;
    }
    void end(std::size_t index)
    {
        Print& print = prints[index];
        print.text.end = position();
        print.after = prints.size();
        m_open = print.parent;
    }

    std::size_t m_open = Print::none;
};

} // namespace ldscope::names
