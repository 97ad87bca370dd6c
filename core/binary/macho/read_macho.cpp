#include "core/binary/macho/read_macho.h"

#include "core/binary/find_markers.h"
#include "core/binary/macho/lief_reader.h"
#include "core/binary/macho/signature.h"

namespace ldscope {

bool isMachO(std::string_view head)
{
    return macho::isThin(head) || macho::isFat(head);
}

void readMachO(const FileParts& file, Machine wanted, Binary& binary)
{
    binary.format = Format::MachO;
    const macho::Slice slice(file, wanted, binary);
    if (slice.size() >= 8 && slice.read({0, 8}) == "!<arch>\n") {
        binary.format = Format::Archive;
        return;
    }
    const macho::Layout layout(slice, binary);
    if (layout.commands().empty())
        return;
    binary.machO.signature = macho::checkSignature(layout);
    binary = macho::readWithLief(layout, binary);
    if (usesPythonImports(binary))
        binary.markers = findMarkers(file, layout.constantData());
}

std::vector<Machine> machOMachines(const File& file)
{
    Binary binary;
    try {
        const FileParts parts(file);
        if (macho::isThin(parts.head()))
            return {macho::machineOf(ByteView(parts.head()).u32(4))};
        const macho::Slice slice(parts, Machine::Unknown, binary);
    } catch (const BadBinary&) {
        return {};
    }
    return binary.machO.slices;
}

} // namespace ldscope
