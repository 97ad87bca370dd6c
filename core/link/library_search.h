#pragma once

#include "core/link/command.h"

namespace ldscope::linking {

// Where a linker looks for -lNAME and for the files that scripts name. Results are paths as it would print them.
class LibrarySearch {
public:
    LibrarySearch(const Source& source, const LinkCommand& command);

    void addOptions(const std::vector<Argument>& arguments); // every -L counts, wherever it stands
    void addDefaults(Linker linker);

    std::optional<std::string> library(const std::string& name, Linker linker, bool staticOnly) const;
    std::optional<std::string> file(const std::string& name) const; // as it is, or in one of the folders
    std::optional<std::string> scriptInput(const std::string& name, const std::string& script) const;

private:
    bool exists(const std::string& path) const { return m_source.isFile(m_command.hostPath(path)); }
    std::optional<std::string> inFolders(const Strings& names) const;

    const Source& m_source;
    const LinkCommand& m_command;
    std::string m_sysroot;
    Strings m_folders;
};

} // namespace ldscope::linking
