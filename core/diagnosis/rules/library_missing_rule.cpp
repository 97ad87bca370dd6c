#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/file_names.h"
#include "core/loader/elf/system_libraries.h"
#include "core/loader/process_base.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// "libQt6Core.so.6" gives "qt6core".
std::string coreOf(std::string_view name)
{
    auto stem = stemOf(fileName(name));
    stem.remove_prefix(stem.starts_with("lib") ? 3 : 0);
    return lowercase(stem);
}

bool blameItsPackage(const RuleContext& context, const FailureGroup& group, const std::string& name, Finding& finding)
{
    const auto& environment = context.environment();
    const auto listsIt = [&](const Package& package) {
        return std::ranges::any_of(package.nativeFiles, [&](const std::string& path) {
            return fileName(path) == name && !environment.source->isFile(path);
        });
    };
    const auto lister = std::ranges::find_if(environment.packages, listsIt);
    auto package = static_cast<PackageId>(lister - environment.packages.begin());
    if (lister != environment.packages.end()) {
        finding.summary = fmt::format("{} installed {}, but the file is gone.", lister->label(), name);
    } else if (hasHashedName(name) && context.owner(group.file) != PackageId::None) {
        package = context.owner(group.file);
        finding.summary = fmt::format("{} needs {}, which should have come with it.", askerOf(context, group), name);
    } else {
        return false;
    }
    context.addPackage(finding, package);
    finding.severity = Severity::Error;
    finding.fix = fmt::format("Reinstall {}.", environment.package(package).label());
    finding.cause = "files of " + normalPackageName(environment.package(package).name);
    addCommand(finding, reinstallCommand(environment, package));
    return true;
}

bool blameTheSystem(const RuleContext& context, const std::string& name, Finding& finding)
{
    if (const auto supplier = outsideSupplierOf(name); !supplier.empty()) {
        finding.evidence.push_back(fmt::format("It comes with {}, never with a Python package.", supplier));
        finding.fix = fmt::format(
            "Install {} if you need this module, or take a build of the package that does without.", supplier);
        finding.cause = supplier;
        return true;
    }
    const auto* system = findSystemLibrary(name);
    if (system == nullptr)
        return false;
    const auto& source = *context.environment().source;
    finding.evidence.emplace_back("Wheels leave this library to the system, and small container images often lack it.");
    finding.fix = fmt::format("Install the system package that has it: {} on Debian and Ubuntu, {} on Fedora and RHEL.",
                              system->debianPackage, system->fedoraPackage);
    if (source.isFile("/var/lib/dpkg/status"))
        finding.commands = {fmt::format("sudo apt-get install {}", system->debianPackage)};
    else if (source.isDirectory("/var/lib/rpm"))
        finding.commands = {fmt::format("sudo dnf install {}", system->fedoraPackage)};
    finding.cause = system->debianPackage;
    return true;
}

// What a package always imports it requires, whatever its metadata says.
void addAbsentImports(const RuleContext& context, PackageId owner, std::vector<Requirement>& unmet)
{
    for (const auto& [absence, always] : context.simulated().missingModules) {
        const auto& module = context.simulation().modules().at(absence.module);
        if (always && module.parent == ModuleId::None && !module.standard
            && packageOfModule(context, absence.origin.module) == owner
            && !std::ranges::contains(unmet, module.name, &Requirement::name))
            unmet.push_back({.name = module.name, .text = module.name});
    }
}

