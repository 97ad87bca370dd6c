#include "core/explain/reading.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

using enum Confidence;
using enum FindingKind;

Reading probe()
{
    return {
        .kind = HarmlessProbe,
        .confidence = Certain,
        .cause = "probe",
        .summary = "These failures are configure checks, and broke nothing.",
        .evidence = {"To learn what a system has, CMake, Autoconf and Meson build small programs and note which fail. "
                     "A good build logs the same lines."},
        .fix = "Ignore them. If the build failed, look for its first error outside the checks.",
        .severity = Severity::Note};
}

Reading notBuilt(const Clue& clue)
{
    const auto& message = clue.message;
    return {.kind = ExtensionMissing,
            .confidence = Certain,
            .cause = "build",
            .summary =
                fmt::format("{} was never built; the real failure came earlier in the build.",
                            message.file.empty() ? "The native part of " + message.detail : leafOf(message.file)),
            .evidence = {clue.context.firstBuildError ? "The first error of the build is marked too."
                                                      : "This text does not hold that failure: only its effect."},
            .fix = "Delete the build folder, build again with `pip install -v`, and read the first error outside the "
                   "configure checks.",
            .wouldSettle = "The whole log of a verbose build shows why."};
}

Reading undefinedAtLink(const Clue& clue)
{
    const auto& message = clue.message;
    const auto name = demangle(message.symbol);
    const auto bare =
        message.os == Os::MacOs && name.starts_with('_') && name == message.symbol ? name.substr(1) : name;
    if (message.version.starts_with("GLIBC") || message.version.starts_with("CXXABI_")) {
        auto reading = readUndefinedSymbol(clue);
        reading.confidence = Likely; // or the link leaves the runtime out
        return reading;
    }
    if (isCApiName(bare.starts_with("__imp_") ? bare.substr(6) : bare))
        return {.kind = Underlinked,
                .confidence = Likely,
                .cause = "libpython",
                .summary = "The link uses Python's C API, and has no Python library for this CPU.",
                .fix = "For a program that embeds Python, add `python3-config --embed --ldflags`. For a module, use "
                       "-undefined dynamic_lookup on macOS, and on Windows a compiler for the same CPU as Python.",
                .wouldSettle = "The link command shows which libraries it names."};
    if (const auto home = homeOf(bare))
        return {.kind = Underlinked,
                .confidence = Likely,
                .cause = std::string(home->library),
                .summary = fmt::format("The link uses {}, and its command leaves that out.", home->library),
                .fix = fmt::format("Link with {}. A library goes after the files that use it.", home->remedy),
                .wouldSettle = "The link command shows which libraries it names."};
    const auto project = projectOf(name);
    if (message.os == Os::Linux && project == "torch" && takesString(name))
        return {
            .kind = Cxx11AbiMismatch,
            .confidence = Possible,
            .cause = "link",
            .summary =
                "The link lacks functions of torch that take a std::string, so the two sides may differ in its ABI.",
            .evidence = {"That is the cause if only such functions are missing."},
            .fix = fmt::format("Compile with -D_GLIBCXX_USE_CXX11_ABI={}, or use the other build of libtorch.",
                               name.contains("cxx11") ? 0 : 1),
            .wouldSettle = "torch.compiled_with_cxx11_abi() tells which ABI torch has."};
    return {.kind = SymbolMissing,
            .confidence = Likely,
            .cause = fmt::format("link {}", project),
            .summary = fmt::format("The link uses symbols {}that none of its inputs defines.",
                                   project.empty() ? "" : fmt::format("of {} ", project)),
            .evidence =
                {"A library or a source file is left out, an archive stands before its users, or the headers are of "
                 "another release than the library."},
            .fix = "Add what defines them to the link command, after the files that use them.",
            .wouldSettle =
                "`ldscope symbols` finds the library that defines a name, and `ldscope link` replays the command."};
}

} // namespace

std::optional<Reading> readBuildError(const Clue& clue)
{
    const auto& message = clue.message;
    if (message.probe)
        return probe();
    const auto plain = [&](FindingKind kind, std::string summary, std::string fix) {
        return Reading{.kind = kind,
                       .confidence = Certain,
                       .cause = "link " + message.library + message.detail,
                       .summary = std::move(summary),
                       .fix = std::move(fix)};
    };
    switch (message.symptom) {
    case Symptom::NotBuilt:
        // pip says "Failed building wheel" of plain Python too.
        if (message.file.empty() && !clue.context.firstBuildError)
            return std::nullopt;
        return notBuilt(clue);
    case Symptom::NoCompiler:
        return plain(
            ExtensionMissing, "The package has to be compiled here, and there is no compiler.",
            "Use a Python for which the package has a wheel, or install a compiler: build-essential, Xcode's command "
            "line tools, or Microsoft's C++ Build Tools.");
    case Symptom::HeaderNotFound:
        return plain(LibraryMissing,
                     fmt::format("The build needs the header {}, and did not find it.", message.library),
                     message.library == "Python.h"
                         ? "Install this Python's development package, such as python3-dev."
                         : "Install the development package of its library, or name its folder with -I.");
    case Symptom::LinkUndefined:
        return undefinedAtLink(clue);
    case Symptom::LinkLibraryNotFound: {
        auto reading =
            plain(LibraryMissing, fmt::format("The linker cannot find {}.", message.library),
                  "Install the library's development package, or name its folder with -L (/LIBPATH for MSVC).");
        if (!message.file.empty()) {
            reading.summary =
                fmt::format("The linker cannot find {}, which {} needs.", message.library, clue.subject());
            reading.fix = "Install it, or name its folder with -Wl,-rpath-link.";
            reading.severity = Severity::Warning;
        }
        return reading;
    }
    case Symptom::LinkLibraryNotNamed:
        return plain(Underlinked, fmt::format("The link uses {}, and its command does not name it.", clue.library()),
                     "Add that library to the link command, after the files that use it.");
    case Symptom::LinkDuplicate:
        return plain(DuplicateDefinition, "Two inputs of the link define the same symbols.",
                     "Keep one definition: name each library once, and make what a header defines inline or extern.");
    case Symptom::LinkOption:
        return plain(LinkerFlag, fmt::format("The linker does not know the option {}.", message.detail),
                     "Check its spelling, and that it is meant for this linker.");
    case Symptom::LinkNeedsPic:
        return plain(LinkerFlag, "Code that is not position-independent is being linked into a file that has to be.",
                     "Compile the named object or archive again with -fPIC.");
    case Symptom::LinkMixedSettings:
        return plain(LinkerFlag,
                     fmt::format("The inputs of the link were compiled with different values of {}.", message.detail),
                     "Compile all of them for one configuration (Debug or Release) and one runtime (/MD or /MT).");
    case Symptom::LinkWrongCpu:
        return plain(WrongArchitecture,
                     fmt::format("{} was built for another CPU than the link is for.", clue.library()),
                     "Use a build of it for the same CPU, and delete objects that are left from another.");
    default:
        return std::nullopt;
    }
}

} // namespace ldscope
