#pragma once

#include "core/names/anatomy.h"

namespace ldscope::names {

// One for each mangling. Of a name that cannot be read, they give the parts before the trouble and no signature.
Anatomy dissectItanium(std::string_view name);
Anatomy dissectMsvc(std::string_view name);

std::string quotedInMeaning(std::string_view code); // folded, and cut where it is long

} // namespace ldscope::names
