#include "core/binary/macho/load_commands.h"

// All that reads a Mach-O file outside LIEF, which runs in a process of its own.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace ldscope;
    const MemoryFile file(std::string(reinterpret_cast<const char*>(data), size));
    constexpr std::uint32_t lcDyldChainedFixups = 0x80000034;
    Binary binary;
    catchDefects(binary, [&] {
        const FileParts parts(file);
        const auto slice = macho::chooseSlice(parts, Machine::Arm64, binary);
        const macho::LoadCommands commands(slice, binary);
        if (commands.all().empty())
            return;
        macho::checkSignature(commands);
        macho::makeExcerpt(commands);
        if (const auto* chained = commands.find(lcDyldChainedFixups))
            macho::readChainedImports(commands.readTable(chained->table()));
    });
    return 0;
}
