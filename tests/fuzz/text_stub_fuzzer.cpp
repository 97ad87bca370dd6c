#include "core/binary/macho/read_macho.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    using namespace ldscope;
    const MemoryFile file(std::string(reinterpret_cast<const char*>(data), size));
    Binary binary;
    catchDefects(binary, [&] { readTextStub(FileParts(file), Machine::Arm64, binary); });
    binary.index.build(binary.exports);
    return 0;
}
