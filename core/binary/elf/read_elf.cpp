#include "core/binary/elf/read_elf.h"

namespace ldscope::elf {

void readElf(const FileParts& file, Binary& binary)
{
    const ProgramHeaders headers(file, binary);
    if (!headers.dynamicSegment())
        return;
    if (!readDynamicTables(headers, binary))
        readWithLief(file, binary);
    if (usesPythonImports(binary))
        binary.markers = findMarkers(file, headers.constantData());
}

} // namespace ldscope::elf
