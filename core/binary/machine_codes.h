#pragma once

#include "core/binary/binary.h"

// The numbers by which headers name a CPU. They are the same in an object and in a linked file.
namespace ldscope {

Machine elfMachine(std::uint64_t code);   // e_machine
Machine machOMachine(std::uint64_t code); // cputype
Machine coffMachine(std::uint64_t code);  // IMAGE_FILE_MACHINE_*

} // namespace ldscope
