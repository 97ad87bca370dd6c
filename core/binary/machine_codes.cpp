#include "core/binary/machine_codes.h"

#include <map>

namespace ldscope {

Machine elfMachine(std::uint64_t code)
{
    using enum Machine;
    static const std::map<std::uint64_t, Machine> machines{
        {2, Sparc}, {3, X86},    {8, Mips},    {18, Sparc},  {20, PowerPc}, {21, PowerPc64}, {22, S390},
        {40, Arm},  {43, Sparc}, {62, X86_64}, {183, Arm64}, {243, RiscV},  {258, LoongArch}};
    const auto found = machines.find(code);
    return found == machines.end() ? Unknown : found->second;
}

Machine coffMachine(std::uint64_t code)
{
    switch (code) {
    case 0x14c:
        return Machine::X86;
    case 0x8664:
        return Machine::X86_64;
    case 0x1c0:
    case 0x1c4:
        return Machine::Arm;
    case 0xaa64:
    case 0xa641:
        return Machine::Arm64;
    default:
        return Machine::Unknown;
    }
}

} // namespace ldscope
