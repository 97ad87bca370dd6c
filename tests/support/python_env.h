#pragma once

#include "core/analysis/analysis.h"
#include "tests/support/workshop.h"

namespace ldscope::test {

// A real virtual environment of the system's Python, in a Workshop of its own. Tests put packages into it,
// import them for real, and compare with ldscope.
class PythonEnv : public Workshop {
public:
    PythonEnv();

    std::string root() const { return path("venv"); }
    std::string python() const { return path("venv/bin/python"); }
    std::string site(std::string_view name = {}) const; // an absolute path, which every Workshop function takes
    std::string suffix() const;                         // ".cpython-311-x86_64-linux-gnu.so"
    std::string shown(std::string_view name) const;     // site(name) as reports give it

    // The extension module `module`, such as "pkg._ext": `source`, and an init function. It needs no Python.h.
    std::string extension(std::string_view module, std::string_view source = {}, const Strings& flags = {}) const;
    std::string cxxExtension(std::string_view module, std::string_view source, const Strings& flags = {}) const;
    std::string package(std::string_view name, std::string_view code = {}) const; // writes its __init__.py
    // Writes metadata as pip would. RECORD lists what is now in `folders`, by default the package's own.
    void install(std::string_view name, std::string_view version, const Strings& requirements = {},
                 Strings folders = {}) const;

    // `import MODULES` in a fresh process: empty if it works, else the last line of the error.
    std::string importError(std::string_view modules, const Variables& variables = {}) const;
    AnalysisPtr check(const Variables& variables = {}, const Strings& imports = {}) const;
};

std::string initFunction(std::string_view module); // C or C++ source of PyInit_ for that module
AnalysisPtr mustAnalyze(const Request& request);   // throws the error's message
// "error library-missing, warning load-order"; empty without findings.
std::string kindsOf(const Analysis& analysis);
// Of the one binary that Analysis::match gives: "loads", "fails" or "unknown".
std::string verdictOf(const Analysis& analysis, std::string_view name);
// Likewise, its package: "app 1.0", or "nobody".
std::string ownerOf(const Analysis& analysis, std::string_view name);
// All the words of a finding, to look for what it must mention.
std::string textOf(const Finding& finding);

// The C source of a module _fast. As import_array() does, it takes _ARRAY_API from the first of `modules` that has it.
std::string numpyUserCode(const Strings& modules);

} // namespace ldscope::test
