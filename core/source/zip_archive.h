#pragma once

#include "core/source/source.h"

#include <stop_token>

// The parts of openZip(). zip_directory.cpp lists the members, and zip_member.cpp reads their data.
namespace ldscope {

struct ZipLimits {
    static constexpr std::uint64_t members = 1'000'000;
    static constexpr std::uint64_t directoryBytes = std::uint64_t{256} << 20U;
    static constexpr std::size_t nameBytes = 1024;
    static constexpr std::uint64_t expandedBytes = std::uint64_t{32} << 30U;
    // Real archives expand three to ten times. Small ones may expand as they like.
    static constexpr std::uint64_t ratio = 100;
    static constexpr std::uint64_t bytesFreeOfRatio = std::uint64_t{256} << 20U;
};

class Inflater;

struct ZipMember {
    std::string path; // absolute and normal, with the archive's root as "/"
    EntryKind kind = EntryKind::File;
    bool deflated = false;
    std::uint32_t crc = 0;
    std::uint64_t offset = 0; // of its data; 0 if it has none
    std::uint64_t storedSize = 0;
    std::uint64_t size = 0;
    // A deflate stream can only be read from its start, or from a saved state of the decompressor.
    std::vector<std::shared_ptr<const Inflater>> resumePoints;
};

// The members in the archive's order. All lie inside the file, apart from each other, and within ZipLimits.
// Errors do not name the archive.
Result<std::vector<ZipMember>> readZipDirectory(const File& archive, const std::stop_token& stop);

// Reads the whole member and checks its size and CRC. Saves a resume point in it after every `spacing` bytes.
Result<void> verifyZipMember(const File& archive, ZipMember& member, std::uint64_t spacing,
                             const std::stop_token& stop);

// The member's bytes, in any order and in constant memory.
std::unique_ptr<File> openZipMember(std::unique_ptr<File> archive, ZipMember member);

// A member's name as a path from the archive's root. Refuses one that leads out of it.
Result<std::string> memberPath(std::string_view stored);

std::unexpected<Error> damagedZip(std::string_view how);

} // namespace ldscope
