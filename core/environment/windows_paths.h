#pragma once

#include "core/source/source.h"

namespace ldscope {

// "C:\Python" as a Source has it: "/C:/Python". Other paths only have their slashes turned.
std::string fromWindowsPath(std::string_view path);
// The entries of a list such as PYTHONPATH, which Windows separates with semicolons.
Strings splitPathList(std::string_view list);

// Finds files as Windows does, whatever the case of their names.
class WindowsPaths {
public:
    explicit WindowsPaths(const Source& source);

    // The path as the Source spells it, as far as it exists. A relative one starts at `folder`.
    std::string find(std::string_view path, std::string_view folder = "/");

private:
    std::string asStored(const std::string& path);

    const Source& m_source;
    StringMap<StringMap<std::string>> m_listings; // a folder's names, by their lower case
};

} // namespace ldscope
