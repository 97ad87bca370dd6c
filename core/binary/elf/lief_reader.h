#pragma once

#include "core/binary/byte_view.h"

namespace ldscope::elf {

// Adds the dynamic tables to `known`, through LIEF in an isolated process. It takes any CPU and any kind of
// relocation, but reads the whole file.
Binary readWithLief(const FileParts& file, const Binary& known);

} // namespace ldscope::elf
