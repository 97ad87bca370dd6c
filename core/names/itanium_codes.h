#pragma once

#include "core/names/anatomy.h"

// What the letters of an Itanium name mean, by the rule of the grammar that reads them.
namespace ldscope::names {

enum class Grammar : std::uint8_t {
    Whole,
    Encoding,
    SpecialName,
    NestedName,
    LocalName,
    UnqualifiedName,
    SourceName,
    UnnamedType,
    Operator,
    Structor,
    AbiTags,
    Substitution,
    TemplateParameter,
    ParameterDeclaration,
    TemplateArguments,
    TemplateArgument,
    Type,
    FunctionType,
    Expression,
    Literal,
};

struct ItaniumCode {
    static constexpr std::string_view whole{};       // for `shown`: all that the rule prints
    static constexpr std::string_view unseen = "\n"; // the signature has no trace of it

    // '#' is a number, '%' a number or nothing, '$' a name after its length, and '*' whatever is left.
    std::string_view pattern;
    PartKind kind;
    std::string_view meaning; // {0} is what the rule prints; {1} is what the pattern's first placeholder matched
    std::string_view shown = whole;
};

struct CodeMatch {
    const ItaniumCode* code = nullptr;
    std::size_t length = 0;
    std::string captured; // a negative number has its minus sign
};

// The first of the rule's codes that `text` starts with, if any.
CodeMatch matchCode(Grammar rule, std::string_view text);

} // namespace ldscope::names
