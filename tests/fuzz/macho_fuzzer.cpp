#include "core/binary/macho/chained_imports.h"
#include "core/binary/macho/excerpt.h"
#include "core/binary/macho/signature.h"

// All that reads a Mach-O file outside LIEF, which runs in a process of its own.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace ldscope;
    const MemoryFile file(std::string(reinterpret_cast<const char*>(data), size));
    Binary binary;
    try {
        const FileParts parts(file);
        const macho::Slice slice(parts, Machine::Arm64, binary);
        const macho::Layout layout(slice, binary);
        if (layout.commands().empty())
            return 0;
        macho::checkSignature(layout);
        macho::makeExcerpt(layout);
        if (const auto* chained = layout.find(macho::Command::ChainedFixups))
            macho::readChainedImports(layout.readTable(chained->table()));
    } catch (const BadBinary& bad) {
        noteDefect(binary, bad);
    }
    return 0;
}
