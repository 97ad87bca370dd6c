#include "core/diagnosis/cuda_survey.h"
#include "core/diagnosis/rule.h"
#include "core/facts/cuda.h"
#include "core/facts/table.h"

// A plugin that native code opens for a GPU was built for one major release of CUDA, and there is only another.
namespace ldscope {
namespace {

// Those of the target first, then those of the system's toolkits.
Strings cudaLibrariesOf(const Environment& environment)
{
    auto paths = environment.files;
    for (const auto& toolkit : findCudaToolkits(environment))
        for (const auto& folder : toolkit.libraryFolders)
            for (const auto& entry : environment.source->entries(folder))
                paths.push_back(joinPath(folder, entry.name));
    std::erase_if(paths, [](const std::string& path) { return cudaMajorOf(fileName(path)).empty(); });
    return paths;
}

// A copy of the right release may be off the search path, but then the program can still load it first.
BinaryId onlyOtherRelease(RuleContext& context, const Strings& libraries, std::string_view wanted)
{
    auto other = BinaryId::None;
    for (const auto& path : libraries) {
        if (coreOf(path) != coreOf(wanted))
            continue;
        if (cudaMajorOf(fileName(path)) == cudaMajorOf(wanted))
            return BinaryId::None;
        if (other == BinaryId::None)
            other = context.binaryAt(path);
    }
    return other;
}

Found forOtherRelease(RuleContext& context, const FailureGroup& group, std::string_view occasion)
{
    const auto libraries = cudaLibrariesOf(context.environment());
    for (const auto& failure : group.failures) {
        const auto major = cudaMajorOf(failure.name);
        const auto other = major.empty() ? BinaryId::None : onlyOtherRelease(context, libraries, failure.name);
        if (other != BinaryId::None)
            return Diagnosis{.cause = Cause::OtherCudaMajor,
                             .key = context.ownerKey(group.file),
                             .facts = {{"asker", group.file},
                                       {"opened", group.file},
                                       {"loadedAsPlugin", occasion},
                                       {"wanted", failure.name},
                                       {"wantedMajor", major},
                                       {"present", other},
                                       {"presentMajor", cudaMajorOf(context.name(other))}},
                             .severity = Severity::Warning,
                             .binaries = {group.file},
                             .related = {other},
                             .packages = context.owners({group.file, other}),
                             .failures = group.failures};
    }
    return std::nullopt;
}

} // namespace

Diagnoses gpuPlugin(RuleContext& context)
{
    static const auto table = factTable("gpu_plugins");
    Diagnoses all;
    // A plugin that something visibly loads has been judged by the rules for failed loads.
    for (const auto& group : context.simulated().failureGroups)
        if (group.need == Need::Unused && group.file != BinaryId::None && group.kind() == Failure::Kind::LibraryMissing)
            if (const auto* row = rowMatching(table, context.name(group.file)))
                if (auto found = forOtherRelease(context, group, row->at(1)))
                    all.push_back(*std::move(found));
    return all;
}

} // namespace ldscope
