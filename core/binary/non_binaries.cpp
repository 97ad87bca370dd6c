#include "core/binary/non_binaries.h"

#include "core/base/paths.h"

#include <algorithm>

namespace ldscope {
namespace {

bool isText(std::string_view bytes)
{
    return std::ranges::none_of(bytes, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t'; });
}

// Zip files, and Git without symlink support, store a link as a file that holds just its target.
bool isLinkTarget(std::string_view text)
{
    const auto name = lowercase(fileName(text));
    return text.size() < 1024 && text.find_first_of(" \t\r\n()") == std::string_view::npos
        && (name.ends_with(".so") || name.contains(".so.") || name.ends_with(".dylib") || name.ends_with(".dll")
            || text.starts_with("Versions/"));
}

bool isLinkerScript(std::string_view text)
{
    if (text.starts_with("/* GNU ld script"))
        return true;
    return std::ranges::any_of(lines(text), [](std::string_view line) {
        const auto bracket = line.find('(');
        const auto command = trim(line.substr(0, bracket));
        return bracket != std::string_view::npos
            && (command == "INPUT" || command == "GROUP" || command == "OUTPUT_FORMAT");
    });
}

BadBinary defectOf(std::string_view head, Format format)
{
    constexpr std::size_t smallestHeader = 64;
    if (head.empty())
        return {Defect::TooShort, "it is empty"};
    if (format == Format::LinkerScript)
        return {Defect::NotABinary, "it is a linker script, which only the linker reads"};
    if (head.starts_with("version https://git-lfs.github.com/spec/"))
        return {Defect::LfsPointer, "it is a Git LFS pointer to a file that was never fetched"};
    if (isText(head) && isLinkTarget(trim(head)))
        return {Defect::SymlinkAsText, std::string(trim(head))};
    if (head.size() < smallestHeader)
        return {Defect::TooShort, "it has only " + counted(head.size(), "byte")};
    if (head.find_first_not_of('\0') == std::string_view::npos)
        return {Defect::NotABinary, "it starts with nothing but zeros"};
    return {Defect::NotABinary, isText(head) ? "it is a text file" : "it is in no binary format that a loader knows"};
}

} // namespace

void describeNonBinary(const FileParts& file, Binary& binary)
{
    if (isText(file.head()) && isLinkerScript(file.head()))
        binary.format = Format::LinkerScript;
    noteDefect(binary, defectOf(file.head(), binary.format));
}

} // namespace ldscope
