#include "core/environment/platform_detection.h"

#include "core/base/paths.h"
#include "core/binary/macho/read_macho.h"
#include "core/binary/read_binary.h"
#include "core/binary/runtime_release.h"
#include "core/environment/file_names.h"
#include "core/environment/platform_names.h"
#include "core/source/open_following.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ldscope {
namespace {

BinaryPtr readThroughLinks(const Source& source, const std::string& path)
{
    return readBinary(source, source.realPath(path).value_or(path));
}

// For the interpreter and the C library, which every analysis of a target asks about.
BinaryPtr readOnce(const Environment& environment, const std::string& path)
{
    const auto file = openFollowing(*environment.source, path);
    if (!file)
        return unreadableBinary(path, file.error());
    return environment.readings->kept<Binary>(**file, std::to_underlying(Machine::Unknown),
                                              [&] { return readBinary(**file); });
}

std::optional<Platform> platformOf(const Binary& binary)
{
    Platform platform{.machine = binary.machine, .is64Bit = binary.is64Bit, .bigEndian = binary.bigEndian};
    if (binary.machine == Machine::Unknown)
        return std::nullopt;
    constexpr std::array systems{Os::Linux, Os::MacOs, Os::Windows};
    const auto os = std::ranges::find(systems, binary.format, [](Os each) { return traitsOf(each).format; });
    if (os == systems.end())
        return std::nullopt;
    platform.os = *os;
    if (platform.os == Os::Linux)
        platform.libc = needsMusl(binary) ? Libc::Musl : Libc::Glibc;
    return platform;
}

// A universal Python runs as either CPU. The packages that are built for only one show which; without any, it
// is Apple silicon.
void chooseMacCpu(const Environment& environment, const std::vector<Machine>& offered, Platform& platform)
{
    if (offered.size() < 2)
        return;
    const auto& source = *environment.source;
    std::map<Machine, int> votes;
    for (const auto& path : environment.files) {
        const auto file = openFollowing(source, path);
        for (const auto machine : file ? machOMachines(**file) : std::vector<Machine>())
            ++votes[machine];
    }
    int most = -1;
    for (const auto machine : {Machine::Arm64, Machine::X86_64}) {
        if (std::ranges::contains(offered, machine) && votes[machine] > most) {
            most = votes[machine];
            platform = {.os = Os::MacOs, .machine = machine};
        }
    }
}

// The CPUs that a Mac could run the target as: those of its interpreter or its one file, else any.
std::vector<Machine> macCpusOf(const Environment& environment, const BinaryPtr& program)
{
    if (program && program->format == Format::MachO)
        return program->machO.slices;
    if (!environment.focus.empty())
        return readThroughLinks(*environment.source, environment.focus)->machO.slices;
    return {Machine::Arm64, Machine::X86_64};
}

// The platform of most files in a sample. Programs count only where there is no library, because pip ships launchers
// for Windows on every system. A file has two votes, so that the one vote below can only break a tie.
Platform mostCommonPlatform(const Environment& environment)
{
    Strings voters;
    std::ranges::copy_if(environment.files, std::back_inserter(voters),
                         [](const std::string& path) { return isLibraryName(fileName(path)); });
    if (!environment.focus.empty())
        voters = {environment.focus};
    else if (voters.empty())
        voters = environment.files;
    constexpr std::size_t sample = 15;
    std::vector<std::pair<int, Platform>> votes;
    for (std::size_t i = 0; i < voters.size(); i += votes.empty() ? 1 : (voters.size() / sample) + 1) {
        const auto platform = platformOf(*readThroughLinks(*environment.source, voters[i]));
        if (!platform)
            continue;
        const auto same =
            std::ranges::find_if(votes, [&](const auto& vote) { return describe(vote.second) == describe(*platform); });
        (same == votes.end() ? votes.emplace_back(0, *platform) : *same).first += 2;
    }
    // In a tie, the platform whose system libraries are installed wins.
    for (auto& [count, platform] : votes)
        if (platform.os == Os::Linux && environment.source->isDirectory("/usr/lib/" + linuxTriplet(platform)))
            ++count;
    if (votes.empty())
        return {.machine = Machine::X86_64, .libc = Libc::Glibc};
    return std::ranges::max(votes, {}, [](const auto& vote) { return vote.first; }).second;
}

// Nix, Guix, Gentoo's prefixes and at times Homebrew bring a glibc that knows nothing of the system's folders.
std::string ownGlibcFolderOf(const Source& source, const Binary& program)
{
    const auto loader = source.realPath(program.elf.interpreter).value_or("");
    const std::string folder(parentPath(loader));
    const bool isSystems = folder.starts_with("/lib") || folder.starts_with("/usr/lib");
    return program.elf.interpreter.empty() || loader.empty() || isSystems || !source.isFile(folder + "/libc.so.6")
        ? ""
        : folder;
}

void findLinuxSystem(const Environment& environment, Platform& platform)
{
    const auto& source = *environment.source;
    if (platform.libc == Libc::Musl) {
        platform.hasSystem = source.isFile(fmt::format("/lib/ld-musl-{}.so.1", unameMachine(platform)));
        return;
    }
    platform.hasSystem = false;
    for (const auto& folder : systemLibraryFolders(source, platform)) {
        const auto path = source.realPath(folder + "/libc.so.6");
        const auto libc = path ? readOnce(environment, *path) : nullptr;
        if (libc && libc->machine == platform.machine && libc->is64Bit == platform.is64Bit) {
            platform.hasSystem = true;
            platform.version = glibcOf(*libc, *path);
            return;
        }
    }
}

std::string listedMacOsVersion(const Source& source)
{
    const auto list = source.readText("/System/Library/CoreServices/SystemVersion.plist").value_or("");
    const auto start = list.find("<string>", list.find("<key>ProductVersion</key>"));
    return start == std::string::npos ? "" : list.substr(start + 8, list.find('<', start + 8) - start - 8);
}

// To a program from an older SDK, every macOS from 11 on calls itself 10.16, which leaves the version unknown.
std::string macOsVersion(const Source& source, const std::string& given)
{
    for (const auto& version : {given, listedMacOsVersion(source)})
        if (!version.empty() && version != "10.16" && !version.starts_with("10.16."))
            return version;
    return {};
}

} // namespace

