#include "core/environment/wheels/wheel_tags.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace ldscope {
namespace {

struct Cpu {
    std::string_view name;
    Machine machine;
    bool is64Bit;
    bool bigEndian;
};

constexpr std::array<Cpu, 16> cpus{{
    {"x86_64", Machine::X86_64, true, false},
    {"amd64", Machine::X86_64, true, false},
    {"i686", Machine::X86, false, false},
    {"i386", Machine::X86, false, false},
    {"aarch64", Machine::Arm64, true, false},
    {"arm64", Machine::Arm64, true, false},
    {"armv6l", Machine::Arm, false, false},
    {"armv7l", Machine::Arm, false, false},
    {"armv8l", Machine::Arm, false, false},
    {"ppc", Machine::PowerPc, false, true},
    {"ppc64", Machine::PowerPc64, true, true},
    {"ppc64le", Machine::PowerPc64, true, false},
    {"s390x", Machine::S390, true, true},
    {"riscv64", Machine::RiscV, true, false},
    {"loongarch64", Machine::LoongArch, true, false},
    {"mips64", Machine::Mips, true, false},
}};

std::vector<std::string_view> cpusOfMacTag(std::string_view name)
{
    if (name == "universal2")
        return {"arm64", "x86_64"};
    // The older multi-CPU tags also name i386 and PowerPC, which no macOS with a current Python runs.
    if (name == "intel" || name == "universal" || name == "fat64" || name == "fat3")
        return {"x86_64"};
    return {name};
}

std::optional<PlatformTag> makeTag(Os os, Libc libc, std::string version, const std::vector<std::string_view>& names)
{
    PlatformTag tag{.platform = {.os = os, .libc = libc, .version = std::move(version), .hasSystem = false}};
    for (const auto name : names) {
        const auto cpu = std::ranges::find(cpus, name, &Cpu::name);
        if (cpu == cpus.end())
            return std::nullopt;
        tag.machines.push_back(cpu->machine);
        tag.platform.is64Bit = cpu->is64Bit;
        tag.platform.bigEndian = cpu->bigEndian;
    }
    tag.platform.machine = tag.machines.front();
    return tag;
}

void addTags(WheelTags& tags, std::string_view python, std::string_view abi, std::string_view platform)
{
    for (const auto& [text, into] : {std::pair{python, &tags.python}, {abi, &tags.abi}, {platform, &tags.platform}})
        for (const auto tag : split(text, '.'))
            addUnique(*into, lowercase(tag));
}

} // namespace

std::optional<WheelName> parseWheelName(std::string_view name)
{
    if (!lowercase(name).ends_with(".whl"))
        return std::nullopt;
    const auto parts = split(name.substr(0, name.size() - 4), '-');
    const auto count = parts.size();
    if ((count != 5 && count != 6) || std::ranges::any_of(parts, &std::string_view::empty))
        return std::nullopt;
    WheelName wheel{std::string(parts[0]), std::string(parts[1]), {}};
    addTags(wheel.tags, parts[count - 3], parts[count - 2], parts[count - 1]);
    return wheel;
}

WheelTags parseWheelTags(const Strings& lines)
{
    WheelTags tags;
    for (const auto& line : lines)
        if (const auto parts = split(trim(line), '-'); parts.size() == 3)
            addTags(tags, parts[0], parts[1], parts[2]);
    return tags;
}

std::optional<PlatformTag> parsePlatformTag(std::string_view tag)
{
    static const RE2 versioned(R"((manylinux|musllinux|macosx)_(\d{1,3})_(\d{1,3})_(\w+))");
    static const RE2 plain(R"((manylinux1|manylinux2010|manylinux2014|linux|win)_(\w+))");
    const auto text = tag == "win32" ? "win_i386" : lowercase(tag);
    std::string family;
    std::string major;
    std::string minor;
    std::string cpu;
    if (RE2::FullMatch(text, versioned, &family, &major, &minor, &cpu)) {
        auto version = fmt::format("{}.{}", major, minor);
        if (family == "macosx")
            return makeTag(Os::MacOs, Libc::None, std::move(version), cpusOfMacTag(cpu));
        return makeTag(Os::Linux, family == "manylinux" ? Libc::Glibc : Libc::Musl, std::move(version), {cpu});
    }
    if (!RE2::FullMatch(text, plain, &family, &cpu))
        return std::nullopt;
    if (family == "win")
        return makeTag(Os::Windows, Libc::None, {}, {cpu});
    static const StringMap<std::string> glibc{
        {"manylinux1", "2.5"}, {"manylinux2010", "2.12"}, {"manylinux2014", "2.17"}, {"linux", ""}};
    auto parsed = makeTag(Os::Linux, Libc::Glibc, glibc.at(family), {cpu});
    if (parsed)
        parsed->anyLibc = family == "linux";
    return parsed;
}

bool PlatformTag::allows(const Platform& target) const
{
    if (target.os != platform.os)
        return false;
    if (target.machine != Machine::Unknown
        && (!std::ranges::contains(machines, target.machine) || target.bigEndian != platform.bigEndian))
        return false;
    if (!anyLibc && target.libc != Libc::None && target.libc != platform.libc)
        return false;
    return target.version.empty() || platform.version.empty() || compareVersions(platform.version, target.version) <= 0;
}

bool fitsPlatform(const WheelTags& tags, const Platform& target)
{
    return std::ranges::any_of(tags.platform, [&](const std::string& tag) {
        const auto parsed = parsePlatformTag(tag);
        return tag == "any" || (parsed && parsed->allows(target));
    });
}

bool fitsPython(const WheelTags& tags, int minor, bool freeThreaded)
{
    const auto own = fmt::format("cp3{}", minor);
    const auto olderOrSame = [&](std::string_view tag, std::string_view prefix) {
        const auto number = tag.starts_with(prefix) ? parseNumber(tag.substr(prefix.size())) : std::nullopt;
        return number && std::cmp_less_equal(*number, minor);
    };
    const auto hasAbi = [&](std::string_view abi) { return std::ranges::contains(tags.abi, abi); };
    return std::ranges::any_of(tags.python, [&](const std::string& python) {
        if (hasAbi("none") && (python == "py3" || python == own || olderOrSame(python, "py3")))
            return true;
        if (hasAbi(freeThreaded ? "abi3t" : "abi3") && olderOrSame(python, "cp3"))
            return true;
        return python == own && (freeThreaded ? hasAbi(own + "t") : hasAbi(own) || hasAbi(own + "m"));
    });
}

} // namespace ldscope
