#pragma once

#include "core/binary/binary.h"
#include "core/source/source.h"

namespace ldscope {

// Never null, with its export index built: what is wrong with a file is in Binary::defect.
// `wanted` picks the slice of a fat file; without such a slice, the first one is read.
// An archive is only recognised: its members are read by core/binary/archive.h.
BinaryPtr readBinary(const File& file, Machine wanted = Machine::Unknown);
BinaryPtr readBinary(const Source& source, const std::string& realPath, Machine wanted = Machine::Unknown);

// Only the format, CPU and kind of a Windows program, for a system that cannot start it. Nearly every environment
// holds pip's launchers, and LIEF costs a process for each. Null if the file is anything else.
BinaryPtr glanceAtWindowsProgram(const Source& source, const std::string& realPath);

} // namespace ldscope
