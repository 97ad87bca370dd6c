#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/releases.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/trial.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

enum class Runtime : std::uint8_t { Glibc, Gcc, Libcxx };

// What one failure shows that a runtime lacks.
struct Lack {
    Runtime runtime;
    BinaryId library;
    std::string label;   // "GLIBCXX_3.4.29"; may be empty
    std::string release; // the first that has it: "11", "2.28"; may be empty
};

BinaryId loadedLibrary(const Inquiry& inquiry, const Load& load, std::string_view start)
{
    for (const auto* objects : {&load.group, &load.before})
        for (const auto& object : *objects)
            if (fileName(inquiry.facts(object->binary).soname).starts_with(start))
                return object->binary;
    return BinaryId::None;
}

std::optional<Lack> lackOfVersion(const Failure& failure)
{
    const auto& label = failure.version;
    if (label.starts_with("GLIBC_") && label != "GLIBC_PRIVATE")
        return Lack{Runtime::Glibc, failure.file, label, glibcForLabel(label)};
    const auto isOf = [&](const char* family) { return label.starts_with(family); };
    if (std::ranges::any_of(std::array{"GLIBCXX_", "CXXABI_", "GCC_", "GOMP_", "OMP_", "GFORTRAN_"}, isOf))
        return Lack{Runtime::Gcc, failure.file, label, gccForLabel(label)};
    return std::nullopt;
}

// A reference carries no version if the build's own library had none for it, so labels alone miss these.
std::optional<Lack> lackOfSymbol(const Inquiry& inquiry, const Failure& failure, const Load& load)
{
    const auto& platform = inquiry.environment().platform;
    const std::string label(libstdcxxLabelOf(failure.name));
    if (const auto library = label.empty() ? BinaryId::None : loadedLibrary(inquiry, load, "libstdc++");
        library != BinaryId::None && !inquiry.facts(library).definesVersion(label))
        return Lack{Runtime::Gcc, library, label, gccForLabel(label)};
    const std::string glibc(platform.libc == Libc::Glibc ? glibcOfSymbol(failure.name) : "");
    if (const auto library = glibc.empty() ? BinaryId::None : loadedLibrary(inquiry, load, "libc.so.");
        library != BinaryId::None && compareVersions(platform.version, glibc) < 0)
        return Lack{Runtime::Glibc, library, "", glibc};
    if (failure.file != BinaryId::None && inquiry.name(failure.file).starts_with("libc++"))
        return Lack{Runtime::Libcxx, failure.file, "", ""};
    return std::nullopt;
}

std::optional<Lack> lackOf(const Inquiry& inquiry, const Failure& failure, const Load& load)
{
    if (failure.kind == Failure::Kind::VersionMissing)
        return lackOfVersion(failure);
    return failure.kind == Failure::Kind::SymbolMissing ? lackOfSymbol(inquiry, failure, load) : std::nullopt;
}

void wordGlibc(const Inquiry& inquiry, const Incident& incident, const Lack& lack, Finding& finding)
{
    const auto asker = inquiry.label(incident.file);
    finding.summary =
        fmt::format("{} needs glibc {} or later, but this system has {}.", asker,
                    lack.release.empty() ? lack.label : lack.release, inquiry.environment().platform.version);
    finding.evidence = {describeWheelTags(inquiry, incident.file)};
    const auto systems = lack.release.empty() ? Strings() : distributionsWithGlibc(lack.release);
    finding.fix = fmt::format("Install a build of {} for this glibc, or build it from source here. Otherwise move to a "
                              "newer system or container image{}. Never replace the system's glibc by hand.",
                              asker, systems.empty() ? "" : fmt::format(" (at least {})", join(systems, ", ")));
    addCommand(finding, reinstallCommand(inquiry.environment(), inquiry.owner(incident.file)));
    finding.cause = "glibc";
}

