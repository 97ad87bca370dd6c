#include "core/binary/macho/read_macho.h"
#include "core/binary/machine_codes.h"

#include "core/binary/macho/lief_reader.h"
#include "core/binary/macho/signature.h"
#include "core/binary/markers.h"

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
    const macho::LoadCommands commands(slice, binary);
    if (commands.all().empty())
        return;
    binary.machO.signature = macho::checkSignature(commands);
    macho::readWithLief(commands, binary);
    if (usesPythonImports(binary))
        binary.markers = findMarkers(file, commands.constantData());
}

std::vector<Machine> machOMachines(const File& file)
{
    Binary binary;
    const bool isSound = catchDefects(binary, [&] {
        const FileParts parts(file);
        if (macho::isThin(parts.head()))
            binary.machO.slices = {machOMachine(ByteView(parts.head()).u32(4))}; // cputype
        else
            const macho::Slice slice(parts, Machine::Unknown, binary);
    });
    return isSound ? binary.machO.slices : std::vector<Machine>();
}

} // namespace ldscope
