#include "core/compare/undo.h"

#include "core/base/paths.h"
#include "core/compare/portable.h"
#include "core/compare/wording.h"
#include "core/diagnosis/commands/shell.h"
#include "core/environment/packages/packages.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// With the links in its folder resolved, as far as that folder exists.
std::string withRealFolder(const Source& source, std::string_view path)
{
    if (path.size() <= 1)
        return "/";
    const auto folder = source.realPath(parentPath(path));
    return joinPath(folder ? *folder : withRealFolder(source, parentPath(path)), fileName(path));
}

// A package's metadata and files. Bytecode and headers are left out, since no analysis reads them, but for CUDA's
// headers. A package that has no manifest is taken to own its top-level modules and folders.
Strings packagePaths(const Environment& environment, const Package& package)
{
    Strings paths;
    for (auto& file : installedFiles(environment, package))
        if (!file.path.ends_with(".pyc") && (!file.path.ends_with(".h") || file.path.contains("cud")))
            paths.push_back(std::move(file.path));
    if (paths.empty() && !package.distributionPath.empty())
        for (const auto& name : package.topLevel)
            for (const auto& entry : environment.source->entries(parentPath(package.distributionPath)))
                if (entry.name == name || entry.name.starts_with(name + "."))
                    paths.push_back(joinPath(parentPath(package.distributionPath), entry.name));
    for (const auto& path : {package.metadataPath, package.distributionPath})
        if (!path.empty())
            paths.push_back(path);
    for (auto& path : paths)
        path = withRealFolder(*environment.source, path);
    return paths;
}

void chooseInstall(Undo& undo, const Environment& into, const Package& wanted, const Package* present)
{
    const bool byConda = into.kind == TargetKind::Conda && wanted.installer == Installer::Conda;
    const auto& [origin, location] = wanted.origin;
    const bool hasAddress = origin != PackageOrigin::Kind::Folder && !location.empty() && !location.starts_with('/');
    // An index may have a stranger's project under the name of one that came from a folder or a repository.
    const bool isOnIndex = origin == PackageOrigin::Kind::Index || origin == PackageOrigin::Kind::File;
    if ((!isOnIndex && !hasAddress) || wanted.version.empty() || (!byConda && wanted.distribution.empty()))
        return;
    undo.otherBuild = !byConda && wanted.installer == Installer::Conda;
    undo.again = present != nullptr && present->version == wanted.version;
    undo.install =
        byConda ? exactly(wanted) : Install{wanted.distribution, hasAddress ? " @ " + location : "==" + wanted.version};
}

Undo undoPackage(const Comparison& comparison, const PackagePair& pair)
{
    const auto& good = comparison.good->environment;
    const auto& broken = comparison.broken->environment;
    const auto* present = pair.broken;
    const auto [was, is] = versionsOf(pair);
    Undo undo{.step = changeInWords("undo package", pair.name, was, is)};
    if (present != nullptr)
        undo.hidden = packagePaths(broken, *present);
    if (pair.good == nullptr) {
        undo.remove = {.name = present->name, .conda = present->installer == Installer::Conda};
        return undo;
    }
    chooseInstall(undo, broken, *pair.good, present);
    const PortablePaths from(good);
    const PortablePaths to(broken);
    for (auto& path : packagePaths(good, *pair.good))
        undo.mounts.push_back({withRealFolder(*broken.source, to.adopt(path, from)), good.source, std::move(path)});
    return undo;
}

// The name that the loader opened it by, which is often a link.
std::string pathAskedFor(const Analysis& side, BinaryId file)
{
    for (const auto& other : side.binaries)
        if (other.object)
            for (const auto& edge : other.object->edges)
                if (edge.target == file && !edge.candidates.empty()
                    && edge.candidates.back().rule != SearchRule::AlreadyLoaded)
                    return joinPath(side.environment.workingDirectory, edge.candidates.back().path);
    return side.binary(file).path;
}

Undo undoFile(const Comparison& comparison, const FilePair& pair)
{
    const auto& good = *comparison.good;
    const auto& broken = *comparison.broken;
    if (pair.good == BinaryId::None)
        return {.step = fmt::format("Move {} out of the way", pair.path), .hidden = {broken.binary(pair.broken).path}};
    const auto* owner = ownerOf(good, pair.good);
    const bool fromSystem = owner != nullptr && owner->installer == Installer::Dpkg;
    const auto source = versionsOf(comparison, pair).first + (fromSystem ? ", from " + owner->label() : "");
    Undo undo;
    std::string at;
    if (pair.broken == BinaryId::None) {
        at = withRealFolder(
            *broken.environment.source,
            PortablePaths(broken.environment).adopt(pathAskedFor(good, pair.good), PortablePaths(good.environment)));
        undo.step = fmt::format("Provide {} ({})", broken.display(at), source);
        if (fromSystem && broken.environment.installation.system == SystemInstaller::Apt)
            undo.commands = systemInstallCommands(broken.environment, {owner->name});
    } else {
        at = broken.binary(pair.broken).path;
        // No command: a system's runtime is upgraded with the system, never replaced by hand.
        undo.step = broken.binary(pair.broken).inTarget
            ? fmt::format("Restore {} from the good side", pair.path)
            : fmt::format("Use a system or an image whose {} is as on the good side ({})",
                          fileName(pathAskedFor(broken, pair.broken)), source);
    }
    undo.mounts = {{at, good.environment.source, good.binary(pair.good).path}};
    return undo;
}

Undo undoVariable(const Comparison& comparison, const PropertyPair& property)
{
    const auto value =
        PortablePaths(comparison.broken->environment).adopt(property.good, PortablePaths(comparison.good->environment));
    Undo undo{.step = value.empty() ? "Unset " + property.name : fmt::format("Set {} to {}", property.name, value),
              .variables = {{property.name, value}}};
    if (const Shell shell(comparison.broken->environment); !shell.isWindows())
        undo.commands = {shell.line(value.empty() ? Strings{"unset", property.name}
                                                  : Strings{"export", property.name + "=" + value})};
    return undo;
}

Undo undoByKind(const Comparison& comparison, Subject subject)
{
    if (subject.kind == Subject::Kind::Package)
        return undoPackage(comparison, comparison.packages[subject.index]);
    if (subject.kind == Subject::Kind::Library)
        return undoFile(comparison, comparison.files[subject.index]);
    const auto& property = comparison.properties[subject.index];
    if (subject.kind == Subject::Kind::Variable)
        return undoVariable(comparison, property);
    return {.step = changeInWords(fmt::format("undo {}", nameOf(subject.kind)), property)};
}

} // namespace

SubjectName subjectName(const Comparison& comparison, Subject subject)
{
    if (subject.kind == Subject::Kind::Package)
        return {subject.kind, comparison.packages[subject.index].name};
    if (subject.kind == Subject::Kind::Library)
        return {subject.kind, comparison.files[subject.index].path};
    return {subject.kind, comparison.properties[subject.index].name};
}

Undo undoOf(const Comparison& comparison, Subject subject)
{
    auto undo = undoByKind(comparison, subject);
    undo.subject = subjectName(comparison, subject);
    return undo;
}

} // namespace ldscope
