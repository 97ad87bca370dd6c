#pragma once

#include "core/analysis/analysis.h"

// Names for things that stay the same when a target is moved, rebuilt or upgraded.
namespace ldscope {

// Takes out of paths, and of text that holds paths, where one side happens to be installed.
class PortablePaths {
public:
    explicit PortablePaths(const Environment& environment);

    std::string portable(std::string_view text) const; // "$SITE/torch/lib", "$PREFIX/lib", "~/lib"
    std::string folderOf(std::string_view path) const; // the same, and without Python's version
    // Where this side would hold what `other` holds at a path, or at each of a variable's paths.
    std::string adopt(std::string_view text, const PortablePaths& other) const;

private:
    std::vector<std::pair<std::string, std::string_view>> m_folders;  // and their masks, the longest first
    std::vector<std::pair<std::string_view, std::string>> m_meanings; // each mask and its folders, the usual one first
    char m_listSeparator;
};

// A library's name without its hash, version, ABI tag and ending: "libgfortran" for libgfortran-040039e1.so.5.
std::string libraryFamily(std::string_view name);
std::string libraryFamily(const BinaryResult& file);

} // namespace ldscope
