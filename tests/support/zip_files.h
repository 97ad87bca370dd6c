#pragma once

#include "tests/support/workshop.h"

namespace ldscope::test {

// Written by Python's zipfile. `members` maps names, which are stored as given, to contents.
std::string buildZip(const Workshop& dir, std::string_view name, const Variables& members);
// With the METADATA, WHEEL and RECORD that its file name calls for.
std::string buildWheel(const Workshop& dir, std::string_view name, Variables members, const Strings& requirements = {});

} // namespace ldscope::test
