#include "core/base/paths.h"
#include "core/binary/runtime_release.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/retry.h"
#include "core/diagnosis/rule.h"
#include "core/facts/releases.h"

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

BinaryId loadedLibrary(const RuleContext& context, const Load& load, std::string_view start)
{
    for (const auto* objects : {&load.group, &load.before})
        for (const auto& object : *objects)
            if (fileName(context.facts(object->binary).soname).starts_with(start))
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
std::optional<Lack> lackOfSymbol(const RuleContext& context, const Failure& failure, const Load& load)
{
    const auto& platform = context.environment().platform;
    const std::string label(libstdcxxLabelOf(failure.name));
    if (const auto library = label.empty() ? BinaryId::None : loadedLibrary(context, load, "libstdc++");
        library != BinaryId::None && !context.facts(library).definesVersion(label))
        return Lack{Runtime::Gcc, library, label, gccForLabel(label)};
    const std::string glibc(platform.libc == Libc::Glibc ? glibcOfSymbol(failure.name) : "");
    if (const auto library = glibc.empty() ? BinaryId::None : loadedLibrary(context, load, "libc.so.");
        library != BinaryId::None && compareVersions(platform.version, glibc) < 0)
        return Lack{Runtime::Glibc, library, "", glibc};
    if (failure.file != BinaryId::None && context.name(failure.file).starts_with("libc++"))
        return Lack{Runtime::Libcxx, failure.file, "", ""};
    return std::nullopt;
}

std::optional<Lack> lackOf(const RuleContext& context, const Failure& failure, const Load& load)
{
    if (failure.kind == Failure::Kind::VersionMissing)
        return lackOfVersion(failure);
    return failure.kind == Failure::Kind::SymbolMissing ? lackOfSymbol(context, failure, load) : std::nullopt;
}

void wordGlibc(const RuleContext& context, const FailureGroup& group, const Lack& lack, Finding& finding)
{
    const auto asker = context.label(group.file);
    finding.summary =
        fmt::format("{} needs glibc {} or later, but this system has {}.", asker,
                    lack.release.empty() ? lack.label : lack.release, context.environment().platform.version);
    finding.evidence = {describeWheelTags(context, group.file)};
    const auto systems = lack.release.empty() ? Strings() : distributionsWithGlibc(lack.release);
    finding.fix = fmt::format("Install a build of {} for this glibc, or build it from source here. Otherwise move to a "
                              "newer system or container image{}. Never replace the system's glibc by hand.",
                              asker, systems.empty() ? "" : fmt::format(" (at least {})", join(systems, ", ")));
    addCommand(finding, reinstallCommand(context.environment(), context.owner(group.file)));
    finding.cause = "glibc";
}

void wordCompilerRuntime(const RuleContext& context, const FailureGroup& group, const Lack& lack, Finding& finding)
{
    const auto& environment = context.environment();
    const auto& library = context.facts(lack.library);
    const std::string name(library.soname.empty() ? context.name(lack.library) : fileName(library.soname));
    const auto has = name.starts_with("libstdc++") ? gccOfLibstdcxx(library) : "";
    finding.summary = fmt::format("{} needs {}, but the one that gets loaded, {}, is {}.", context.label(group.file),
                                  lack.release.empty() ? "a newer " + name
                                                       : fmt::format("the {} of GCC {} or later", name, lack.release),
                                  context.path(lack.library), has.empty() ? "older" : "from GCC " + has);
    if (!lack.label.empty()) {
        const auto highest = highestLabel(library, lack.label.substr(0, lack.label.find('_') + 1));
        finding.evidence.push_back(
            fmt::format("What it lacks came with {}{}.", lack.label, highest.empty() ? "" : "; it ends at " + highest));
    }
    const auto& load = *group.attempt.load;
    finding.evidence.push_back(fmt::format("That copy is used because {}.", whyChosen(context, load, lack.library)));
    finding.cause = name;

    const auto* request = firstRequestFor(load, lack.library);
    const auto better = copyThatWouldWork(context, group, lack.library);
    if (better != BinaryId::None) {
        finding.evidence.push_back(fmt::format("It hides {}, which would work.", context.path(better)));
        finding.related.push_back(context.path(better));
    }
    const auto owner = context.owner(lack.library);
    if (better != BinaryId::None && request != nullptr && comesFromVariable(request->candidates.back().rule)) {
        finding.fix = fmt::format("Take {} out of {}.", parentPath(request->candidates.back().path),
                                  nameOf(request->candidates.back().rule));
    } else if (owner != PackageId::None && environment.package(owner).installer != Installer::Dpkg) {
        finding.fix = fmt::format("Upgrade {}, which supplies the old library.", context.label(lack.library));
        addCommand(finding, upgradeCommand(environment, {owner}));
    } else if (environment.kind == TargetKind::Conda && name.starts_with("libstdc++") && better == BinaryId::None) {
        finding.fix = "Give the environment a C++ runtime of its own.";
        addCommand(finding,
                   installCommand(environment, PackageId::None,
                                  {"libstdcxx-ng" + (lack.release.empty() ? "" : ">=" + lack.release)}));
    } else {
        finding.fix = fmt::format("Use a newer system or container image, or a conda environment, which brings its own "
                                  "runtime. Otherwise take an older release of {}, or build it from source here.",
                                  context.label(group.file));
        addCommand(finding, rebuildCommand(environment, context.owner(group.file)));
    }
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto& load = *group.attempt.load;
    std::optional<Lack> newest;
    for (const auto& failure : group.failures)
        if (const auto lack = lackOf(context, failure, load); lack
            && (!newest || (lack->runtime == newest->runtime && compareVersions(lack->release, newest->release) > 0)))
            newest = lack;
    if (!newest)
        return std::nullopt;
    Finding finding{.kind = FindingKind::RuntimeTooOld, .related = {context.path(newest->library)}};
    if (newest->runtime == Runtime::Glibc)
        wordGlibc(context, group, *newest, finding);
    else
        wordCompilerRuntime(context, group, *newest, finding);
    context.addPackage(finding, group.file);
    context.addPackage(finding, newest->library);
    const auto isSameRuntime = [&](const Failure& failure) {
        const auto lack = lackOf(context, failure, load);
        return lack && lack->runtime == newest->runtime;
    };
    for (const auto& failure : take(group, isSameRuntime))
        if (failure.kind == Failure::Kind::SymbolMissing)
            finding.symbols.push_back({.name = failure.name, .neededBy = context.path(group.file)});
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
