#include "core/binary/macho/load_commands.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace ldscope::macho {

namespace MachO = llvm::MachO;

namespace {

class Excerpt {
public:
    explicit Excerpt(const LoadCommands& commands)
        : m_commands(commands)
        , m_word(commands.is64Bit() ? 8 : 4)
        , m_tablesAt(commands.header().size()
                     + ByteView(commands.header()).u32(offsetof(MachO::mach_header, sizeofcmds)))
        , m_bytes(m_tablesAt + m_word, '\0')
    {
    }

    std::string make() &&
    {
        std::vector<Command> kept;
        for (auto command : m_commands.all())
            if (adapt(command))
                kept.push_back(std::move(command));
        auto start = m_commands.header();
        for (auto& command : kept) {
            if (isSegment(command)
                && command.bytes.compare(offsetof(MachO::segment_command, segname), 10, "__LINKEDIT") == 0)
                setContent(command, {m_tablesAt, m_bytes.size() - m_tablesAt});
            start += command.bytes;
        }
        setField(start, offsetof(MachO::mach_header, ncmds), kept.size());
        setField(start, offsetof(MachO::mach_header, sizeofcmds), start.size() - m_commands.header().size());
        m_bytes.replace(0, start.size(), start);
        return std::move(m_bytes);
    }

private:
    bool isSegment(const Command& command) const
    {
        return command.type == (m_commands.is64Bit() ? MachO::LC_SEGMENT_64 : MachO::LC_SEGMENT);
    }

    // Returns whether the command is kept.
    bool adapt(Command& command)
    {
        if (isSegment(command)) {
            // Bind opcodes refer to segments by number, so each stays, without its content and its sections.
            setField(command.bytes, 32 + (4 * m_word), 0); // nsects
            setContent(command, {});
            return true;
        }
        switch (command.type) {
        case MachO::LC_DYLD_INFO:
        case MachO::LC_DYLD_INFO_ONLY:
            // Rebases name no symbol, and weak binds only ever replace an earlier binding.
            setField(command.bytes, offsetof(MachO::dyld_info_command, rebase_off), 0, 8);
            setField(command.bytes, offsetof(MachO::dyld_info_command, weak_bind_off), 0, 8);
            moveTable(command, offsetof(MachO::dyld_info_command, bind_off));
            moveTable(command, offsetof(MachO::dyld_info_command, lazy_bind_off));
            moveTable(command, offsetof(MachO::dyld_info_command, export_off));
            return true;
        case MachO::LC_DYLD_EXPORTS_TRIE:
            moveTable(command, offsetof(MachO::linkedit_data_command, dataoff));
            return true;
        case MachO::LC_SYMTAB:
            moveExternalSymbols(command);
            return true;
        case MachO::LC_UUID:
        case MachO::LC_BUILD_VERSION:
        case MachO::LC_VERSION_MIN_MACOSX:
        case MachO::LC_VERSION_MIN_IPHONEOS:
        case MachO::LC_VERSION_MIN_TVOS:
        case MachO::LC_VERSION_MIN_WATCHOS:
            return true;
        default:
            return holdsName(command.type);
        }
    }

    void setContent(Command& segment, FileRange range) const
    {
        setField(segment.bytes, 24 + (2 * m_word), range.offset, m_word); // fileoff
        setField(segment.bytes, 24 + (3 * m_word), range.size, m_word);   // filesize
    }

    std::uint64_t append(std::string_view table)
    {
        m_bytes.resize(llvm::alignTo(m_bytes.size(), m_word));
        m_bytes += table;
        return table.empty() ? 0 : m_bytes.size() - table.size();
    }

    void moveTable(Command& command, std::uint64_t field)
    {
        setField(command.bytes, field, append(m_commands.readTable(command.table(field))));
    }

    // Local symbols are most of a C++ library's, and are left out. They come first in LC_SYMTAB, and linkers keep their
    // names together too, so one range of the string table serves all the others.
    void moveExternalSymbols(Command& command)
    {
        constexpr std::uint64_t longestLastName = 1 << 20;
        const auto entrySize = m_commands.is64Bit() ? sizeof(MachO::nlist_64) : sizeof(MachO::nlist);
        const auto [symbolsAt, total] = command.table(offsetof(MachO::symtab_command, symoff));
        const auto allNames = command.table(offsetof(MachO::symtab_command, stroff));
        const auto* dysymtab = m_commands.find(MachO::LC_DYSYMTAB);
        const auto first = std::min<std::uint64_t>(
            dysymtab ? ByteView(dysymtab->bytes).u32(offsetof(MachO::dysymtab_command, iextdefsym)) : 0, total);
        auto symbols = m_commands.readTable({symbolsAt + (first * entrySize), (total - first) * entrySize});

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
            setField(symbols, at, ByteView(symbols).u32(at) - lowest + 1);
        const auto end = symbols.empty() ? lowest : std::min(highest + longestLastName, allNames.size);
        const auto names = '\0' + m_commands.readTable({allNames.offset + lowest, end - lowest}) + '\0';
        setField(command.bytes, offsetof(MachO::symtab_command, symoff), append(symbols));
        setField(command.bytes, offsetof(MachO::symtab_command, nsyms), total - first);
        setField(command.bytes, offsetof(MachO::symtab_command, stroff), append(names));
        setField(command.bytes, offsetof(MachO::symtab_command, strsize), names.size());
    }

    const LoadCommands& m_commands;
    std::uint64_t m_word;
    std::uint64_t m_tablesAt;
    std::string m_bytes;
};

} // namespace

std::string makeExcerpt(const LoadCommands& commands)
{
    return Excerpt(commands).make();
}

} // namespace ldscope::macho
