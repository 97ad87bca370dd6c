#include "core/diagnosis/cuda_releases.h"
#include "core/explain/reading.h"
#include "core/loader/elf/system_libraries.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ldscope {
namespace {

using enum Confidence;
using enum FindingKind;

constexpr std::string_view visualCxxRuntime = "the Visual C++ Redistributable from Microsoft";

void addWhereToGet(Reading& reading, const Clue& clue, const std::string& name)
{
    static const RE2 ofVisualCxx(R"((?i)(?:vcruntime|msvcp|concrt|vcomp)\d+(?:_\w+)?\.dll)");
    static const RE2 ofTorch(R"(lib(?:torch|c10)\w*\.(?:so|dylib))");
    if (const auto* system = findSystemLibrary(name)) {
        reading.confidence = Certain;
        reading.fix = fmt::format("Install the system's package: {} on Debian and Ubuntu, {} on Fedora and RHEL.",
                                  system->debianPackage, system->fedoraPackage);
        reading.commands = {fmt::format("sudo apt-get install {}", system->debianPackage)};
    } else if (isNvidiaDriver(name)) {
        reading.fix = fmt::format("It is part of NVIDIA's driver. Install that, or give the container the GPU. On a "
                                  "machine with no GPU, install the CPU build of {}.",
                                  clue.package());
    } else if (isCudaLibrary(name)) {
        const auto major = cudaMajorOf(name);
        const auto cuda = major.empty() ? "the CUDA release that has it" : "CUDA " + major;
        if (const auto& own = clue.context.torchCuda.value; !major.empty() && !own.empty() && majorOf(own) != major)
            reading.evidence.push_back(own == "None" ? "The text shows a CPU build of torch."
                                                     : fmt::format("The text shows a torch for CUDA {}.", own));
        reading.fix =
            fmt::format("Install the libraries of {} into the environment, or a build of {} for the CUDA that "
                        "you have. Do not link another release under this name.",
                        cuda, clue.package());
    } else if (RE2::FullMatch(name, ofVisualCxx)) {
        reading.fix = fmt::format("Install {}.", visualCxxRuntime);
    } else if (RE2::FullMatch(name, ofTorch)) {
        const bool gpu = name.contains("cuda") || name.contains("hip");
        reading.kind = gpu ? AcceleratorMismatch : LibraryNotOnPath;
        reading.evidence.emplace_back(gpu ? "Only GPU builds of torch have this library, and not every release."
                                          : "It is in torch's own folder, where only `import torch` finds it.");
        reading.fix =
            fmt::format("Import torch first. If that is not enough, install builds of torch and {} for the same "
                        "release and the same CUDA.",
                        clue.package());
    } else if (clue.message.os == Os::MacOs && clue.message.library.starts_with("/System/")) {
        reading.fix = fmt::format(
            "It is part of another release of macOS. Update macOS, or build {} from source on this machine.",
            clue.package());
    } else if (name.starts_with("libpython")) {
        reading.fix =
            fmt::format("Use a Python of that version with its shared library (--enable-shared), or rebuild {} "
                        "for this one.",
                        clue.package());
    }
}

Reading libraryNotFound(const Clue& clue)
{
    const auto& message = clue.message;
    const auto name = leafOf(message.library);
    if (name.starts_with("libc.musl") || (name.starts_with("ld-linux") && message.text.contains("Error loading")))
        return {
            .kind = WrongLibc,
            .confidence = Certain,
            .cause = name.contains("musl") ? "musl" : "glibc",
            .summary = fmt::format("{} was built for {}, which is not this system's C library.", clue.subject(),
                                   name.contains("musl") ? "musl" : "glibc"),
            .fix = fmt::format("Reinstall {} on this system. Do not copy environments between Alpine and other images.",
                               clue.package())};
    Reading reading{
        .kind = LibraryMissing,
        .confidence = Likely,
        .cause = name,
        .summary = fmt::format("{} needs {}, which is not where the loader looks.", clue.subject(), name),
        .fix = fmt::format(
            "Install what provides {}, in that very version, or reinstall {} so that it fits the one you have.", name,
            clue.package()),
        .wouldSettle = "The environment's files show whether it is absent, or only off the search path."};
    addWhereToGet(reading, clue, name);
    if (message.detail == "Permission denied") {
        reading.kind = Unreadable;
        reading.confidence = Certain;
        reading.summary = fmt::format("This user may not read {}.", name);
        reading.fix = "Give the user read access to the file and to its folders.";
        reading.commands.clear();
    }
    // TensorFlow tries each GPU library, says so, and carries on without.
    if (message.text.contains("Could not load dynamic library") || message.text.contains("LD_PRELOAD")) {
        reading.severity = Severity::Warning;
        reading.summary = fmt::format("{} was not found, and the program went on without it.", name);
    }
    return reading;
}

Reading windowsFailure(const Clue& clue)
{
    const auto& message = clue.message;
    Reading reading{
        .kind = LibraryMissing,
        .confidence = Likely,
        .cause = clue.subject(),
        .summary =
            fmt::format("{} needs a DLL that Windows cannot find; the message never says which.", clue.subject()),
        .evidence = {"From Python 3.8 on, PATH is not searched for the DLLs that a module needs."},
        .fix = fmt::format("Install {}, and reinstall {}. If it uses DLLs from elsewhere, name their folder with "
                           "os.add_dll_directory.",
                           visualCxxRuntime, clue.package()),
        .wouldSettle = "The environment's files name the DLL."};
    if (message.symptom == Symptom::ProcedureNotFound) {
        reading.kind = SymbolMissing;
        reading.summary = fmt::format(
            "{} found a DLL of the right name but of another release: a function is missing from it.", clue.subject());
        reading.evidence = {"The first DLL that is loaded under a name serves the whole process."};
        reading.fix =
            fmt::format("Install releases of {} and its dependencies that were made for each other. If it works "
                        "when imported first, another package brings an older copy.",
                        clue.package());
        reading.wouldSettle = "The environment's files name the DLL and the function.";
    } else if (message.symptom == Symptom::DllFailed) {
        reading.confidence = Possible;
        reading.summary = fmt::format("{}, or a DLL that it needs, did not load.", clue.subject());
        if (message.detail.contains("initialization routine")) {
            reading.kind = RuntimeTooOld;
            reading.evidence = {"A DLL's own start-up code failed. An old msvcp140.dll is a common reason, and so is a "
                                "CPU without AVX."};
            reading.fix = fmt::format("Install the latest release of {}, and import {} before other packages.",
                                      visualCxxRuntime, clue.package());
        }
        reading.wouldSettle = "The environment's files show whether a DLL or a function is missing.";
    }
    return reading;
}

Reading foreignFile(const Clue& clue)
{
    const auto& message = clue.message;
    const bool mac = message.os == Os::MacOs;
    const bool elf = mac && lowercase(message.detail) == "0x7f 0x45 0x4c 0x46";
    Reading reading{
        .kind = WrongFormat,
        .confidence = elf ? Certain : Likely,
        .cause = message.package.empty() ? leafOf(message.library) : message.package,
        .summary = fmt::format("{} is no {} binary: it was {}built for {}.", clue.library(), mac ? "macOS" : "Linux",
                               elf ? "" : "probably ", mac ? "Linux" : "another OS"),
        .evidence =
            {elf ? "Its first bytes are those of an ELF file."
                 : "A Git LFS pointer, a linker script or a link that was saved as text gives the same message."},
        .fix =
            fmt::format("If the environment was copied from another OS, create it afresh here. Else {}'s wheel holds a "
                        "file for another OS: install another release of it, or of the package that pulls it in.",
                        clue.package()),
        .wouldSettle =
            "The environment's files show what the file is, what its wheel's tag claimed, and why it is installed."};
    return reading;
}

Reading otherCpu(const Clue& clue)
{
    const auto& message = clue.message;
    const bool windows = message.os == Os::Windows;
    Reading reading{.kind = WrongArchitecture,
                    .confidence = windows ? Likely : Certain,
                    .cause = "cpu",
                    .summary = fmt::format("{}{} was built for another CPU than the running Python.", clue.library(),
                                           windows ? ", or a DLL that it needs," : ""),
                    .fix = fmt::format(
                        "Reinstall {} with this very Python, without pip's cache.{}", clue.package(),
                        message.os == Os::MacOs ? " Under Rosetta, a terminal or a Python installs x86_64 files." : ""),
                    .wouldSettle = "The environment's files show the CPU of the interpreter and of every binary."};
    if (!message.detail.empty())
        reading.evidence.push_back(fmt::format("The loader says: {}.", message.detail));
    return reading;
}

std::optional<Reading> rejection(const Clue& clue)
{
    const auto& message = clue.message;
    const auto rejected = [&](std::string_view why, std::string fix, Confidence confidence = Certain) {
        return Reading{.kind = RejectedByOs,
                       .confidence = confidence,
                       .cause = std::string(why),
                       .summary = fmt::format("{} {}.", clue.library(), why),
                       .fix = std::move(fix)};
    };
    switch (message.symptom) {
    case Symptom::ExecutableStack:
        return rejected("asks for an executable stack, which dlopen refuses from glibc 2.41 on",
                        fmt::format("Upgrade {}, or rebuild it with -Wl,-z,noexecstack.", clue.package()));
    case Symptom::BadSignature:
        return rejected(
            "has a code signature that macOS does not accept",
            fmt::format(
                "Reinstall {}. If you changed the file yourself, sign it again with `codesign --force --sign -`.",
                clue.package()));
    case Symptom::OsTooOld:
        return rejected(fmt::format("was built for macOS {}, which is newer than this one", message.version),
                        fmt::format("Update macOS, or build {} from source on this machine.", clue.package()));
    case Symptom::CannotMap: {
        auto reading =
            rejected("could not be mapped: its file system forbids running code, or memory is limited",
                     "Move the environment off a noexec mount, or raise the limit that `ulimit -v` shows.", Likely);
        reading.wouldSettle = "`findmnt -T` on the file shows whether its mount has the option noexec.";
        return reading;
    }
    default:
        return std::nullopt;
    }
}

} // namespace

