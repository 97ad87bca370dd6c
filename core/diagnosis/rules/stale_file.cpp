#include "core/diagnosis/rule.h"
#include "core/environment/file_names.h"
#include "core/environment/packages/packages.h"

// A file in a failure is not the one that its package installed: it is left over, changed, or overwritten by another's.
namespace ldscope {
namespace {

// Hashing one of PyTorch's libraries would take longer than all the rest, and another build has another size.
constexpr std::uint64_t largestHashed = std::uint64_t{32} << 20U;

// Nothing where the manifest gives neither size nor hash.
std::optional<bool> isAsInstalled(const RuleContext& context, PackageId package, BinaryId file)
{
    const auto& environment = context.environment();
    const auto& path = context.realPath(file);
    for (const auto& listed : installedFiles(environment, environment.package(package), fileName(path))) {
        if (environment.source->realPath(listed.path) != path)
            continue;
        if (listed.size && *listed.size != context.facts(file).fileSize)
            return false;
        if (context.facts(file).fileSize > largestHashed)
            return listed.size ? std::optional(true) : std::nullopt;
        if (const auto hash = listed.sha256.empty() ? "" : environment.source->sha256(path).value_or(""); !hash.empty())
            return hash == listed.sha256;
    }
    return std::nullopt;
}

Found leftoverFile(const RuleContext& context, BinaryId file)
{
    const auto& owner = context.environment().package(context.owner(file));
    if (!owner.editableRoot.empty() || installedFiles(context.environment(), owner).empty())
        return std::nullopt;
    return Diagnosis{.cause = Cause::LeftoverFile, .key = context.path(file), .packages = {context.owner(file)}};
}

Found replacedFile(const RuleContext& context, BinaryId file, const std::vector<PackageId>& owners)
{
    std::vector<PackageId> intact;
    for (const auto owner : owners)
        if (isAsInstalled(context, owner, file).value_or(owners.size() == 1))
            intact.push_back(owner);
    if (intact.size() == owners.size())
        return std::nullopt;
    return Diagnosis{.cause = owners.size() > 1 ? Cause::OverwrittenFile : Cause::ChangedFile,
                     .key = context.ownerKey(file),
                     .facts = {{"owners", owners}, {"intact", intact}},
                     .packages = owners};
}

} // namespace

Found staleFile(RuleContext& context, const FailureGroup& group)
{
    if (group.need == Need::Unused)
        return std::nullopt;
    const auto mismatch = findMismatch(context, group);
    for (const auto file :
         {group.file, group.failures.front().file, mismatch ? mismatch->offered.provider : BinaryId::None}) {
        const auto owner = context.owner(file);
        if (owner == PackageId::None || context.environment().package(owner).installer == Installer::Dpkg)
            continue;
        const auto owners = context.simulation().ownership().listedBy(context.realPath(file));
        auto found = owners.empty() ? leftoverFile(context, file) : replacedFile(context, file, owners);
        if (!found)
            continue;
        // A leftover that no Python code asks for harms nobody, and an optional module may well lack a library.
        const bool mayBeHarmless = owners.empty() ? group.attempt.origin.module == ModuleId::None
                                                  : group.kind() == Failure::Kind::LibraryMissing;
        found->severity = errorIf(group.need == Need::Always || !mayBeHarmless);
        found->facts.add("file", file);
        found->binaries = {file};
        found->symbols = symbolsWithNearest(context, group);
        return found;
    }
    return std::nullopt;
}

// "cannot import name 'f' from 'pkg._C' (…/_C.so)": the file loads, so it is of another release than its importer.
Found staleFile(const ReportedFailure& failure, const ReportedMachine& /*machine*/)
{
    if (failure.symptom != Symptom::NoModule || !isLibraryName(leafOf(failure.file)))
        return std::nullopt;
    return diagnosed(Confidence::Likely, Cause::LeftoverFile, failure.module);
}

} // namespace ldscope
