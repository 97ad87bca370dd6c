#pragma once

#include "core/binary/macho/slice.h"

namespace ldscope::macho {

struct Command {
    enum Type : std::uint32_t {
        Segment32 = 0x1,
        SymbolTable = 0x2,
        SymbolGroups = 0xb, // LC_DYSYMTAB
        LoadDylib = 0xc,
        IdDylib = 0xd,
        Segment64 = 0x19,
        Uuid = 0x1b,
        CodeSignature = 0x1d,
        DyldInfo = 0x22,
        MinimumMacOs = 0x24,
        MinimumIos = 0x25,
        MinimumTvOs = 0x2f,
        MinimumWatchOs = 0x30,
        BuildVersion = 0x32,
        LoadWeakDylib = 0x80000018,
        Rpath = 0x8000001c,
        ReexportDylib = 0x8000001f,
        DyldInfoOnly = 0x80000022,
        LoadUpwardDylib = 0x80000023,
        ExportTrie = 0x80000033,
        ChainedFixups = 0x80000034,
    };
    std::uint32_t type = 0;
    std::string bytes;

    // The table whose offset and size are the two numbers at `field`.
    FileRange table(std::uint64_t field = 8) const;
};

// A slice's header and load commands, checked as dyld checks them before it maps anything.
class Layout {
public:
    // Fills in what the header tells. Throws if the commands or the segments are damaged.
    Layout(const Slice& slice, Binary& binary);

    const Slice& slice() const { return m_slice; }
    bool is64Bit() const { return m_is64Bit; }
    const std::string& header() const { return m_header; }
    // Empty for what no Mac of today loads: objects, debug files and big-endian files.
    const std::vector<Command>& commands() const { return m_commands; }
    const Command* find(Command::Type type) const;
    std::string readTable(FileRange range) const; // within a limit on its size

    std::uint64_t imageBase() const { return m_imageBase; }
    bool isCode(std::uint64_t address) const;
    const std::vector<FileRange>& constantData() const { return m_constantData; } // in the whole file

private:
    void readCommands();
    void readSegment(const Command& command);

    const Slice& m_slice;
    bool m_is64Bit = true;
    std::string m_header;
    std::vector<Command> m_commands;
    std::uint64_t m_imageBase = 0;
    std::vector<FileRange> m_code; // by address
    std::vector<FileRange> m_constantData;
};

bool isThin(std::string_view head);

} // namespace ldscope::macho