std::optional<Reading> readLoaderError(const Clue& clue)
{
    const auto& message = clue.message;
    switch (message.symptom) {
    case Symptom::UndefinedSymbol:
        return readUndefinedSymbol(clue);
    case Symptom::VersionNotFound:
        return readMissingVersion(clue);
    case Symptom::LibraryNotFound:
        return libraryNotFound(clue);
    case Symptom::DependencyNotFound:
    case Symptom::ProcedureNotFound:
    case Symptom::DllFailed:
        return windowsFailure(clue);
    case Symptom::NotThisFormat:
        return foreignFile(clue);
    case Symptom::WrongCpu:
        return otherCpu(clue);
    case Symptom::Damaged:
        return Reading{
            .kind = CorruptFile,
            .confidence = Certain,
            .cause = leafOf(message.library),
            .summary = fmt::format("{} is no usable library: {}.", clue.library(), message.detail),
            .fix = fmt::format("Reinstall {}, without the installer's cache, and check that the disk is not full.",
                               clue.package()),
            .wouldSettle =
                "The environment's files show whether it is cut short, a Git LFS pointer or a link saved as text."};
    case Symptom::StaticTls:
        return Reading{
            .kind = StaticTlsExhausted,
            .confidence = Certain,
            .cause = "tls",
            .summary = fmt::format("{} needs static thread-local storage, and none is left for it.", clue.library()),
            .evidence = {"The loader sets that storage aside when the process starts; earlier imports used it up."},
            .fix = "Import its package before the others, or load the library at start-up with LD_PRELOAD.",
            .wouldSettle = "The environment's files show which libraries take the room."};
    case Symptom::NoVersions:
        return Reading{.kind = LibraryShadowed,
                       .confidence = Likely,
                       .cause = leafOf(message.library),
                       .summary = fmt::format("{} stands in for a build of that library which has symbol versions.",
                                              message.library),
                       .fix = "The program went on. To silence this, take the library's folder off LD_LIBRARY_PATH.",
                       .wouldSettle = "`ldd` on the program, with and without LD_LIBRARY_PATH, shows both copies.",
                       .severity = Severity::Warning};
    case Symptom::IllegalInstruction:
        return Reading{.kind = WrongArchitecture,
                       .confidence = Possible,
                       .cause = "instructions",
                       .summary = "A native module uses instructions that this CPU or emulator lacks, such as AVX.",
                       .fix = "Install a build for older CPUs, or build the package from source on this machine.",
                       .wouldSettle = "`python -X faulthandler` shows which import dies."};
    case Symptom::QtPlugin:
        return Reading{
            .kind = LibraryMissing,
            .confidence = Possible,
            .cause = "qt plugin",
            .summary = fmt::format("Qt found its platform plugin {} and could not load it.", message.detail),
            .evidence = {"Usually it needs a system library. Two copies of Qt, or no display, give the same message."},
            .fix = "Install the system libraries that the plugin needs.",
            .wouldSettle = "With QT_DEBUG_PLUGINS=1, Qt prints the loader's own message."};
    default:
        return rejection(clue);
    }
}

} // namespace ldscope
