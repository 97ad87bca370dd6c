#pragma once

#include "core/binary/byte_view.h"

namespace ldscope {

// Whether the file is a Python extension or imports modules itself, so that its markers mean something.
bool usesPythonImports(const Binary& binary);
// Which of `knownMarkers` these parts of the file hold, in their order there. Reads a piece at a time.
Strings findMarkers(const FileParts& file, const std::vector<FileRange>& ranges);

} // namespace ldscope
