#pragma once

#include "core/binary/macho/layout.h"

namespace ldscope::macho {

// Adds the libraries, search paths, versions and symbols to `known`, through LIEF in an isolated process.
Binary readWithLief(const Layout& layout, const Binary& known);

} // namespace ldscope::macho
