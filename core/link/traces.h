#pragma once

#include "core/link/link.h"

namespace ldscope::linking {

// How a name shows in a member that has a static initializer. No file says what an initializer registers,
// so this is evidence and never proof.
struct Trace {
    // The strongest first.
    enum class Kind : std::uint8_t {
        Whole,    // "aten::mul" is a string of its own
        Parts,    // "aten" and "mul.Tensor" are
        LastPart, // "mul.Tensor" is, and "aten" is not
        Start,    // the first 16 bytes of a longer name are, as GCC keeps them for one vector move
        Symbol,   // a symbol has the last part as a word
        Indirect, // it refers to a member without an initializer that has the name
        Mention,  // the name is inside a longer text
    };
    UnitId unit = none;
    Kind kind = Kind::Whole;
    bool isSchema = false; // the name is followed by parameters: it declares what another member may implement
    std::string evidence;  // "has the string "aten::mul""

    bool isStrong() const { return kind <= Kind::Parts; }
};

// For each name, the members of the user's archives that show it, linked or not, the strongest first.
std::vector<std::vector<Trace>> findTraces(const Link& link, const Strings& names, const Job& job);

// The text that x86-64 code writes to memory from its own instructions, each string followed by a zero byte.
// An optimising compiler builds a short std::string this way, and the literal is then in no data section.
std::string storedStrings(std::string_view code);

} // namespace ldscope::linking
