#pragma once

#include "core/binary/binary.h"

// A file can list the libraries that it opens with dlopen, as JSON in a note whose owner is "FDO".
namespace ldscope::elf {

inline constexpr std::uint32_t dlopenNoteType = 0x407c0c0a;

// No loader reads the note, so a malformed one is passed over and is no defect.
void readDlopenNote(std::string_view content, ElfFacts& facts);

} // namespace ldscope::elf
