#pragma once

#include "core/names/anatomy.h"

// What the letters of an Itanium name mean, by the rule of the grammar that reads them.
namespace ldscope::names {

// A row of resources/facts/itanium_codes.tsv, whose header explains the fields and names the rules.
struct ItaniumCode {
    std::string_view pattern;
    PartKind kind;
    std::string_view shown;
    std::string_view meaning;
};

struct CodeMatch {
    const ItaniumCode* code = nullptr;
    std::size_t length = 0;
    std::string captured; // a negative number has its minus sign
};

// The first of the rule's codes that `text` starts with, if any.
CodeMatch matchCode(std::string_view rule, std::string_view text);

} // namespace ldscope::names
