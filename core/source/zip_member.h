#pragma once

#include "core/source/zip_directory.h"

namespace ldscope {

class Inflater;
// A deflate stream can only be read from its start, or from a saved state of the decompressor.
using ResumePoints = std::vector<std::shared_ptr<const Inflater>>;

// Reads the whole member and checks its size and CRC. Saves a point after every `spacing` bytes.
Result<ResumePoints> verifyZipMember(const File& archive, const ZipMember& member, std::uint64_t spacing,
                                     const std::stop_token& stop);

// The member's bytes, in any order and in constant memory.
std::unique_ptr<File> openZipMember(std::unique_ptr<File> archive, ZipMember member, ResumePoints points);

} // namespace ldscope
