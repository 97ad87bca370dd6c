#include "core/binary/object/object_builder.h"

#include <algorithm>

namespace ldscope {
namespace {

void readAnyObject(const FileParts& file, ObjectBuilder& builder)
{
    using namespace std::string_view_literals;
    const auto magic = file.head().substr(0, 4);
    if (magic == "\177ELF")
        readElfObject(file, builder);
    else if (magic == "\xCF\xFA\xED\xFE" || magic == "\xCE\xFA\xED\xFE")
        readMachOObject(file, builder);
    else if (magic == "BC\xC0\xDE" || magic == "\xDE\xC0\x17\x0B")
        builder.object.isBitcode = true;
    else if (magic == "\0\0\xFF\xFF"sv
             || (magic.size() == 4 && machineOf(Format::Pe, ByteView(magic).u16(0)) != Machine::Unknown))
        readCoffObject(file, builder);
    else
        throw BadBinary{Defect::NotABinary, "it is not an ELF, Mach-O or COFF object"};
}

} // namespace

bool Object::hasInitializer() const
{
    return std::ranges::contains(initializers, false, &Initializer::onlyIostreams);
}

ObjectBuilder::ObjectBuilder(std::uint64_t fileSize, ObjectText* text)
    : m_text(text)
    , m_budget((fileSize * 8) + 4096)
{
}

// Names and sections may overlap, so a small file could otherwise ask for any amount of memory and time.
std::string_view ObjectBuilder::counted(std::string_view bytes)
{
    if (bytes.size() > m_budget)
        throw BadBinary{Defect::Malformed, "its tables are larger than the file allows"};
    m_budget -= bytes.size();
    return bytes;
}

void ObjectBuilder::addSection(std::string_view contents, bool isCode)
{
    object.codeSize += contents.size();
    if (m_text)
        (isCode ? m_text->code : m_text->constants).append(counted(contents)).push_back('\0');
}

void ObjectBuilder::addSymbol(const ObjectSymbol& symbol)
{
    if (symbol.name.empty())
        return;
    object.symbols.push_back(symbol);
    if (symbol.isDefined())
        addLocalSymbol(symbol.name);
}

void ObjectBuilder::addLocalSymbol(std::string_view name)
{
    if (m_text)
        m_text->symbols.append(name).push_back('\0');
}

void ObjectBuilder::addInitializer(std::string_view name, bool onlyIostreams)
{
    object.initializers.push_back({std::string(counted(name)), onlyIostreams});
}

void ObjectBuilder::finish()
{
    object.symbols.shrink_to_fit();
    object.names = poolNames(object.symbols);
}

void checked(llvm::Error error)
{
    if (error)
        throw BadBinary{Defect::Malformed, llvm::toString(std::move(error))};
}

Object readObject(const File& file, ObjectText* text)
{
    ObjectBuilder builder(file.size(), text);
    auto& object = builder.object;
    try {
        readAnyObject(FileParts(file), builder);
        if (!object.isBitcode)
            return std::move(object);
        object.problem = "it is LTO bitcode, not machine code";
    } catch (const BadBinary& bad) {
        object.problem = bad.detail;
    } catch (const OutOfBounds& error) {
        object.problem = error.detail;
    } catch (const std::bad_alloc&) {
        object.problem = "there is not enough memory to read it";
    }
    return {object.format, object.machine, object.isBitcode, object.problem};
}

} // namespace ldscope
