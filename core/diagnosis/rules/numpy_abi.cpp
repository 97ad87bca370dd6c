#include "core/diagnosis/rule.h"
#include "core/facts/table.h"

// NumPy's C API is fetched at run time from a module that its header names, so no symbol shows which NumPy a file was
// built for. The strings in its constant data do: see resources/facts/numpy_builds.tsv.
namespace ldscope {
namespace {

struct NumpyRelease {
    std::string package;
    std::string_view version;
    std::string_view apiModule;
    std::string_view oldApiModule;
};

NumpyRelease breakingRelease()
{
    const auto row = factTable("numpy_releases").front();
    return {std::string(row.at(0)), row.at(1), row.at(2), row.at(3)};
}

struct NumpyBuild {
    std::string_view outcome = "works";
    std::string_view error;
};

NumpyBuild numpyBuildOf(const Binary& binary)
{
    static const auto table = factTable("numpy_builds");
    const auto has = [&](std::string_view marker) { return std::ranges::contains(binary.markers, marker); };
    for (const auto& row : table)
        if (!binary.markers.empty() && std::ranges::all_of(split(row.at(0), ','), has))
            return {row.at(1), row.at(2) == "-" ? "" : row.at(2)};
    return {};
}

// The files outrank the metadata, which a second installer may have left behind.
std::optional<PackageId> findNewNumpy(RuleContext& context, const NumpyRelease& release)
{
    auto& modules = context.modules();
    if (const auto& core = modules.at(modules.find(release.apiModule)); core.native)
        return context.owner(context.binaryAt(core.file));
    const auto package = context.environment().findPackage(release.package);
    if (package == PackageId::None || modules.at(modules.find(release.oldApiModule)).native
        || compareVersions(context.environment().package(package).version, release.version) < 0)
        return std::nullopt;
    return package;
}

bool canBeLoaded(const BinaryResult& binary)
{
    return binary.inTarget && binary.load
        && !std::ranges::contains(binary.load->failures, Failure::Kind::ForeignAbiTag, &Failure::kind)
        && (binary.role == Role::Extension || binary.need != Need::Unused);
}

Diagnosis builtForOldNumpy(const RuleContext& context, const std::vector<BinaryId>& files, PackageId numpy,
                           const NumpyRelease& release)
{
    const auto error = numpyBuildOf(context.facts(files.front())).error;
    const bool fails = !error.empty();
    Diagnosis found{.cause = Cause::BuiltForNumpy1,
                    .key = release.package + (fails ? "" : ", unchecked"),
                    .facts = {{"example", files.front()}, {"numpy", numpy}, {"error", error}},
                    .severity = errorIf(fails),
                    .binaries = files};
    Strings ranges;
    for (const auto id : files) {
        if (fails && context.binary(id).role == Role::Extension)
            found.failAfterLoading.push_back(id);
        const auto owner = context.owner(id);
        if (std::ranges::contains(found.packages, owner))
            continue;
        found.facts.add("culprits", id);
        if (owner == PackageId::None)
            continue;
        found.packages.push_back(owner);
        for (const auto& requirement : requirementsOf(context.environment(), context.environment().package(owner))) {
            if (requirement.violated && requirement.installed == numpy) {
                found.facts.add("violations", factsOfViolation(owner, requirement));
                addUnique(ranges, requirement.specification());
            }
        }
    }
    found.facts.add("ranges", ranges.empty() ? Strings{release.package + "<" + std::string(release.version)} : ranges);
    found.packages.push_back(numpy);
    return found;
}

// A module may fetch the API only once it meets an array. The message of import_array() shows one that fetches it as
// it starts, and a requirement shows that NumPy was meant to be there.
Diagnoses numpyAbsent(const RuleContext& context, const NumpyRelease& release)
{
    const auto& environment = context.environment();
    Diagnosis found{.cause = Cause::NumpyAbsent, .key = release.package};
    Strings ranges;
    for (const auto& [id, binary] : context.files()) {
        if (binary.role != Role::Extension || !canBeLoaded(binary)
            || !std::ranges::contains(binary.facts->markers, "multiarray failed to import"))
            continue;
        auto requirements = binary.package == PackageId::None
            ? std::vector<Requirement>()
            : requirementsOf(environment, environment.package(binary.package));
        std::ranges::stable_sort(requirements, {}, &Requirement::kind);
        const auto stated = std::ranges::find(requirements, release.package,
                                              [](const Requirement& one) { return normalPackageName(one.name); });
        if (stated == requirements.end() ? binary.need != Need::Always : stated->kind != Requirement::Kind::Needed)
            continue;
        found.binaries.push_back(id);
        if (std::ranges::contains(found.packages, binary.package))
            continue;
        found.packages.push_back(binary.package);
        found.facts.add("culprits", id);
        if (stated != requirements.end()) {
            found.facts.add("violations", factsOfViolation(binary.package, *stated));
            addUnique(ranges, stated->specification());
        }
    }
    if (found.binaries.empty())
        return {};
    found.failAfterLoading = found.binaries;
    found.facts.add({{"example", found.binaries.front()},
                     {"requirer", found.packages.front()},
                     {"ranges", ranges.empty() ? Strings{release.package} : ranges}});
    return {found};
}

} // namespace

Diagnoses numpyAbi(RuleContext& context)
{
    const auto release = breakingRelease();
    // Without an interpreter, as for wheels or a lone folder, NumPy may be somewhere else.
    if (const auto& python = context.environment().interpreter; python && !python->path.empty()
        && context.modules().at(context.modules().find(release.package)).kind == Module::Kind::Absent)
        return numpyAbsent(context, release);

    std::map<std::string_view, std::vector<BinaryId>> byOutcome;
    for (const auto& [id, binary] : context.files()) {
        if (const auto outcome = numpyBuildOf(*binary.facts).outcome;
            outcome != "works" && canBeLoaded(binary) && !binary.module.starts_with(release.package + "."))
            byOutcome[outcome].push_back(id);
    }
    Diagnoses found;
    if (const auto numpy = byOutcome.empty() ? std::nullopt : findNewNumpy(context, release))
        for (const auto& [outcome, files] : byOutcome)
            found.push_back(builtForOldNumpy(context, files, *numpy, release));
    return found;
}

Found numpyAbi(const ReportedFailure& failure, const ReportedMachine& /*machine*/)
{
    if (failure.symptom != Symptom::NumpyAbi && failure.symptom != Symptom::NumpyImport)
        return std::nullopt;
    const auto numpy = breakingRelease().package;
    // NumPy raises the error itself, so its own frame in a traceback says nothing of the culprit.
    const Facts facts{{"namesCulprit", !failure.package.empty() && failure.package != numpy}};
    if (failure.has(Hint::ForNumpy1))
        return diagnosed(Confidence::Certain, Cause::BuiltForNumpy1, numpy, facts);
    return diagnosed(failure.symptom == Symptom::NumpyImport ? Confidence::Possible : Confidence::Likely,
                     Cause::BuiltForOtherNumpy, numpy, facts);
}

} // namespace ldscope
