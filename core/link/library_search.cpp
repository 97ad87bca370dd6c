#include "core/link/library_search.h"

#include "core/base/paths.h"

namespace ldscope::linking {

LibrarySearch::LibrarySearch(const Source& source, const LinkCommand& command)
    : m_source(source)
    , m_command(command)
{
}

void LibrarySearch::addOptions(const std::vector<Argument>& arguments)
{
    for (const auto& argument : arguments) {
        const auto& path = argument.value;
        // GCC spells its folders like /usr/lib/gcc/x86_64-linux-gnu/12/../../../x86_64-linux-gnu.
        const bool isRoundabout = path.starts_with('/') && path.contains("/..");
        if (argument.meaning == Meaning::Sysroot)
            m_sysroot = path;
        else if (argument.meaning == Meaning::SearchPath)
            addUnique(m_folders, isRoundabout ? m_source.realPath(path).value_or(path) : path);
    }
}

// Only GNU ld and Apple's have folders built in; a compiler passes its own with -L.
void LibrarySearch::addDefaults(Linker linker)
{
    if (linker != Linker::Gnu && linker != Linker::Apple)
        return;
    for (const std::string base : {"/usr/local/lib", "/lib", "/usr/lib"})
        for (const auto& entry : m_source.entries(m_sysroot + base))
            if (entry.name.contains("-linux-"))
                addUnique(m_folders, "=" + joinPath(base, entry.name));
    for (const auto* folder : {"=/usr/local/lib64", "=/lib64", "=/usr/lib64", "=/usr/local/lib", "=/lib", "=/usr/lib"})
        addUnique(m_folders, folder);
}

std::optional<std::string> LibrarySearch::inFolders(const Strings& names) const
{
    for (const auto& folder : m_folders)
        for (const auto& name : names)
            if (auto path = joinPath(folder.starts_with('=') ? m_sysroot + folder.substr(1) : folder, name);
                exists(path))
                return path;
    return std::nullopt;
}

// Each folder is tried for every ending before the next, so an early archive beats a late shared library.
std::optional<std::string> LibrarySearch::library(const std::string& name, Linker linker, bool staticOnly) const
{
    const auto stem = "lib" + name;
    if (name.starts_with(':'))
        return inFolders({name.substr(1)});
    if (linker == Linker::Msvc)
        return inFolders({name + ".lib"});
    if (staticOnly)
        return inFolders({stem + ".a"});
    if (linker == Linker::Apple)
        return inFolders({stem + ".tbd", stem + ".dylib", stem + ".so", stem + ".a"});
    return inFolders({stem + ".so", stem + ".dll.a", stem + ".a"});
}

std::optional<std::string> LibrarySearch::file(const std::string& name) const
{
    return exists(name) ? name : inFolders({name});
}

// A script inside the sysroot means the sysroot by "/".
std::optional<std::string> LibrarySearch::scriptInput(const std::string& name, const std::string& script) const
{
    const auto real = [&](const std::string& path) {
        return m_source.realPath(m_command.hostPath(path)).value_or(path);
    };
    if (name.starts_with('='))
        return file(m_sysroot + name.substr(1));
    if (name.starts_with('/'))
        return file(!m_sysroot.empty() && isInside(real(script), real(m_sysroot)) ? m_sysroot + name : name);
    const auto beside = script.substr(0, script.size() - fileName(script).size()) + name;
    return exists(beside) ? beside : file(name);
}

} // namespace ldscope::linking
