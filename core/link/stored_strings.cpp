#include "core/base/byte_view.h"
#include "core/link/traces.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <utility>

// This is no disassembler. At every byte it looks for three forms of `mov`: a constant into a register, a constant
// into memory, and a register into memory. Only printable constants are followed, which keeps out nearly all of
// what merely looks like such an instruction.
namespace ldscope::linking {
namespace {

constexpr std::int64_t longestString = 128;
constexpr std::size_t mostPlaces = 1U << 16U;

// An instruction is [0x66] [REX] opcode [ModRM [SIB] [displacement]] [constant].
constexpr unsigned movConstantToRegister = 0xb8; // plus the register's number
constexpr unsigned movByteToMemory = 0xc6;
constexpr unsigned movConstantToMemory = 0xc7;
constexpr unsigned movRegisterToMemory = 0x89;
constexpr unsigned operandSizePrefix = 0x66; // the operand has 16 bits
constexpr unsigned rexW = 0x08;              // the operand has 64 bits

bool isText(std::string_view bytes)
{
    bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
    return !bytes.empty() && std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; });
}

class Emulator {
public:
    explicit Emulator(std::string_view code)
        : m_code(code)
    {
    }

    std::string run()
    {
        for (std::size_t at = 0; at < m_code.size() && m_found.size() < 4 * m_code.size();) {
            const auto opcode = static_cast<unsigned char>(m_code.data()[at++]);
            if ((opcode & ~7U) == movConstantToRegister)
                at = loadRegister(at);
            else if (opcode == movByteToMemory || opcode == movConstantToMemory || opcode == movRegisterToMemory)
                at = store(at);
        }
        emitAll();
        return std::move(m_found);
    }

private:
    struct Cell {
        char value;
        bool isNew; // written since the string around it was last emitted
    };

    unsigned byte(std::size_t at) const { return at < m_code.size() ? static_cast<unsigned char>(m_code[at]) : 0U; }
    std::string_view bytes(std::size_t at, std::size_t count) const
    {
        return m_code.substr(std::min(at, m_code.size()), count);
    }
    // `at` is always the position after the opcode.
    unsigned rex(std::size_t at) const { return (byte(at - 2) & 0xf0U) == 0x40 ? byte(at - 2) : 0U; }

    std::size_t loadRegister(std::size_t at)
    {
        const auto constant = bytes(at, (rex(at) & rexW) != 0 && isText(bytes(at, 8)) ? 8 : 4);
        if (!isText(constant))
            return at;
        // The byte before a plain `mov` may only look like a prefix, so REX.B is ignored: r8 counts as rax.
        m_registers.at(byte(at - 1) & 7U) = constant;
        return at + constant.size();
    }

    // ModRM's mode says how long the signed displacement is: nothing in mode 0, one byte in mode 1, four in mode 2.
    // Moves `at` past it.
    std::int64_t takeDisplacement(unsigned mode, std::size_t& at) const
    {
        if (mode == 0)
            return 0;
        if (mode == 1)
            return static_cast<std::int8_t>(byte(at++));
        at += 4;
        return at <= m_code.size() ? static_cast<std::int32_t>(ByteView(m_code).u32(at - 4)) : 0;
    }

    std::size_t store(std::size_t at)
    {
        const auto opcode = byte(at - 1);
        const auto mode = byte(at) >> 6U;
        const auto source = (byte(at) >> 3U) & 7U;
        auto base = byte(at) & 7U;
        auto next = at + 1;
        if (base == 4) // a SIB byte follows, and names the base register
            base = byte(next++) & 7U;
        // Mode 3 writes a register, and base 5 in mode 0 a global. A constant needs a zero in the source field.
        if (mode == 3 || (mode == 0 && base == 5) || (opcode != movRegisterToMemory && source != 0))
            return at;
        // The value of the base register is unknown, so each register gets a stretch of memory of its own.
        const auto place = (std::int64_t{base} << 34U) + takeDisplacement(mode, next);

        const bool isShort = byte(at - (rex(at) == 0 ? 2 : 3)) == operandSizePrefix;
        if (opcode == movRegisterToMemory) {
            const auto held = m_registers.at(source);
            if ((rex(at) & rexW) != 0 ? held.size() == 8 : held.size() == 4)
                write(place, held.substr(0, isShort ? 2 : 8));
            return at;
        }
        const std::size_t width = isShort ? 2 : 4;
        const auto constant = bytes(next, opcode == movByteToMemory ? 1 : width);
        const bool endsString =
            opcode == movByteToMemory && byte(next) == 0 && (holdsText(place) || holdsText(place - 1));
        const bool isLength = opcode == movConstantToMemory && (rex(at) & rexW) != 0 && byte(next + 1) == 0;
        if (isLength || (!endsString && !isText(constant)))
            return at;
        write(place, constant);
        return next + constant.size();
    }

    // A function builds one string after another in the same place, so each is emitted before it is overwritten.
    void write(std::int64_t place, std::string_view text)
    {
        if (m_memory.size() > mostPlaces)
            emitAll();
        for (std::size_t i = 0; i < text.size(); ++i) {
            const auto old = m_memory.find(place + static_cast<std::int64_t>(i));
            if (old != m_memory.end() && old->second.value != text[i])
                emitStringAt(old->first);
        }
        for (const char c : text)
            m_memory[place++] = {c, true};
    }

    bool holdsText(std::int64_t place) const
    {
        const auto found = m_memory.find(place);
        return found != m_memory.end() && found->second.value != 0;
    }

    void emitStringAt(std::int64_t inside)
    {
        auto place = inside;
        while (inside - place < longestString && holdsText(place - 1))
            --place;
        std::string text;
        bool isNew = false;
        for (; place - inside < longestString && holdsText(place); ++place) {
            auto& cell = m_memory[place];
            text += cell.value;
            isNew |= std::exchange(cell.isNew, false);
        }
        if (const auto end = m_memory.find(place); end != m_memory.end())
            isNew |= std::exchange(end->second.isNew, false);
        if (isNew && text.size() > 1)
            m_found.append(text).push_back('\0');
    }

    void emitAll()
    {
        for (const auto& [place, cell] : m_memory)
            if (cell.isNew)
                emitStringAt(place);
        m_memory.clear();
    }

    std::string_view m_code;
    std::array<std::string_view, 8> m_registers;
    std::map<std::int64_t, Cell> m_memory; // by base register and displacement
    std::string m_found;
};

} // namespace

std::string storedStrings(std::string_view code)
{
    return Emulator(code).run();
}

} // namespace ldscope::linking
