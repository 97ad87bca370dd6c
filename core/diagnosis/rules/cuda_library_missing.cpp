#include "core/diagnosis/cuda_survey.h"
#include "core/diagnosis/rule.h"
#include "core/facts/cuda.h"
#include "core/loader/assumptions.h"

// A CUDA build that lacks the libraries to run.
namespace ldscope {
namespace {

// Then it is off the search path, or was deleted from its package. Other rules explain those.
bool wasInstalled(const Environment& environment, std::string_view name)
{
    const auto listsIt = [&](const Package& package) { return listsFileNamed(package.nativeFiles, name); };
    return listsFileNamed(environment.files, name) || std::ranges::any_of(environment.packages, listsIt);
}

std::string copyInToolkits(const Environment& environment, std::string_view name)
{
    for (const auto& toolkit : findCudaToolkits(environment))
        for (const auto& folder : toolkit.libraryFolders)
            if (auto path = joinPath(folder, name); environment.source->isFile(path))
                return path;
    return {};
}

Facts absentCudaPackages(const Environment& environment, PackageId package)
{
    Facts facts{{"requirer", package}};
    if (package == PackageId::None)
        return facts;
    for (const auto& requirement : requirementsOf(environment, environment.package(package))) {
        if (requirement.isAbsent() && isCudaPackage(normalPackageName(requirement.name))) {
            facts.add("violations", factsOfViolation(package, requirement));
            facts.add("absent", requirement.conda ? requirement.specification() : requirement.text);
        }
    }
    return facts;
}

} // namespace

Found cudaLibraryMissing(RuleContext& context, const FailureGroup& group)
{
    const auto& environment = context.environment();
    const std::string name(fileName(group.failures.front().name));
    if (group.file == BinaryId::None || !isCudaLibrary(name) || wasInstalled(environment, name))
        return std::nullopt;
    Diagnosis found{.cause = Cause::CudaLibrariesMissing,
                    .key = context.ownerKey(group.file),
                    .severity = errorIf(group.need == Need::Always),
                    .packages = {context.owner(group.file)}};
    if (const auto copy = copyInToolkits(environment, name); !copy.empty()) {
        found.cause = Cause::CudaLibraryOnlyInToolkit;
        found.key = context.display(parentPath(copy));
        found.facts = {{"wanted", name}, {"folder", parentPath(copy)}};
        found.relatedPaths = {copy};
        return found;
    }
    Strings missing;
    for (const auto& failure : group.attempt.load->failures)
        if (failure.kind == Failure::Kind::LibraryMissing && isCudaLibrary(failure.name))
            addUnique(missing, failure.name);
    found.facts = absentCudaPackages(environment, context.owner(group.file));
    found.facts.add("missing", missing);
    return found;
}

} // namespace ldscope
