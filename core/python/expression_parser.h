#pragma once

#include "core/python/syntax.h"

namespace ldscope::python {

// Reads expressions from the tokens of one logical line, by precedence climbing. After a mistake, `failed` is set,
// all tokens count as read, and the nodes mean nothing.
class ExpressionParser {
public:
    ExpressionParser(Tokens tokens, std::uint32_t line, int depth = 0);

    Node expression();
    Node expressions(); // a Tuple if there are commas
    Node targets();     // the same, but it stops before `in`
    Node parameters(std::string_view closer);
    std::string name();
    std::string dottedName();

    bool accept(std::string_view word);
    void expect(std::string_view word);
    bool peek(std::string_view word) const { return !atEnd() && m_tokens[m_at].is(word); }
    bool atEnd() const { return m_at >= m_tokens.size(); }
    bool failed() const { return m_failed; }
    std::string acceptUpdate(); // "+" for +=; empty if no such operator follows

    template <class... Children> Node node(Node::Kind kind, std::string_view text, Children... children) const
    {
        Node made{.kind = kind, .line = m_line, .text = std::string(text)};
        made.children.reserve(sizeof...(children));
        (made.children.push_back(std::move(children)), ...);
        return made;
    }

private:
    Node fail();
    bool endsList() const;
    Node listOf(int level);
    Node item(int level);
    Node operation(int level);
    Node comparison();
    std::string comparisonOperator();
    Node primary();
    Node atom();
    Node display(std::string_view closer);
    Node comprehension(Node element, std::string_view kind);
    Node argument();
    Node index();
    Node strings();
    void addFormatParts(Node& format, const Token& token) const;

    Tokens m_tokens;
    std::size_t m_at = 0;
    std::uint32_t m_line;
    int m_depth;
    bool m_failed = false;
};

// The lexer gives most marks one character each. This joins those that form one operator, such as ** and ->.
std::vector<Token> tokenizeForParser(std::string_view line);

} // namespace ldscope::python
