#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// How a file that knows only NumPy 1 meets NumPy 2. See core/binary/markers.h.
enum class Clash : std::uint8_t {
    None,
    Refused,  // import_array() asks the old module for the C API, and NumPy 2 refuses
    TypeSize, // Cython compares the size of numpy.dtype with its header's
    Unchecked // pybind11 before 2.12 and rust-numpy get the API on first use, and misread what has moved
};

Clash clashOf(const Binary& binary)
{
    const auto has = [&](std::string_view marker) { return std::ranges::contains(binary.markers, marker); };
    if (has("numpy._core"))
        return Clash::None;
    if (has("_ARRAY_API") && (has("numpy.core._multiarray_umath") || has("module compiled against ABI version")))
        return Clash::Refused;
    if (has("numpy.core.multiarray failed to import"))
        return has("_ARRAY_API") ? Clash::Refused : Clash::TypeSize;
    return has("_ARRAY_API") && has("numpy.core.multiarray") ? Clash::Unchecked : Clash::None;
}

// The files outrank the metadata, which a second installer may have left behind.
std::optional<PackageId> findNumpy2(const RuleContext& context)
{
    auto& modules = context.simulation().modules();
    if (const auto& core = modules.at(modules.find("numpy._core._multiarray_umath")); core.native)
        return context.owner(context.simulation().catalog().probe(core.file).binary);
    const auto package = context.environment().findPackage("numpy");
    if (package == PackageId::None || modules.at(modules.find("numpy.core._multiarray_umath")).native
        || compareVersions(context.environment().package(package).version, "2") < 0)
        return std::nullopt;
    return package;
}

bool canBeLoaded(const BinaryResult& binary)
{
    return binary.inTarget && binary.load
        && !std::ranges::contains(binary.load->failures, Failure::Kind::ForeignAbiTag, &Failure::kind)
        && (binary.role == Role::Extension || binary.need != Need::Unused);
}

void proposeFix(const RuleContext& context, Finding& finding, const std::vector<PackageId>& packages, PackageId numpy)
{
    const auto& environment = context.environment();
    Strings ranges;
    for (const auto id : packages) {
        for (const auto& requirement : requirementsOf(environment, environment.package(id))) {
            if (requirement.violated && requirement.installed == numpy) {
                addUnique(finding.evidence, describeViolation(environment, id, requirement));
                addUnique(ranges, requirement.name + requirement.range);
            }
        }
    }
    if (ranges.empty())
        ranges = {"numpy<2"};
    finding.fix = fmt::format("Upgrade or rebuild {} for NumPy 2, or go back to {}.",
                              packages.size() > 1 ? "them" : "it", listInWords(ranges));
    addCommand(finding, upgradeCommand(environment, packages));
    addCommand(finding, installCommand(environment, numpy, ranges));
}

void report(RuleContext& context, const std::vector<BinaryId>& files, PackageId numpy)
{
    if (files.empty())
        return;
    const auto clash = clashOf(context.facts(files.front()));
    const bool fails = clash != Clash::Unchecked;
    Finding finding{.kind = FindingKind::NumpyAbiMismatch,
                    .severity = fails ? Severity::Error : Severity::Warning,
                    .cause = fails ? "numpy" : "numpy, unchecked"};
    Strings names;
    std::vector<PackageId> packages;
    for (const auto id : files) {
        finding.binaries.push_back(context.path(id));
        addUnique(names, context.label(id));
        context.addPackage(finding, id);
        if (context.owner(id) != PackageId::None && !std::ranges::contains(packages, context.owner(id)))
            packages.push_back(context.owner(id));
        if (fails && context.analysis().binary(id).role == Role::Extension)
            context.markFailing(id, "it was built for NumPy 1");
    }
    context.addPackage(finding, numpy);
    finding.summary = fmt::format("{} {} built for NumPy 1, and {} is installed{}.", listInWords(names),
                                  names.size() > 1 ? "were" : "was",
                                  numpy == PackageId::None ? "NumPy 2" : context.environment().package(numpy).label(),
                                  fails ? "" : ": the import works, but arrays may be misread");
    finding.evidence = {
        fmt::format("{} looks for NumPy's C API in numpy.core only. What is built for NumPy 2 tries numpy._core first.",
                    context.name(files.front()))};
    if (fails)
        finding.loaderMessage = clash == Clash::Refused
            ? "numpy.core.multiarray failed to import"
            : "numpy.dtype size changed, may indicate binary incompatibility";
    else
        finding.evidence.emplace_back(
            "It fetches the API when it first meets an array, with no check that would refuse NumPy 2.");
    proposeFix(context, finding, packages, numpy);
    context.add(std::move(finding));
}

void survey(RuleContext& context)
{
    std::vector<BinaryId> failing;
    std::vector<BinaryId> unchecked;
    for (const auto id : context.analysis().ids()) {
        const auto& binary = context.analysis().binary(id);
        if (const auto clash = clashOf(*binary.facts);
            clash != Clash::None && canBeLoaded(binary) && !binary.module.starts_with("numpy."))
            (clash == Clash::Unchecked ? unchecked : failing).push_back(id);
    }
    if (const auto numpy = failing.empty() && unchecked.empty() ? std::nullopt : findNumpy2(context)) {
        report(context, failing, *numpy);
        report(context, unchecked, *numpy);
    }
}

} // namespace

Rule numpyAbiMismatchRule()
{
    return {.precedence = Precedence::Runtime, .survey = survey};
}

} // namespace ldscope
