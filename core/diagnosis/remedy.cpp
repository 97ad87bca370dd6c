#include "core/diagnosis/remedy.h"

#include "core/diagnosis/clues.h"
#include "core/environment/wheel_tags.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// A name from metadata must not turn into an option.
std::string argument(std::string_view text)
{
    return shellWord(text.starts_with('-') ? "./" + std::string(text) : std::string(text));
}

std::string install(const Environment& environment, Installer installer, std::string_view options, const Strings& what)
{
    const auto python = environment.interpreter ? environment.interpreter->path : "";
    std::string command;
    switch (installer) {
    case Installer::Unknown:
        return {};
    case Installer::Pip:
        command = (python.empty() ? "python" : shellWord(python)) + " -m pip install";
        break;
    case Installer::Uv:
        command = "uv pip install" + (python.empty() ? "" : " --python " + shellWord(python));
        break;
    case Installer::Conda:
        command = "conda install --prefix " + shellWord(environment.root);
        break;
    case Installer::Dpkg:
        command = "sudo apt-get install";
        break;
    }
    if (!options.empty())
        command.append(" ").append(options);
    for (const auto& item : what)
        command += " " + argument(item);
    return command;
}

std::string pinned(const Package& package)
{
    if (package.version.empty() || package.installer == Installer::Dpkg)
        return package.name;
    return package.name + (package.installer == Installer::Conda ? "=" : "==") + package.version;
}

} // namespace

std::string reinstallCommand(const Environment& environment, PackageId package)
{
    if (package == PackageId::None)
        return {};
    const auto& owner = environment.package(package);
    if (!owner.editableRoot.empty())
        return rebuildCommand(environment, package);
    const auto* options = owner.installer == Installer::Dpkg ? "--reinstall" : "--force-reinstall --no-deps";
    return install(environment, owner.installer, options, {pinned(owner)});
}

std::string upgradeCommand(const Environment& environment, const std::vector<PackageId>& packages)
{
    Strings names;
    auto installer = Installer::Unknown;
    for (const auto id : packages) {
        if (id == PackageId::None)
            continue;
        if (names.empty())
            installer = environment.package(id).installer;
        if (environment.package(id).installer == installer)
            addUnique(names, environment.package(id).name);
    }
    if (installer == Installer::Conda)
        return "conda update"
            + install(environment, installer, "", names).substr(std::string_view("conda install").size());
    return install(environment, installer, installer == Installer::Dpkg ? "--only-upgrade" : "--upgrade", names);
}

std::string rebuildCommand(const Environment& environment, PackageId package)
{
    if (package == PackageId::None)
        return {};
    const auto& owner = environment.package(package);
    if (owner.installer != Installer::Pip && owner.installer != Installer::Uv)
        return {};
    if (!owner.editableRoot.empty())
        return install(environment, owner.installer, "-v --no-deps --no-build-isolation -e", {owner.editableRoot});
    return install(environment, owner.installer,
                   "--force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary",
                   {owner.name, pinned(owner)});
}

std::string installCommand(const Environment& environment, PackageId like, const Strings& specifications)
{
    const auto usual = environment.kind == TargetKind::Conda ? Installer::Conda : Installer::Pip;
    return install(environment, like == PackageId::None ? usual : environment.package(like).installer, "",
                   specifications);
}

std::string installPrefix(const Environment& environment, Installer installer, std::string_view options)
{
    return install(environment, installer, options, {});
}

void addCommand(Finding& finding, std::string command)
{
    if (!command.empty())
        addUnique(finding.commands, std::move(command));
}

std::string describeViolation(const Environment& environment, PackageId package, const Requirement& requirement)
{
    const auto asker = environment.package(package).label();
    if (requirement.installed == PackageId::None)
        return fmt::format("{} requires {}, which is not installed.", asker, requirement.text);
    return fmt::format("{} requires {}, but {} is installed.", asker, requirement.text,
                       environment.package(requirement.installed).label());
}

void proposeMatchingBuilds(const RuleContext& context, Finding& finding, PackageId package, PackageId provider)
{
    const auto& environment = context.environment();
    if (package == PackageId::None) {
        finding.fix =
            "Rebuild the file against the libraries that are installed, or install those that it was built against.";
        return;
    }
    const auto& owner = environment.package(package);
    if (provider == package) {
        finding.fix = fmt::format("The files of {} come from different builds. Reinstall it.", owner.label());
        addCommand(finding, reinstallCommand(environment, package));
        return;
    }
    provider = projectOf(environment, provider);
    auto violated = requirementsOf(environment, owner);
    std::erase_if(violated, [&](const Requirement& requirement) {
        return !requirement.violated
            || (provider != PackageId::None && projectOf(environment, requirement.installed) != provider);
    });
    if (const auto direct = std::ranges::find(violated, provider, &Requirement::installed); direct != violated.end())
        violated = {*direct};
    if (!violated.empty()) {
        Strings ranges;
        Strings installed;
        for (const auto& requirement : violated) {
            addUnique(finding.evidence, describeViolation(environment, package, requirement));
            context.addPackage(finding, requirement.installed);
            addUnique(ranges, requirement.name + requirement.range);
            addUnique(installed, environment.package(requirement.installed).label());
        }
        finding.fix = fmt::format("Install a release of {} that is built for {}, or keep {} and install {}.",
                                  owner.name, listInWords(installed), owner.label(), listInWords(ranges));
        addCommand(finding, upgradeCommand(environment, {package}));
        addCommand(finding, installCommand(environment, package, ranges));
        return;
    }
    const auto other =
        provider == PackageId::None ? "the libraries that are installed" : environment.package(provider).label();
    if (!owner.editableRoot.empty()) {
        finding.fix = fmt::format("Rebuild {} against {}.", owner.name, other);
    } else {
        finding.fix = fmt::format("Install a release of {} that is built for {}{}.", owner.name, other,
                                  owner.installer == Installer::Conda ? "" : ", or build it from source here");
        addCommand(finding, upgradeCommand(environment, {package}));
    }
    addCommand(finding, rebuildCommand(environment, package));
}

void proposeNativeBuild(const RuleContext& context, Finding& finding, const FailureGroup& group, BinaryId file)
{
    const auto& environment = context.environment();
    const auto platform = describe(environment.platform);
    const auto package = context.owner(file);
    context.addPackage(finding, package);
    if (group.need != Need::Always && hasNativeTwin(context, file)) {
        finding.severity = Severity::Note;
        finding.fix = "Nothing to do: the package has another build of this file, which suits this platform.";
    } else if (package == PackageId::None) {
        finding.fix = fmt::format("Replace the file with a build for {}.", platform);
    } else if (const auto& owner = environment.package(package);
               !owner.wheelTags.empty() && fitsPlatform(parseWheelTags(owner.wheelTags), environment.platform)) {
        finding.fix = fmt::format("This release of {} is packaged wrongly, so installing it again will not help. Take "
                                  "another release of it or, if another package pulled it in, of that package.",
                                  owner.name);
        addCommand(finding, upgradeCommand(environment, {package}));
    } else {
        finding.fix = fmt::format("Install {} again on this system, so that its installer picks the build for {}.",
                                  owner.label(), platform);
        addCommand(finding, reinstallCommand(environment, package));
    }
}

} // namespace ldscope