// A requirement that is not met explains the libraries that sound like it, and their fellows in the same file.
bool blameARequirement(const RuleContext& context, const FailureGroup& group, Finding& finding)
{
    const auto& environment = context.environment();
    const auto owner = context.owner(group.file);
    if (owner == PackageId::None)
        return false;
    auto unmet = requirementsOf(environment, environment.package(owner));
    std::erase_if(unmet, [](const Requirement& one) {
        return !one.violated && (one.kind != Requirement::Kind::Needed || one.installed != PackageId::None);
    });
    addAbsentImports(context, owner, unmet);
    const auto soundsLike = [&](const Requirement& requirement) {
        const auto words = normalPackageName(requirement.name);
        return std::ranges::any_of(group.attempt.load->failures, [&](const Failure& failure) {
            const auto core = coreOf(failure.name);
            return failure.kind == Failure::Kind::LibraryMissing && core.size() > 1
                && (words.contains(core) || (coreOf(words).size() > 2 && core.starts_with(coreOf(words))));
        });
    };
    auto culprit = std::ranges::find_if(unmet, soundsLike);
    if (culprit == unmet.end() && unmet.size() == 1 && group.need == Need::Always)
        culprit = unmet.begin();
    if (culprit == unmet.end())
        return false;
    finding.severity = Severity::Error;
    finding.evidence.push_back(describeViolation(environment, owner, *culprit));
    finding.fix = fmt::format("Install {}.", culprit->text);
    finding.cause = "requirement " + normalPackageName(culprit->name);
    addCommand(finding, installCommand(environment, owner, {culprit->name + culprit->range}));
    context.addPackage(finding, owner);
    context.addPackage(finding, culprit->installed);
    return true;
}

// Libraries that one file lacks and whose names start alike, as Qt's do, come from one place.
Strings familyOf(const FailureGroup& group)
{
    constexpr std::size_t sharedLetters = 3;
    const auto start = coreOf(group.failures.front().name).substr(0, sharedLetters);
    Strings names;
    for (const auto& failure : group.attempt.load->failures)
        if (failure.kind == Failure::Kind::LibraryMissing && failure.requester == group.failures.front().requester
            && coreOf(failure.name).substr(0, sharedLetters) == start)
            addUnique(names, std::string(fileName(failure.name)));
    std::ranges::sort(names);
    return names;
}

// libfoo.so.2 where libfoo.so.1 is wanted: another major version, which a link would only disguise.
bool blameAnotherVersion(const RuleContext& context, const FailureGroup& group, const std::string& name,
                         Finding& finding)
{
    for (const auto id : context.analysis().ids()) {
        const auto& facts = context.facts(id);
        const auto soname = fileName(facts.soname);
        if (soname == name || stemOf(soname) != stemOf(name) || facts.format != context.environment().platform.format())
            continue;
        finding.evidence.push_back(
            fmt::format("{} is there, but that is another version, with another ABI.", context.describeFile(id)));
        finding.related = {context.path(id)};
        context.addPackage(finding, group.file);
        context.addPackage(finding, id);
        proposeMatchingBuilds(context, finding, context.owner(group.file), context.owner(id));
        finding.cause = "version of " + context.ownerKey(id);
        return true;
    }
    return false;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::LibraryMissing)
        return std::nullopt;
    const auto& failure = group.failures.front();
    const std::string name(fileName(failure.name));
    const auto family = familyOf(group);
    const bool isOptional = group.need != Need::Always && group.file != BinaryId::None;
    Finding finding{.kind = FindingKind::LibraryMissing,
                    .severity = severityOfAbsence(context, group),
                    .summary = fmt::format("{} needs {}, which {} not installed.",
                                           isOptional ? context.describeFile(group.file) : askerOf(context, group),
                                           listInWords(family), family.size() == 1 ? "is" : "are"),
                    .fix = fmt::format("Install what provides {}{}.", listInWords(family),
                                       isOptional ? " if you need this module" : ""),
                    .evidence = {describeSearch(context, failure.edge)},
                    .cause = family.front()};
    if (!blameItsPackage(context, group, name, finding) && !blameTheSystem(context, name, finding)
        && !blameARequirement(context, group, finding))
        blameAnotherVersion(context, group, name, finding);
    if (group.file == BinaryId::None)
        context.addPackage(finding, packageOfModule(context, group.attempt.origin.module));
    return finding;
}

} // namespace

Rule libraryMissingRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
