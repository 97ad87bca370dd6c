#pragma once

#include "core/binary/binary.h"
#include "core/source/source.h"

namespace ldscope {

// A symbol that other objects can see, or one that the object asks of them.
struct ObjectSymbol {
    enum class Binding : std::uint8_t {
        Strong,
        Weak,   // also COMDAT: many objects may define it
        Common, // a C variable with no initial value, which the linker merges
        Undefined,
        WeakUndefined, // pulls no member out of an archive
    };
    std::string_view name; // as stored
    Binding binding = Binding::Strong;
    SymbolType type = SymbolType::Unknown;

    bool isDefined() const { return binding < Binding::Undefined; }
};

// A function that runs before main(), if the linker takes the object at all.
struct Initializer {
    std::string name;           // as stored; the section's name where the function has none
    bool onlyIostreams = false; // what including <iostream> adds to every file before GCC 13
};

// What a linker sees of one ELF, Mach-O or COFF object file.
struct Object {
    Format format = Format::Unknown; // Pe stands for COFF
    Machine machine = Machine::Unknown;
    bool isBitcode = false;     // compiled for link-time optimisation: at most its definitions are known
    std::string problem;        // why it could not be read, without the path; empty when it could
    std::uint64_t codeSize = 0; // bytes of code and data that it adds to a program, at most
    std::vector<ObjectSymbol> symbols;
    std::vector<Initializer> initializers;
    std::shared_ptr<const std::string> names; // what the symbols' names point into

    bool hasInitializer() const; // one that does more than set up iostreams
};

// The parts of an object in which a name that it registers can show. Too large to keep for every member.
struct ObjectText {
    std::string constants; // its data sections, with a zero byte between them
    std::string code;
    std::string symbols; // those that it defines, local ones too; each ends with a zero byte
};

// Holds the whole file in memory while it reads. What is wrong with a file is in Object::problem. `text` is filled when
// given.
Object readObject(const File& file, ObjectText* text = nullptr);

} // namespace ldscope
