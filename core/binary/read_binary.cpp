#include "core/binary/read_binary.h"

#include "core/binary/elf/read_elf.h"
#include "core/binary/facts_codec.h"
#include "core/binary/macho/read_macho.h"
#include "core/binary/macho/text_stub.h"
#include "core/binary/non_binaries.h"
#include "core/binary/pe/headers.h"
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

void readAnyFormat(const FileParts& parts, Machine wanted, Binary& binary)
{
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
        describeNonBinary(parts, binary);
}

} // namespace

BinaryPtr readBinary(const File& file, Machine wanted, const std::stop_token& stop)
{
    auto binary = std::make_shared<Binary>();
    binary->fileSize = file.size();
    try {
        catchDefects(*binary, [&] {
            if (file.holdsFacts())
                *binary = decodeFile(file);
            else
                readAnyFormat(FileParts(file, stop), wanted, *binary);
        });
    } catch (const std::bad_alloc&) {
        noteDefect(*binary, {Defect::BeyondReader, "there is not enough memory to read it"});
    }
    binary->index.build(binary->exports);
    return binary;
}

BinaryPtr readBinary(const Source& source, const std::string& realPath, Machine wanted, const std::stop_token& stop)
{
    const auto file = source.open(realPath);
    if (file)
        return readBinary(**file, wanted, stop);
    std::string_view cause = file.error().message;
    if (cause.starts_with(realPath + ": "))
        cause.remove_prefix(realPath.size() + 2);
    auto binary = std::make_shared<Binary>();
    noteDefect(*binary, {Defect::Unreadable, std::string(cause)});
    return binary;
}

BinaryPtr readExeHeader(const Source& source, const std::string& realPath)
{
    const auto file = source.open(realPath);
    if (!file || (*file)->holdsFacts())
        return nullptr;
    auto binary = std::make_shared<Binary>();
    binary->fileSize = (*file)->size();
    const bool isSound = catchDefects(*binary, [&] {
        if (const FileParts parts(**file); parts.head().starts_with("MZ"))
            const pe::Headers headers(parts, *binary);
    });
    return isSound && binary->kind == BinaryKind::Executable ? binary : nullptr;
}

} // namespace ldscope
