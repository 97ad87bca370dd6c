#pragma once

#include "core/binary/file_parts.h"

// A marker is a string whose presence in a file's constant data tells something that no symbol does, such as the NumPy
// that the file was built for. They are listed in resources/facts/binary_markers.tsv.
namespace ldscope {

// Whether the file is a Python extension or imports modules itself, so that its markers mean something.
bool usesPythonImports(const Binary& binary);
// The markers that these parts of the file hold, in the order of the table. Reads a piece at a time.
Strings findMarkers(const FileParts& file, const std::vector<FileRange>& ranges);

} // namespace ldscope
