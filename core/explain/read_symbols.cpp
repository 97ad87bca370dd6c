#include "core/diagnosis/cuda_releases.h"
#include "core/explain/reading.h"
#include "core/facts/releases.h"
#include "core/names/demangle.h"
#include "core/names/signature.h"

#include <fmt/format.h>
#include <re2/re2.h>

// A loader names only the symbol that it lacks. Whose symbol that is mostly tells why it is gone.
namespace ldscope {
namespace {

using enum Confidence;
using enum FindingKind;

std::string briefName(const std::string& symbol)
{
    const auto signature = names::parseSignature(symbol);
    auto name = signature ? signature->special + signature->name() : symbol;
    return name.size() <= 100 || !signature ? name : signature->base.substr(0, signature->base.find('<'));
}

// Without the underscore that Mach-O puts before every name.
std::string_view bareSymbol(const LogMessage& message)
{
    const std::string_view symbol = message.symbol;
    return message.os == Os::MacOs && symbol.starts_with('_') ? symbol.substr(1) : symbol;
}

bool isCxxRuntimeLabel(std::string_view label)
{
    return label.starts_with("GLIBCXX_") || label.starts_with("CXXABI_") || label.starts_with("GCC_");
}

Reading oldCxxRuntime(const Clue& clue, std::string_view label, Confidence confidence)
{
    const std::string_view runtime = label.starts_with("GCC_") ? "libgcc_s" : "libstdc++";
    const auto gcc = gccForLabel(label);
    const auto needed = gcc.empty() ? fmt::format("a {} with {}", runtime, label)
                                    : fmt::format("the {} of GCC {} or later", runtime, gcc);
    Reading reading{
        .kind = RuntimeTooOld,
        .confidence = confidence,
        .cause = std::string(runtime),
        .summary = fmt::format("{} needs {}, and the one that gets loaded is older.", clue.subject(), needed),
        .fix = fmt::format("Get a newer {}: in a conda environment from conda-forge's {} package, elsewhere from a "
                           "newer system or container image. Or build {} from source on this machine.",
                           runtime, runtime == "libgcc_s" ? "libgcc" : "libstdcxx", clue.package()),
        .wouldSettle = fmt::format("The environment's files show which {} gets loaded, which GCC it came from, and "
                                   "whether a newer copy is passed over.",
                                   runtime)};
    if (!clue.message.symbol.empty())
        reading.evidence.push_back(
            fmt::format("{} exports {} from {} on.", runtime, briefName(clue.message.symbol), label));
    if (clue.message.version.empty())
        reading.evidence.emplace_back("The reference carries no version, so a check of GLIBCXX_ versions misses it.");
    if (!clue.message.library.empty())
        reading.evidence.push_back(fmt::format("The copy that was loaded is {}.", clue.message.library));
    return reading;
}

Reading oldGlibc(const Clue& clue, const std::string& release, Confidence confidence)
{
    const auto distributions = distributionsWithGlibc(release);
    const auto& own = clue.context.glibc;
    return {.kind = RuntimeTooOld,
            .confidence = confidence,
            .cause = "glibc",
            .summary = fmt::format("{} needs glibc {} or later, and the system's is {}.", clue.subject(), release,
                                   own.empty() || compareVersions(own, release) >= 0 ? "older" : own),
            .fix = fmt::format("Install a build of {} for an older glibc, build it from source on this machine, or use "
                               "a newer system{}. Never replace the system's glibc.",
                               clue.package(), distributions.empty() ? "" : " (" + join(distributions, ", ") + ")"),
            .wouldSettle = "`ldd --version` gives the system's glibc."};
}

Reading mixedGlibc(const Clue& clue)
{
    return {.kind = LibraryShadowed,
            .confidence = Likely,
            .cause = "glibc",
            .summary = "Parts of two different glibc builds were loaded into one process.",
            .evidence = {fmt::format("{} needs GLIBC_PRIVATE, which only the libraries of one build share.",
                                     clue.subject())},
            .fix = "Take the folder with the second glibc off LD_LIBRARY_PATH, and its files out of LD_PRELOAD.",
            .wouldSettle = "The environment's files show which folder supplies the second copy."};
}

Reading olderLibrary(const Clue& clue)
{
    const auto& message = clue.message;
    // NVIDIA names its version labels after the library.
    const auto library = message.library.empty() && message.version.contains(".so") ? message.version : message.library;
    const auto lacking = message.symbol.empty() ? message.version : briefName(message.symbol);
    const auto name = library.empty() ? "library with the version " + message.version : leafOf(library);
    Reading reading{
        .kind = message.symbol.empty() ? VersionMissing : SymbolMissing,
        .confidence = Likely,
        .cause = name,
        .summary = fmt::format("{} needs {}, and the {} that gets loaded is a release without it.", clue.subject(),
                               lacking, name),
        .fix = fmt::format("Install the release that {} was built against. If it is there already, an older copy wins: "
                           "try without LD_LIBRARY_PATH, and import the failing package first.",
                           clue.package()),
        .wouldSettle = "The environment's files show which copy gets loaded, and whether another would work."};
    if (message.library.contains('/'))
        reading.evidence.push_back(fmt::format("The copy that was loaded is {}.", message.library));
    if (message.package == "nvidia" && isCudaLibrary(name)) {
        reading.kind = LibraryShadowed;
        reading.evidence.emplace_back(
            "NVIDIA's wheels bring their own copy, but a toolkit on LD_LIBRARY_PATH comes first.");
        reading.fix = "Take the CUDA toolkit's folder off LD_LIBRARY_PATH. If it is not there, reinstall the nvidia-* "
                      "packages in the versions that your framework requires.";
    }
    return reading;
}

Reading otherPython(const Clue& clue, std::string_view symbol)
{
    const auto pythons = pythonsExporting(symbol);
    const auto& python = clue.context.python;
    const auto minor = parseNumber(python.substr(python.find('.') + 1));
    if (minor && pythons.has(static_cast<int>(*minor)))
        return {.kind = Underlinked,
                .confidence = Likely,
                .cause = "libpython",
                .summary = fmt::format("{} cannot see Python's C API, although Python {} has {}.", clue.subject(),
                                       python, symbol),
                .fix = "If a program embeds Python, have it load libpython with RTLD_GLOBAL. Else another Python is "
                       "reading these packages: check PYTHONPATH.",
                .wouldSettle = "The interpreter's files show its version and what it exports."};
    Reading reading{.kind = PythonAbiMismatch,
                    .confidence = Likely,
                    .cause = clue.message.package,
                    .summary = fmt::format("{} was built for another Python: {} lacks {}.", clue.subject(),
                                           python.empty() ? "this one" : "Python " + python, symbol),
                    .fix = fmt::format(
                        "Reinstall {} with this Python, without pip's cache, and delete any build folder first. If it "
                        "has no release for this Python, use one that it supports.",
                        clue.package()),
                    .wouldSettle = "The environment's files show the interpreter's version and the wheel's tag."};
    if (!pythons.minors.empty())
        reading.evidence.push_back(fmt::format("CPython exports it in these versions: {}.", pythons.text()));
    return reading;
}

std::optional<Reading> fromMacOsItself(const Clue& clue)
{
    const auto& message = clue.message;
    if (!message.library.starts_with("/usr/lib/") && !message.library.starts_with("/System/"))
        return std::nullopt;
    const auto library = leafOf(message.library);
    return Reading{.kind = library.starts_with("libc++") ? RuntimeTooOld : RejectedByOs,
                   .confidence = message.detail.empty() ? Possible : Likely,
                   .cause = "macOS",
                   .summary = fmt::format("{} was built for {}: this system's {} lacks {}.", clue.subject(),
                                          message.detail.empty() ? "a newer macOS" : "macOS " + message.detail, library,
                                          briefName(message.symbol)),
                   .fix = fmt::format("Update macOS, or build {} from source on this machine.", clue.package()),
                   .wouldSettle =
                       "The file records the oldest macOS that it was built for; compare that with `sw_vers`."};
}

std::optional<Reading> fromRuntime(const Clue& clue, std::string_view symbol)
{
    const auto& message = clue.message;
    if (message.version == "GLIBC_PRIVATE")
        return mixedGlibc(clue);
    if (isCxxRuntimeLabel(message.version))
        return oldCxxRuntime(clue, message.version, Certain);
    if (const auto release = glibcForLabel(message.version); !release.empty())
        return oldGlibc(clue, release, Certain);
    if (const auto label = libstdcxxLabelOf(symbol); !label.empty())
        return oldCxxRuntime(clue, label, compareVersions(gccForLabel(label), "6") < 0 ? Possible : Likely);

    static const RE2 glibcOnly(R"(__\w+_(?:chk|l|finite)|__isoc\d+_\w+|gnu_get_libc_\w+|__libc_\w+|__register_atfork|)"
                               R"(backtrace\w*|__strn?dup|__rawmemchr|mallinfo2?|\w+64)");
    const bool musl = !message.detail.empty();
    const std::string release(glibcOfSymbol(symbol));
    if (musl && (!release.empty() || RE2::FullMatch(symbol, glibcOnly)))
        return Reading{
            .kind = WrongLibc,
            .confidence = Likely,
            .cause = "glibc",
            .summary = fmt::format("{} was built for glibc, and this system's C library is musl.", clue.subject()),
            .evidence = {fmt::format("The message is musl's, and {} is glibc's.", symbol)},
            .fix = fmt::format("Install a musllinux wheel of {}, build it from source, or use an image with glibc.",
                               clue.package()),
            .wouldSettle = "The file names the C library that it was linked against."};
    if (!release.empty())
        return oldGlibc(clue, release, Likely);
    return std::nullopt;
}

Reading otherRelease(const Clue& clue)
{
    const auto& message = clue.message;
    const auto demangled = demangle(message.symbol);
    const std::string project(projectOf(demangled));
    auto provider = project.empty() ? leafOf(message.library) : project;
    if (provider.empty())
        provider = "a library";
    Reading reading{
        .kind = SymbolMissing,
        .confidence = project.empty() && message.library.empty() ? Possible : Likely,
        .cause = fmt::format("{} from {}", message.package.empty() ? leafOf(message.file) : message.package, provider),
        .summary =
            fmt::format("{} needs {}, and was probably built against another release of {} than the one installed.",
                        clue.subject(), briefName(message.symbol), provider),
        .fix = fmt::format(
            "Install releases of {} and {} that were made for each other, or rebuild {} against what is installed.",
            clue.package(), project.empty() ? "that library" : project,
            message.package.empty() ? "it" : message.package),
        .wouldSettle = "The environment's files show what the library exports in its place."};
    if (demangled != message.symbol)
        reading.evidence.emplace_back(
            "A C++ symbol spells out its parameters, so it vanishes when one of them changes. "
            "Such signature drift is the likely cause.");
    else
        reading.evidence.emplace_back("It may also be that the library which has the symbol was never linked.");
    if (!message.library.empty())
        reading.evidence.push_back(fmt::format("The loader looked for it in {}.", clue.library()));
    if (const auto label = clue.context.label(project); label != project)
        reading.evidence.push_back(fmt::format("The text lists {}.", label));
    if (!project.empty() && project == message.package) {
        reading.summary = fmt::format("{} needs {} from {}'s own libraries, so two of its releases are mixed.",
                                      clue.subject(), briefName(message.symbol), project);
        reading.fix =
            fmt::format("Take any other {0} off LD_LIBRARY_PATH. If there is none, uninstall {0} until no copy is "
                        "left, and install it again.",
                        project);
    } else if (message.os == Os::Linux && demangled != message.symbol && takesString(demangled)
               && !demangled.contains("lts_")) {
        const bool modern = demangled.contains("cxx11");
        reading.kind = Cxx11AbiMismatch;
        // Nearly all code has the new ABI, so it says little, but PyTorch's wheels long kept the old one.
        reading.confidence = !modern || project == "torch" ? Likely : Possible;
        reading.summary = fmt::format("{} needs {} with the {} std::string, and {} was probably built with the other.",
                                      clue.subject(), briefName(message.symbol), modern ? "C++11" : "old", provider);
        reading.evidence.front() = "The function may also have changed between releases; the name alone cannot tell.";
        reading.fix = fmt::format("Install the build of {} that was made for the installed one, or rebuild it with "
                                  "-D_GLIBCXX_USE_CXX11_ABI={}.",
                                  clue.package(), modern ? 0 : 1);
    }
    return reading;
}

} // namespace

Reading readUndefinedSymbol(const Clue& clue)
{
    const auto& message = clue.message;
    const auto symbol = bareSymbol(message);
    if (isCApiName(symbol))
        return otherPython(clue, symbol);
    if (message.os == Os::MacOs ? symbol.contains("St7__cxx11") : symbol.contains("St3__1"))
        return {
            .kind = StdlibMismatch,
            .confidence = Likely,
            .cause = message.package,
            .summary = fmt::format("{} was compiled with {}, and what it calls with the other C++ standard library.",
                                   clue.subject(), message.os == Os::MacOs ? "libstdc++" : "libc++"),
            .fix = fmt::format("Rebuild {} with the platform's usual compiler and no -stdlib flag.", clue.package()),
            .wouldSettle = "The environment's files show which standard library each side uses."};
    if (auto reading = message.os == Os::Linux ? fromRuntime(clue, symbol) : fromMacOsItself(clue))
        return *std::move(reading);
    if (!message.version.empty())
        return olderLibrary(clue);
    if (const auto home = homeOf(symbol); home && message.library.empty())
        return {.kind = Underlinked,
                .confidence = Likely,
                .cause = fmt::format("{} {}", message.package, home->library),
                .summary =
                    fmt::format("{} uses {}, and was probably linked without it.", clue.subject(), home->library),
                .evidence = {fmt::format("{} belongs to {}.", briefName(message.symbol), home->library)},
                .fix = fmt::format("Rebuild {}, and link it with {}.", clue.package(), home->remedy),
                .wouldSettle = "The file lists the libraries that it was linked against."};
    return otherRelease(clue);
}

Reading readMissingVersion(const Clue& clue)
{
    if (auto reading = fromRuntime(clue, {}))
        return *std::move(reading);
    return olderLibrary(clue);
}

} // namespace ldscope