void wordCompilerRuntime(const Inquiry& inquiry, const Incident& incident, const Lack& lack, Finding& finding)
{
    const auto& environment = inquiry.environment();
    const auto& library = inquiry.facts(lack.library);
    const std::string name(library.soname.empty() ? inquiry.name(lack.library) : fileName(library.soname));
    const auto has = name.starts_with("libstdc++") ? gccOfLibstdcxx(library) : "";
    finding.summary = fmt::format("{} needs {}, but the one that gets loaded, {}, is {}.", inquiry.label(incident.file),
                                  lack.release.empty() ? "a newer " + name
                                                       : fmt::format("the {} of GCC {} or later", name, lack.release),
                                  inquiry.path(lack.library), has.empty() ? "older" : "from GCC " + has);
    if (!lack.label.empty()) {
        const auto highest = highestLabel(library, lack.label.substr(0, lack.label.find('_') + 1));
        finding.evidence.push_back(
            fmt::format("What it lacks came with {}{}.", lack.label, highest.empty() ? "" : "; it ends at " + highest));
    }
    const auto& load = *incident.attempt.load;
    finding.evidence.push_back(fmt::format("That copy is used because {}.", whyChosen(inquiry, load, lack.library)));
    finding.cause = name;

    const auto* request = firstRequestFor(load, lack.library);
    const auto better = copyThatWouldWork(inquiry, incident, lack.library);
    if (better != BinaryId::None) {
        finding.evidence.push_back(fmt::format("It hides {}, which would work.", inquiry.path(better)));
        finding.related.push_back(inquiry.path(better));
    }
    const auto owner = inquiry.owner(lack.library);
    if (better != BinaryId::None && request != nullptr && comesFromVariable(request->candidates.back().rule)) {
        finding.fix = fmt::format("Take {} out of {}.", parentPath(request->candidates.back().path),
                                  nameOf(request->candidates.back().rule));
    } else if (owner != PackageId::None && environment.package(owner).installer != Installer::Dpkg) {
        finding.fix = fmt::format("Upgrade {}, which supplies the old library.", inquiry.label(lack.library));
        addCommand(finding, upgradeCommand(environment, {owner}));
    } else if (environment.kind == TargetKind::Conda && name.starts_with("libstdc++") && better == BinaryId::None) {
        finding.fix = "Give the environment a C++ runtime of its own.";
        addCommand(finding,
                   installCommand(environment, PackageId::None,
                                  {"libstdcxx-ng" + (lack.release.empty() ? "" : ">=" + lack.release)}));
    } else {
        finding.fix = fmt::format("Use a newer system or container image, or a conda environment, which brings its own "
                                  "runtime. Otherwise take an older release of {}, or build it from source here.",
                                  inquiry.label(incident.file));
        addCommand(finding, rebuildCommand(environment, inquiry.owner(incident.file)));
    }
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto& load = *incident.attempt.load;
    std::optional<Lack> newest;
    for (const auto& failure : incident.failures)
        if (const auto lack = lackOf(inquiry, failure, load); lack
            && (!newest || (lack->runtime == newest->runtime && compareVersions(lack->release, newest->release) > 0)))
            newest = lack;
    if (!newest)
        return std::nullopt;
    Finding finding{.kind = FindingKind::RuntimeTooOld, .related = {inquiry.path(newest->library)}};
    if (newest->runtime == Runtime::Glibc)
        wordGlibc(inquiry, incident, *newest, finding);
    else
        wordCompilerRuntime(inquiry, incident, *newest, finding);
    inquiry.involve(finding, incident.file);
    inquiry.involve(finding, newest->library);
    const auto isSameRuntime = [&](const Failure& failure) {
        const auto lack = lackOf(inquiry, failure, load);
        return lack && lack->runtime == newest->runtime;
    };
    for (const auto& failure : take(incident, isSameRuntime))
        if (failure.kind == Failure::Kind::SymbolMissing)
            finding.symbols.push_back({.name = failure.name, .neededBy = inquiry.path(incident.file)});
    if (!finding.symbols.empty() && newest->runtime == Runtime::Gcc)
        finding.evidence.emplace_back(
            "The reference carries no symbol version, so a look at version labels would miss it.");
    return finding;
}

} // namespace

Rule runtimeTooOldRule()
{
    return {Precedence::Runtime, explain};
}

} // namespace ldscope
