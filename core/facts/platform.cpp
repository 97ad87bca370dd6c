#include "core/facts/platform.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace ldscope {

const PlatformTraits& traitsOf(Os os)
{
    static const std::array<PlatformTraits, 3> traits{{
        {.name = "Linux",
         .format = Format::Elf,
         .extensionSuffix = ".so",
         .librarySuffix = ".so",
         .searchVariable = "LD_LIBRARY_PATH",
         .loaderVariables = {"LD_LIBRARY_PATH", "LD_PRELOAD", "GLIBC_TUNABLES"}},
        {.name = "macOS",
         .format = Format::MachO,
         .symbolPrefix = "_",
         .extensionSuffix = ".so",
         .librarySuffix = ".dylib",
         .opensGlobally = true,
         .searchVariable = "DYLD_FALLBACK_LIBRARY_PATH",
         .loaderVariables = {"DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FRAMEWORK_PATH"}},
        {.name = "Windows",
         .format = Format::Pe,
         .extensionSuffix = ".pyd",
         .librarySuffix = ".dll",
         .namesIgnoreCase = true,
         .listSeparator = ';',
         .loaderVariables = {"PATH"}},
    }};
    return traits.at(std::to_underlying(os));
}

bool PlatformTraits::sameName(std::string_view left, std::string_view right) const
{
    return namesIgnoreCase ? equalIgnoringCase(left, right) : left == right;
}

std::string_view PlatformTraits::withoutPrefix(std::string_view symbol) const
{
    return symbol.starts_with(symbolPrefix) ? symbol.substr(symbolPrefix.size()) : symbol;
}

std::string_view nameOf(Format format)
{
    static constexpr std::array names{"unknown", "ELF", "Mach-O", "PE", "archive", "linker script"};
    return names.at(std::to_underlying(format));
}

std::string_view nameOf(Machine machine)
{
    static constexpr std::array names{"unknown", "x86",  "x86_64", "arm",  "arm64",     "ppc",
                                      "ppc64",   "s390", "riscv",  "mips", "loongarch", "sparc"};
    return names.at(std::to_underlying(machine));
}

std::string_view nameOf(Os os)
{
    return traitsOf(os).name;
}

std::string describe(const Platform& platform)
{
    const auto version = platform.version.empty() ? "" : " " + platform.version;
    if (platform.os != Os::Linux)
        return fmt::format("{}{} {}", nameOf(platform.os), version, nameOf(platform.machine));
    const auto cpu = platform.machine == Machine::S390 && platform.is64Bit ? "s390x" : nameOf(platform.machine);
    return fmt::format("Linux {}, {}{}", cpu, platform.libc == Libc::Musl ? "musl" : "glibc", version);
}

} // namespace ldscope
