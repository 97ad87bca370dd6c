#pragma once

#include "core/base/job.h"
#include "core/source/source.h"

// The outer layer of a snapshot: a header with the version, the sizes and a checksum, then one zstd frame.
namespace ldscope::snapshot {

inline constexpr std::string_view magic = "\x89ldscope\r\n\x1a\n";

// All numbers in a snapshot are little-endian. ByteView reads them.
void appendNumber(std::string& bytes, std::uint64_t value, std::size_t width);

Result<std::string> pack(std::string_view payload, const Job& job = {});
Result<std::string> unpack(const File& file); // its errors do not name the file

} // namespace ldscope::snapshot
