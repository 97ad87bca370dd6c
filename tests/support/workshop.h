#pragma once

#include "core/environment/environment.h"
#include "tests/support/locations.h"

#include <QTemporaryDir>

namespace ldscope::test {

struct Ran {
    int exitCode = -1; // 128 + N after signal N
    std::string out;
    std::string err;
};

// A temporary folder in which a test builds its own binaries. Names are relative to it, and their folders
// are made as needed. A step that fails throws, which fails the test.
class Workshop {
public:
    Workshop();

    std::string path(std::string_view name = {}) const;
    std::string write(std::string_view name, std::string_view content) const;
    std::string read(std::string_view name) const;
    std::string link(std::string_view name, std::string_view target) const;
    void remove(std::string_view name) const;

    // Runs in the folder, with no variables but PATH, HOME (the folder) and `variables`.
    Ran run(const Strings& command, const Variables& variables = {}, std::string_view input = {}) const;
    Ran mustRun(const Strings& command) const;
    Ran ldscope(Strings arguments, const Variables& variables = {}, std::string_view input = {}) const;

    // ELF files from C source, by the system's compiler, which adds no search path of its own. A library's
    // soname is its file name unless `flags` give one. Every -l stays a dependency, used or not.
    std::string library(std::string_view name, std::string_view source, const Strings& flags = {}) const;
    std::string cxxLibrary(std::string_view name, std::string_view source, const Strings& flags = {}) const;
    std::string program(std::string_view name, std::string_view source, const Strings& flags = {}) const;

private:
    std::string prepare(std::string_view name) const;
    std::string compile(Strings command, std::string_view name, std::string_view source, const Strings& flags) const;

    QTemporaryDir m_folder;
    std::string m_path;
};

} // namespace ldscope::test
