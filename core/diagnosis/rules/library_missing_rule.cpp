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

bool blameItsPackage(const Inquiry& inquiry, const Incident& incident, const std::string& name, Finding& finding)
{
    const auto& environment = inquiry.environment();
    const auto listsIt = [&](const Package& package) {
        return std::ranges::any_of(package.nativeFiles, [&](const std::string& path) {
            return fileName(path) == name && !environment.source->isFile(path);
        });
    };
    const auto lister = std::ranges::find_if(environment.packages, listsIt);
    auto package = static_cast<PackageId>(lister - environment.packages.begin());
    if (lister != environment.packages.end()) {
        finding.summary = fmt::format("{} installed {}, but the file is gone.", lister->label(), name);
    } else if (hasHashedName(name) && inquiry.owner(incident.file) != PackageId::None) {
        package = inquiry.owner(incident.file);
        finding.summary = fmt::format("{} needs {}, which should have come with it.", askerOf(inquiry, incident), name);
    } else {
        return false;
    }
    inquiry.involve(finding, package);
    finding.severity = Severity::Error;
    finding.fix = fmt::format("Reinstall {}.", environment.package(package).label());
    finding.cause = "files of " + normalPackageName(environment.package(package).name);
    addCommand(finding, reinstallCommand(environment, package));
    return true;
}

bool blameTheSystem(const Inquiry& inquiry, const std::string& name, Finding& finding)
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
    const auto& source = *inquiry.environment().source;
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
void addAbsentImports(const Inquiry& inquiry, PackageId owner, std::vector<Requirement>& unmet)
{
    for (const auto& [absence, always] : inquiry.judgement().missingModules) {
        const auto& module = inquiry.simulation().modules().at(absence.module);
        if (always && module.parent == ModuleId::None && !module.standard
            && packageOfModule(inquiry, absence.origin.module) == owner
            && !std::ranges::contains(unmet, module.name, &Requirement::name))
            unmet.push_back({.name = module.name, .text = module.name});
    }
}

// A requirement that is not met explains the libraries that sound like it, and their fellows in the same file.
bool blameARequirement(const Inquiry& inquiry, const Incident& incident, Finding& finding)
{
    const auto& environment = inquiry.environment();
    const auto owner = inquiry.owner(incident.file);
    if (owner == PackageId::None)
        return false;
    auto unmet = requirementsOf(environment, environment.package(owner));
    std::erase_if(unmet, [](const Requirement& one) {
        return !one.violated && (one.kind != Requirement::Kind::Needed || one.installed != PackageId::None);
    });
    addAbsentImports(inquiry, owner, unmet);
    const auto soundsLike = [&](const Requirement& requirement) {
        const auto words = normalPackageName(requirement.name);
        return std::ranges::any_of(incident.attempt.load->failures, [&](const Failure& failure) {
            const auto core = coreOf(failure.name);
            return failure.kind == Failure::Kind::LibraryMissing && core.size() > 1
                && (words.contains(core) || (coreOf(words).size() > 2 && core.starts_with(coreOf(words))));
        });
    };
    auto culprit = std::ranges::find_if(unmet, soundsLike);
    if (culprit == unmet.end() && unmet.size() == 1 && incident.need == Need::Always)
        culprit = unmet.begin();
    if (culprit == unmet.end())
        return false;
    finding.severity = Severity::Error;
    finding.evidence.push_back(describeViolation(environment, owner, *culprit));
    finding.fix = fmt::format("Install {}.", culprit->text);
    finding.cause = "requirement " + normalPackageName(culprit->name);
    addCommand(finding, installCommand(environment, owner, {culprit->name + culprit->range}));
    inquiry.involve(finding, owner);
    inquiry.involve(finding, culprit->installed);
    return true;
}

// Libraries that one file lacks and whose names start alike, as Qt's do, come from one place.
Strings familyOf(const Incident& incident)
{
    constexpr std::size_t sharedLetters = 3;
    const auto start = coreOf(incident.failures.front().name).substr(0, sharedLetters);
    Strings names;
    for (const auto& failure : incident.attempt.load->failures)
        if (failure.kind == Failure::Kind::LibraryMissing && failure.requester == incident.failures.front().requester
            && coreOf(failure.name).substr(0, sharedLetters) == start)
            addUnique(names, std::string(fileName(failure.name)));
    std::ranges::sort(names);
    return names;
}

// libfoo.so.2 where libfoo.so.1 is wanted: another major version, which a link would only disguise.
bool blameAnotherVersion(const Inquiry& inquiry, const Incident& incident, const std::string& name, Finding& finding)
{
    for (const auto id : inquiry.analysis().ids()) {
        const auto& facts = inquiry.facts(id);
        const auto soname = fileName(facts.soname);
        if (soname == name || stemOf(soname) != stemOf(name) || facts.format != inquiry.environment().platform.format())
            continue;
        finding.evidence.push_back(
            fmt::format("{} is there, but that is another version, with another ABI.", inquiry.within(id)));
        finding.related = {inquiry.path(id)};
        inquiry.involve(finding, incident.file);
        inquiry.involve(finding, id);
        proposeMatchingBuilds(inquiry, finding, inquiry.owner(incident.file), inquiry.owner(id));
        finding.cause = "version of " + inquiry.party(id);
        return true;
    }
    return false;
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.kind() != Failure::Kind::LibraryMissing)
        return std::nullopt;
    const auto& failure = incident.failures.front();
    const std::string name(fileName(failure.name));
    const auto family = familyOf(incident);
    const bool isOptional = incident.need != Need::Always && incident.file != BinaryId::None;
    Finding finding{.kind = FindingKind::LibraryMissing,
                    .severity = severityOfAbsence(inquiry, incident),
                    .summary = fmt::format("{} needs {}, which {} not installed.",
                                           isOptional ? inquiry.within(incident.file) : askerOf(inquiry, incident),
                                           listInWords(family), family.size() == 1 ? "is" : "are"),
                    .fix = fmt::format("Install what provides {}{}.", listInWords(family),
                                       isOptional ? " if you need this module" : ""),
                    .evidence = {describeSearch(inquiry, failure.edge)},
                    .cause = family.front()};
    if (!blameItsPackage(inquiry, incident, name, finding) && !blameTheSystem(inquiry, name, finding)
        && !blameARequirement(inquiry, incident, finding))
        blameAnotherVersion(inquiry, incident, name, finding);
    if (incident.file == BinaryId::None)
        inquiry.involve(finding, packageOfModule(inquiry, incident.attempt.origin.module));
    return finding;
}

} // namespace

Rule libraryMissingRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
