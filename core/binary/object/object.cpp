#include "core/binary/machine_codes.h"
#include "core/binary/object/object_reader.h"

#include <algorithm>

namespace ldscope {

bool Object::hasInitializer() const
{
    return std::ranges::contains(initializers, false, &Initializer::onlyIostreams);
}

void Object::ownNames()
{
    std::size_t total = 0;
    for (const auto& symbol : symbols)
        total += symbol.name.size();
    auto pool = std::make_shared<std::string>();
    pool->reserve(total);
    for (auto& symbol : symbols) {
        const auto start = pool->size();
        pool->append(symbol.name);
        symbol.name = std::string_view(*pool).substr(start);
    }
    symbols.shrink_to_fit();
    names = std::move(pool);
}

ObjectReader::ObjectReader(const File& file, ObjectText* text)
    : m_file(file)
    , m_text(text)
    , m_budget((std::min<std::uint64_t>(file.size(), 1U << 30U) * 4) + 4096)
{
}

// Tables and names may overlap, so a small file could otherwise ask for any amount of memory.
bool ObjectReader::spend(std::uint64_t bytes)
{
    if (bytes > m_budget)
        refuse("its tables are larger than the file allows");
    else
        m_budget -= bytes;
    return object.problem.empty();
}

Fields ObjectReader::read(std::uint64_t offset, std::uint64_t length)
{
    if (length == 0 || !spend(length))
        return {};
    auto bytes = m_file.read(offset, length);
    if (!bytes) {
        refuse(bytes.error().message);
        return {};
    }
    return {m_buffers.emplace_back(*std::move(bytes)), bigEndian};
}

void ObjectReader::refuse(std::string problem)
{
    if (object.problem.empty())
        object.problem = std::move(problem);
}

void ObjectReader::addSection(std::uint64_t offset, std::uint64_t size, bool isCode)
{
    if (size > m_file.size() || offset > m_file.size() - size)
        refuse("a section reaches past the end of the file");
    object.codeSize += size;
    if (m_text)
        (isCode ? m_text->code : m_text->constants).append(read(offset, size).bytes).push_back('\0');
}

void ObjectReader::addSymbol(const ObjectSymbol& symbol)
{
    if (symbol.name.empty() || !spend(symbol.name.size()))
        return;
    object.symbols.push_back(symbol);
    if (symbol.isDefined())
        addLocalSymbol(symbol.name);
}

void ObjectReader::addLocalSymbol(std::string_view name)
{
    if (m_text && spend(name.size()))
        m_text->symbols.append(name).push_back('\0');
}

void ObjectReader::addInitializer(std::string_view name, bool onlyIostreams)
{
    if (spend(name.size()))
        object.initializers.push_back({std::string(name), onlyIostreams});
}

Object ObjectReader::finish()
{
    if (object.isBitcode)
        refuse("it is LTO bitcode, not machine code");
    if (!object.problem.empty())
        return {object.format, object.machine, object.isBitcode, object.problem};
    object.ownNames();
    return std::move(object);
}

Object readObject(const File& file, ObjectText* text)
{
    using namespace std::string_view_literals;
    ObjectReader reader(file, text);
    const auto start = reader.read(0, std::min<std::uint64_t>(file.size(), 4));
    const auto magic = start.bytes;
    if (magic == "\177ELF")
        readElfObject(reader);
    else if (magic == "\xCF\xFA\xED\xFE" || magic == "\xCE\xFA\xED\xFE")
        readMachOObject(reader);
    else if (magic == "BC\xC0\xDE" || magic == "\xDE\xC0\x17\x0B")
        reader.object.isBitcode = true;
    else if (magic == "\0\0\xFF\xFF"sv || coffMachine(start.number(0, 2)) != Machine::Unknown)
        readCoffObject(reader);
    else
        reader.refuse("it is not an ELF, Mach-O or COFF object");
    return reader.finish();
}

} // namespace ldscope
