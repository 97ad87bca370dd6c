#include "core/binary/find_markers.h"

#include "core/binary/markers.h"

#include <algorithm>

namespace ldscope {
namespace {

constexpr std::uint64_t pieceSize = 256 << 10;
constexpr std::uint64_t searchLimit = 256 << 20;
constexpr std::uint64_t overlap = std::ranges::max(knownMarkers, {}, &std::string_view::size).size();

} // namespace

bool usesPythonImports(const Binary& binary)
{
    const bool machO = binary.format == Format::MachO;
    const std::string_view entry = machO ? "_PyInit_" : "PyInit_";
    return binary.importsSymbol(machO ? "_PyImport_ImportModule" : "PyImport_ImportModule")
        || std::ranges::any_of(binary.exports, [&](const Export& symbol) { return symbol.name.starts_with(entry); });
}

Strings findMarkers(const FileParts& file, const std::vector<FileRange>& ranges)
{
    std::array<bool, knownMarkers.size()> found{};
    std::uint64_t searched = 0;
    for (const auto& range : ranges) {
        if (!file.holds(range.offset, range.size))
            continue;
        for (std::uint64_t at = 0; at < range.size && searched < searchLimit; at += pieceSize) {
            const auto piece = file.read(range.offset + at, std::min(pieceSize + overlap, range.size - at));
            searched += piece.size();
            for (std::size_t i = 0; i < found.size(); ++i)
                found[i] = found[i]
                    || ::memmem(piece.data(), piece.size(), knownMarkers[i].data(), knownMarkers[i].size()) != nullptr;
        }
    }
    Strings markers;
    for (std::size_t i = 0; i < found.size(); ++i)
        if (found[i])
            markers.emplace_back(knownMarkers[i]);
    return markers;
}

} // namespace ldscope
