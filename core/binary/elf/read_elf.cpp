#include "core/binary/elf/read_elf.h"

#include "core/binary/elf/lief_reader.h"
#include "core/binary/elf/narrow_reader.h"
#include "core/binary/find_markers.h"

namespace ldscope {

void readElf(const FileParts& file, Binary& binary)
{
    const elf::Layout layout(file, binary);
    if (!layout.dynamicSegment())
        return;
    if (!elf::readDynamicTables(layout, binary))
        binary = elf::readWithLief(file, binary);
    if (usesPythonImports(binary))
        binary.markers = findMarkers(file, layout.constantData());
}

} // namespace ldscope
