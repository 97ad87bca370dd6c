#pragma once

#include "core/binary/macho/slice.h"

namespace ldscope::macho {

struct Command {
    std::uint32_t type = 0; // LC_*
    std::string bytes;

    // The table whose offset and size are the two numbers at `field`. The default suits a linkedit_data_command.
    FileRange table(std::uint64_t field = 8) const;
};

// A slice's header and load commands, checked as dyld checks them before it maps anything.
class LoadCommands {
public:
    // Fills in what the header tells. Throws if the commands or the segments are damaged.
    LoadCommands(const Slice& slice, Binary& binary);

    const Slice& slice() const { return m_slice; }
    bool is64Bit() const { return m_is64Bit; }
    const std::string& header() const { return m_header; }
    // Empty for what no Mac of today loads: objects, debug files and big-endian files.
    const std::vector<Command>& all() const { return m_commands; }
    const Command* find(std::uint32_t type) const;
    std::string readTable(FileRange range) const; // within a limit on its size

    const std::vector<FileRange>& code() const { return m_code; }                 // by address
    const std::vector<FileRange>& constantData() const { return m_constantData; } // in the whole file

private:
    void readCommands();
    template <class Segment, class Section> void readSegment(const Command& command);

    const Slice& m_slice;
    bool m_is64Bit = true;
    std::string m_header;
    std::vector<Command> m_commands;
    std::vector<FileRange> m_code;
    std::vector<FileRange> m_constantData;
};

bool isThin(std::string_view head);

} // namespace ldscope::macho
