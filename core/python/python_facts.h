#pragma once

#include "core/python/loader_words.h"
#include "core/source/source.h"

#include <span>

// Before an extension module loads, its package's Python code has imported other modules, preloaded libraries and added
// folders to the search. This layer finds those steps in a file's text, in order, and the simulation replays them.
// That serves for the many files that only import. One that decides what is loaded is evaluated (evaluator.h), and its
// steps stand in only where the evaluator loses sight.
//
// The scanner neither runs nor fully parses the code. It splits it into logical lines and tokens (lexer.h), decides the
// conditions that ask for the platform (condition.h), and collects the literals that can reach the argument of a call
// such as ctypes.CDLL (value_flow.h). Which calls load libraries is guessed from their names.
namespace ldscope {

// One thing that a Python file does, and that bears on what gets loaded.
struct PythonStep {
    // Snapshots store these by number: add to the end only.
    enum class Kind : std::uint8_t {
        Import,          // `name`, with leading dots if relative; `words` are the names taken from it
        Call,            // of the function `name`
        LoadLibrary,     // `words` are the literals that can reach the argument; `name`, if it is just one
        AddDllDirectory, // likewise
        SetDlopenFlags,
    };
    static constexpr std::uint8_t anyOs = 0b111; // bit N stands for Os N

    Kind kind = Kind::Import;
    std::string name;
    Strings words;
    std::string function; // the def that holds it; empty at module level
    std::uint32_t line = 0;
    std::uint32_t tryBlock = 0;  // the innermost try that swallows its failure, numbered from 1
    std::uint32_t handlerOf = 0; // the try in whose except block it stands
    std::uint8_t systems = anyOs;
    bool conditional = false; // under a condition that the files cannot decide
    bool global = false;      // RTLD_GLOBAL
    bool lazy = false;        // RTLD_LAZY
    bool operator==(const PythonStep&) const = default;
};

struct PythonFacts {
    std::vector<PythonStep> steps;
    bool operator==(const PythonFacts&) const = default;
};

PythonFacts scanPython(std::string_view code, python::TopLevelWords* words = nullptr);
Result<PythonFacts> decodePythonFacts(std::span<const std::string_view> stored); // lines
std::string encodePythonFacts(const PythonFacts& facts);

} // namespace ldscope
