#include "core/binary/macho/excerpt.h"

#include <algorithm>

namespace ldscope::macho {
namespace {

void put(std::string& bytes, std::uint64_t offset, std::uint64_t value, std::uint64_t size = 4)
{
    ByteView(bytes).slice(offset, size); // throws if the command is too short for the field
    for (std::uint64_t i = 0; i < size; ++i)
        bytes[offset + i] = static_cast<char>(value >> (8 * i));
}

class Excerpt {
public:
    explicit Excerpt(const Layout& layout)
        : m_layout(layout)
        , m_word(layout.is64Bit() ? 8 : 4)
        , m_tablesAt(layout.header().size() + ByteView(layout.header()).u32(20))
        , m_bytes(m_tablesAt + m_word, '\0')
    {
    }

    std::string make() &&
    {
        std::vector<Command> kept;
        for (auto command : m_layout.commands())
            if (adapt(command))
                kept.push_back(std::move(command));
        auto start = m_layout.header();
        for (auto& command : kept) {
            if (isSegment(command) && command.bytes.compare(8, 10, "__LINKEDIT") == 0)
                setContent(command, {m_tablesAt, m_bytes.size() - m_tablesAt});
            start += command.bytes;
        }
        put(start, 16, kept.size());
        put(start, 20, start.size() - m_layout.header().size());
        m_bytes.replace(0, start.size(), start);
        return std::move(m_bytes);
    }

private:
    bool isSegment(const Command& command) const
    {
        return command.type == (m_layout.is64Bit() ? Command::Segment64 : Command::Segment32);
    }

    // Returns whether the command is kept.
    bool adapt(Command& command)
    {
        if (isSegment(command)) {
            // Bind opcodes refer to segments by number, so each stays, without its content and its sections.
            put(command.bytes, 32 + (4 * m_word), 0);
            setContent(command, {});
            return true;
        }
        switch (command.type) {
        case Command::DyldInfo:
        case Command::DyldInfoOnly:
            put(command.bytes, 8, 0, 8);  // rebases
            put(command.bytes, 24, 0, 8); // weak binds, which only ever replace an earlier binding
            for (const auto field : {16U, 32U, 40U})
                moveTable(command, field);
            return true;
        case Command::ExportTrie:
            moveTable(command, 8);
            return true;
        case Command::SymbolTable:
            moveExternalSymbols(command);
            return true;
        case Command::LoadDylib:
        case Command::LoadWeakDylib:
        case Command::LoadUpwardDylib:
        case Command::ReexportDylib:
        case Command::IdDylib:
        case Command::Rpath:
        case Command::Uuid:
        case Command::BuildVersion:
        case Command::MinimumMacOs:
        case Command::MinimumIos:
        case Command::MinimumTvOs:
        case Command::MinimumWatchOs:
            return true;
        default:
            return false;
        }
    }

    void setContent(Command& segment, FileRange range) const
    {
        put(segment.bytes, 24 + (2 * m_word), range.offset, m_word);
        put(segment.bytes, 24 + (3 * m_word), range.size, m_word);
    }

    std::uint64_t append(std::string_view table)
    {
        m_bytes.resize((m_bytes.size() + m_word - 1) / m_word * m_word);
        m_bytes += table;
        return table.empty() ? 0 : m_bytes.size() - table.size();
    }

    void moveTable(Command& command, std::uint64_t field)
    {
        put(command.bytes, field, append(m_layout.readTable(command.table(field))));
    }

    // Local symbols come first. They are most of a C++ library's, and linkers keep their names together too.
    void moveExternalSymbols(Command& command)
    {
        constexpr std::uint64_t longestLastName = 1 << 20;
        const auto entrySize = 8 + m_word;
        const auto [symbolsAt, total] = command.table(8);
        const auto allNames = command.table(16);
        const auto* groups = m_layout.find(Command::SymbolGroups);
        const auto first = std::min<std::uint64_t>(groups ? ByteView(groups->bytes).u32(16) : 0, total);
        auto symbols = m_layout.readTable({symbolsAt + (first * entrySize), (total - first) * entrySize});

        std::uint64_t lowest = allNames.size;
        std::uint64_t highest = 0;
        for (std::uint64_t at = 0; at < symbols.size(); at += entrySize) {
            const std::uint64_t name = ByteView(symbols).u32(at);
            if (name >= allNames.size)
                throw BadBinary{Defect::Malformed, "a name lies outside the string table"};
            lowest = std::min(lowest, name);
            highest = std::max(highest, name);
        }
        // To LIEF, a name at offset 0 is no name.
        for (std::uint64_t at = 0; at < symbols.size(); at += entrySize)
            put(symbols, at, ByteView(symbols).u32(at) - lowest + 1);
        const auto end = symbols.empty() ? lowest : std::min(highest + longestLastName, allNames.size);
        const auto names = '\0' + m_layout.readTable({allNames.offset + lowest, end - lowest}) + '\0';
        put(command.bytes, 8, append(symbols));
        put(command.bytes, 12, total - first);
        put(command.bytes, 16, append(names));
        put(command.bytes, 20, names.size());
    }

    const Layout& m_layout;
    std::uint64_t m_word;
    std::uint64_t m_tablesAt;
    std::string m_bytes;
};

} // namespace

std::string makeExcerpt(const Layout& layout)
{
    return Excerpt(layout).make();
}

} // namespace ldscope::macho
