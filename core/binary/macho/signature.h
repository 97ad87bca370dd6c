#pragma once

#include "core/binary/macho/load_commands.h"

namespace ldscope::macho {

// A signature lists a hash for each page of the slice, and the kernel compares them as it reads the pages.
// This compares them all. It does not ask who signed: an ad hoc signature is as good as any to dyld.
MachOFacts::Signature checkSignature(const LoadCommands& commands);

} // namespace ldscope::macho
