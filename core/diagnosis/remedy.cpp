#include "core/diagnosis/remedy.h"

namespace ldscope {
namespace {

// A name from metadata must not turn into an option.
std::string installerArgument(std::string_view text)
{
    return shellWord(text.starts_with('-') ? "./" + std::string(text) : std::string(text));
}

std::string installerCall(const Environment& environment, Installer installer, std::string_view options,
                          const Strings& what, std::string_view condaVerb = "install")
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
        command = "conda " + std::string(condaVerb) + " --prefix " + shellWord(environment.root);
        break;
    case Installer::Dpkg:
        command = "sudo apt-get install";
        break;
    }
    if (!options.empty())
        command.append(" ").append(options);
    for (const auto& item : what)
        command += " " + installerArgument(item);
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
    return installerCall(environment, owner.installer, options, {pinned(owner)});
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
        return installerCall(environment, installer, "", names, "update");
    return installerCall(environment, installer, installer == Installer::Dpkg ? "--only-upgrade" : "--upgrade", names);
}

std::string rebuildCommand(const Environment& environment, PackageId package)
{
    if (package == PackageId::None)
        return {};
    const auto& owner = environment.package(package);
    if (owner.installer != Installer::Pip && owner.installer != Installer::Uv)
        return {};
    if (!owner.editableRoot.empty())
        return installerCall(environment, owner.installer, "-v --no-deps --no-build-isolation -e",
                             {owner.editableRoot});
    return installerCall(environment, owner.installer,
                         "--force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary",
                         {owner.name, pinned(owner)});
}

std::string installCommand(const Environment& environment, PackageId like, const Strings& specifications)
{
    const auto usual = environment.kind == TargetKind::Conda ? Installer::Conda : Installer::Pip;
    return installerCall(environment, like == PackageId::None ? usual : environment.package(like).installer, "",
                         specifications);
}

std::string installPrefix(const Environment& environment, Installer installer, std::string_view options)
{
    return installerCall(environment, installer, options, {});
}

} // namespace ldscope
