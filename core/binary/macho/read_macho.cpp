#include "core/binary/macho/read_macho.h"

#include "core/binary/macho/load_commands.h"

namespace ldscope {

bool isMachO(std::string_view head)
{
    return macho::isThin(head) || macho::isFat(head);
}

void readMachO(const FileParts& file, Machine wanted, Binary& binary)
{
    binary.format = Format::MachO;
    const auto slice = macho::chooseSlice(file, wanted, binary);
    if (slice.head().starts_with("!<arch>\n")) {
        binary.format = Format::Archive;
        return;
    }
    const macho::LoadCommands commands(slice, binary);
    if (commands.all().empty())
        return;
    binary.machO.signature = macho::checkSignature(commands);
    macho::readWithLief(commands, binary);
    if (usesPythonImports(binary))
        binary.markers = findMarkers(slice, commands.constantData());
}

std::vector<Machine> machOMachines(const File& file)
{
    Binary binary;
    const bool isSound = catchDefects(binary, [&] {
        const FileParts parts(file);
        if (macho::isThin(parts.head()))
            binary.machO.slices = {machineOf(Format::MachO, ByteView(parts.head()).u32(4))}; // cputype
        else
            macho::chooseSlice(parts, Machine::Unknown, binary);
    });
    return isSound ? binary.machO.slices : std::vector<Machine>();
}

} // namespace ldscope
