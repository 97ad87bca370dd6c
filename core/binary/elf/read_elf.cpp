#include "core/binary/elf/read_elf.h"

#include "core/binary/elf/lief_reader.h"
#include "core/binary/elf/narrow_reader.h"
#include "core/binary/markers.h"

namespace ldscope {

void readElf(const FileParts& file, Binary& binary)
{
    const elf::ProgramHeaders headers(file, binary);
    if (!headers.dynamicSegment())
        return;
    if (!elf::readDynamicTables(headers, binary))
        elf::readWithLief(file, binary);
    if (usesPythonImports(binary))
        binary.markers = findMarkers(file, headers.constantData());
}

} // namespace ldscope
