#include "core/binary/read_binary.h"

#include "core/binary/elf/read_elf.h"
#include "core/binary/facts_codec.h"
#include "core/binary/impostors.h"
#include "core/binary/macho/read_macho.h"
#include "core/binary/macho/text_stub.h"
#include "core/binary/pe/layout.h"
#include "core/binary/pe/read_pe.h"

namespace ldscope {
namespace {

constexpr std::uint64_t factsLimit = std::uint64_t{1} << 30U;

Binary decodeFile(const File& file)
{
    auto binary = file.readAll(factsLimit).and_then(decodeFacts);
    if (!binary)
        throw BadBinary{Defect::Unreadable, binary.error().message};
    return *std::move(binary);
}

void readAnyFormat(const File& file, Machine wanted, Binary& binary)
{
    const FileParts parts(file);
    const auto head = parts.head();
    if (head.starts_with("\177ELF"))
        readElf(parts, binary);
    else if (isMachO(head))
        readMachO(parts, wanted, binary);
    else if (isTextStub(head))
        readTextStub(parts, wanted, binary);
    else if (head.starts_with("MZ"))
        readPe(parts, binary);
    else if (head.starts_with("!<arch>\n") || head.starts_with("!<thin>\n"))
        binary.format = Format::Archive;
    else
        describeImpostor(parts, binary);
}

} // namespace

BinaryPtr readBinary(const File& file, Machine wanted)
{
    auto binary = std::make_shared<Binary>();
    binary->fileSize = file.size();
    try {
        if (file.holdsFacts())
            *binary = decodeFile(file);
        else
            readAnyFormat(file, wanted, *binary);
    } catch (const BadBinary& bad) {
        noteDefect(*binary, bad);
    } catch (const std::bad_alloc&) {
        noteDefect(*binary, {Defect::BeyondReader, "there is not enough memory to read it"});
    }
    binary->index.build(binary->exports);
    return binary;
}

BinaryPtr readBinary(const Source& source, const std::string& realPath, Machine wanted)
{
    const auto file = source.open(realPath);
    if (file)
        return readBinary(**file, wanted);
    std::string_view cause = file.error().message;
    if (cause.starts_with(realPath + ": "))
        cause.remove_prefix(realPath.size() + 2);
    auto binary = std::make_shared<Binary>();
    noteDefect(*binary, {Defect::Unreadable, std::string(cause)});
    return binary;
}

BinaryPtr glanceAtWindowsProgram(const Source& source, const std::string& realPath)
{
    const auto file = source.open(realPath);
    if (!file || (*file)->holdsFacts())
        return nullptr;
    auto binary = std::make_shared<Binary>();
    binary->fileSize = (*file)->size();
    try {
        const FileParts parts(**file);
        if (!parts.head().starts_with("MZ"))
            return nullptr;
        const pe::Layout layout(parts, *binary);
    } catch (const BadBinary&) {
        return nullptr;
    }
    return binary->kind == BinaryKind::Executable ? binary : nullptr;
}

} // namespace ldscope