bool needsMusl(const Binary& binary)
{
    const auto isMusl = [](const Dependency& needed) {
        return needed.name.starts_with("libc.musl-") || needed.name == "libc.so";
    };
    return binary.format == Format::Elf
        && (binary.elf.interpreter.contains("ld-musl") || std::ranges::any_of(binary.dependencies, isMusl));
}

bool needsGlibc(const Binary& binary)
{
    return std::ranges::contains(binary.dependencies, "libc.so.6", &Dependency::name);
}

std::string whyUnsupported(const Environment& environment)
{
    const auto& source = *environment.source;
    const bool hasOwnPrefix = environment.kind == TargetKind::Venv || environment.kind == TargetKind::Conda;
    const auto program = environment.interpreter && !environment.interpreter->path.empty()
        ? source.realPath(environment.interpreter->path).value_or("")
        : hasOwnPrefix ? source.realPath(joinPath(environment.root, "bin/python")).value_or("")
                       : "";
    // A venv may hold a copy of its Python under the usual name.
    const auto folders =
        hasOwnPrefix ? std::span(source.entries(joinPath(environment.root, "lib"))) : std::span<const Entry>();
    for (const std::string_view name : {"PyPy", "GraalPy"}) {
        const auto isOfIt = [&](std::string_view file) { return file.starts_with(lowercase(name)); };
        const auto isItsLibrary = [&](const Entry& entry) { return entry.name.starts_with(lowercase(name) + "3."); };
        if (isOfIt(fileName(program)) || std::ranges::any_of(folders, isItsLibrary))
            return fmt::format("its Python is {}, and only CPython's way of importing is modelled", name);
    }
    if (program.empty() || environment.platform.os != Os::Linux)
        return {};
    const auto loader = source.realPath(readOnce(environment, program)->elf.interpreter).value_or("");
    return fileName(loader).starts_with("nix-ld")
        ? "its Python starts through nix-ld, which chooses a loader and its folders only when it runs"
        : "";
}

Platform detectPlatform(const Target& target, const Environment& environment)
{
    const auto& source = *environment.source;
    auto platform = target.platform;
    BinaryPtr program;
    if (!platform && environment.interpreter && !environment.interpreter->path.empty()) {
        program = readOnce(environment, environment.interpreter->path);
        platform = platformOf(*program);
    }
    if (!platform)
        platform = mostCommonPlatform(environment);
    if (platform->os == Os::MacOs && !target.platform)
        chooseMacCpu(environment, macCpusOf(environment, program), *platform);
    if (program && platform->libc == Libc::Glibc)
        platform->ownGlibcFolder = ownGlibcFolderOf(source, *program);
    if (platform->hasLinuxSystem())
        findLinuxSystem(environment, *platform);
    else if (!target.platform)
        platform->hasSystem = false;
    if (platform->os == Os::MacOs)
        platform->version = macOsVersion(source, platform->version);
    return *platform;
}

} // namespace ldscope
