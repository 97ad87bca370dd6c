#pragma once

#include "core/python/lexer.h"

#include <string>

namespace ldscope::python {

// A node of the syntax tree. The comments give each kind's `text`, and its children in brackets.
struct Node {
    // Snapshots store these by number: add to the end only.
    enum class Kind : std::uint8_t {
        Nothing, // an optional part that is left out
        Unknown, // an expression or a body that was not understood, or not stored

        Name,          // also True, False and None
        String,        // with its escapes resolved
        Number,        //
        Format,        // an f-string: [part...]
        Tuple,         // [item...]
        List,          // [item...]; also a set
        Dict,          // [key, value, ...]
        Starred,       // "*" or "**" [value]
        Keyword,       // name [value]: an argument, a parameter with its default, or an import with its alias
        Attribute,     // name [object]
        Subscript,     // [object, index]
        Slice,         // [start, stop, step]
        Call,          // [function, argument...]
        Unary,         // operator [operand]
        Binary,        // operator [left, right]; also `and` and `or`
        Compare,       // [operand, Name of the operator, operand, ...]
        IfElse,        // [test, then, else]
        Comprehension, // "dict" or empty [element, then a For [target, items] or an If [test] for each clause]
        Yield,         // "from" or empty [value]

        Block,    // "yields" for a generator's body [statement...]
        Assign,   // [target..., value]; also :=
        Update,   // operator [target, value], as in +=
        Import,   // module [alias]
        From,     // module [Keyword...]
        If,       // [test, block, test, block, ..., else]
        While,    // [test, body, else]
        For,      // [target, items, body, else]
        Try,      // [body, else, finally, Handler...]
        Handler,  // variable [type, body]
        With,     // [context, target, body]
        Function, // name [Tuple of parameters, body, Tuple of the decorators' Names]; a lambda has no name
        Class,    // name [Tuple of bases, body]
        Return,   // [value]
        Raise,    // [exception]
        Break,
        Continue,
        Global,   // "global" or "nonlocal" [Name...]
        Opaque,   // a statement that was not understood, or not stored: [each Name that it may bind]
        Unparsed, // the source of a body, which is parsed when it first runs
    };

    Kind kind = Kind::Nothing;
    std::uint32_t line = 0; // on which its statement starts
    std::string text;
    std::vector<Node> children;

    bool is(Kind other) const { return kind == other; }
    // Nothing for a child that is not there, so that no tree from a damaged snapshot can lead astray.
    const Node& operator[](std::size_t index) const;
    std::span<const Node> from(std::size_t index) const;
};

// A Block. It never fails: what it cannot read becomes Opaque. `firstLine` is the number of the code's first line.
Node parseBlock(std::string_view code, std::uint32_t firstLine = 1);
// The last name of a dotted expression: "CDLL" for ctypes.CDLL. Empty for any other expression.
std::string_view lastName(const Node& node);
// The variable that a chain of attributes, subscripts and calls starts from: "os" for os.environ["A"].
std::string_view rootName(const Node& node);

} // namespace ldscope::python
