#include "core/binary/machine_codes.h"

#include <llvm/BinaryFormat/COFF.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/BinaryFormat/MachO.h>

#include <algorithm>

namespace ldscope {
namespace {

Machine machineWithCode(std::uint64_t code, std::initializer_list<std::pair<std::uint64_t, Machine>> machines)
{
    const auto* found = std::ranges::find(machines, code, &std::pair<std::uint64_t, Machine>::first);
    return found == machines.end() ? Machine::Unknown : found->second;
}

} // namespace

Machine elfMachine(std::uint64_t code)
{
    using namespace llvm::ELF;
    using enum Machine;
    return machineWithCode(code,
                           {{EM_X86_64, X86_64},
                            {EM_386, X86},
                            {EM_AARCH64, Arm64},
                            {EM_ARM, Arm},
                            {EM_PPC, PowerPc},
                            {EM_PPC64, PowerPc64},
                            {EM_S390, S390},
                            {EM_RISCV, RiscV},
                            {EM_LOONGARCH, LoongArch},
                            {EM_MIPS, Mips},
                            {EM_SPARC, Sparc},
                            {EM_SPARC32PLUS, Sparc},
                            {EM_SPARCV9, Sparc}});
}

Machine machOMachine(std::uint64_t code)
{
    using namespace llvm::MachO;
    using enum Machine;
    return machineWithCode(code,
                           {{CPU_TYPE_X86_64, X86_64},
                            {CPU_TYPE_X86, X86},
                            {CPU_TYPE_ARM64, Arm64},
                            {CPU_TYPE_ARM, Arm},
                            {CPU_TYPE_POWERPC, PowerPc},
                            {CPU_TYPE_POWERPC64, PowerPc64}});
}

Machine coffMachine(std::uint64_t code)
{
    using namespace llvm::COFF;
    using enum Machine;
    return machineWithCode(code,
                           {{IMAGE_FILE_MACHINE_AMD64, X86_64},
                            {IMAGE_FILE_MACHINE_I386, X86},
                            {IMAGE_FILE_MACHINE_ARM64, Arm64},
                            {IMAGE_FILE_MACHINE_ARM64EC, Arm64},
                            {IMAGE_FILE_MACHINE_ARM, Arm},
                            {IMAGE_FILE_MACHINE_ARMNT, Arm}});
}

} // namespace ldscope
