#include "core/diagnosis/commands/rebuild.h"
#include "core/diagnosis/commands/remedy.h"
#include "core/diagnosis/commands/shell.h"
#include "core/fix/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope::fixing {
namespace {

// A source that does not work with this Python would fail again. Its makers show which release first did, by building
// a wheel of it for this Python, if only for Windows.
std::string firstPortedVersion(const Package& package, const Variables& sources, ReleaseStore& store)
{
    auto newer = sources | std::views::keys | std::ranges::to<Strings>();
    std::erase_if(newer, [&](const std::string& version) {
        return comparePackageVersions(version, package.version) <= 0 || isPreRelease(version);
    });
    std::ranges::sort(newer,
                      [](const auto& left, const auto& right) { return comparePackageVersions(left, right) < 0; });
    if (newer.empty())
        return {};
    const auto ported = std::ranges::find_first_of(newer, store.versionsForWindows(package));
    return ported == newer.end() ? newer.back() : *ported;
}

std::optional<Advice> sourceBuild(const Finding& error, const Environment& environment, ReleaseStore& store)
{
    const auto& package = environment.package(error.moves.atFault.front());
    if (package.installer == Installer::Conda || !isFromIndex(environment, package))
        return std::nullopt;
    const auto sources = store.listSources(package);
    const auto version =
        error.facts.has("builtForThis") ? firstPortedVersion(package, sources, store) : package.version;
    if (!sources.contains(version))
        return std::nullopt;
    // A project would put its locked version back, and its tool builds the new one by itself.
    const auto commands = environment.installation.project && version != package.version
        ? installCommands(environment, {{.name = package.name, .range = "==" + version, .file = sources.at(version)}},
                          InstallMode::Only)
        : rebuildCommands(environment, package,
                          {version, sources.at(version), !error.moves.otherSide.empty(), error.moves.linkAsCxx});
    if (commands.empty())
        return std::nullopt;
    auto notes = notesOnChanging(environment, {{package.name, "==" + version}}, version != package.version);
    notes.emplace(notes.begin(),
                  "A build cannot be proven beforehand. It needs a compiler, and runs the package's build script.");
    return Advice{fmt::format("Build {} {} from source.", package.name, version),
                  commands,
                  {{package.name, package.version, version}},
                  std::move(notes),
                  version == package.version ? Strings()
                                             : installCommands(environment, {exactly(package)}, InstallMode::Only)};
}

// The finding's commands that install a requirement which a kept package does not meet, for either kind of installer.
Strings commandsThatMove(const std::vector<PackageId>& kept, const Finding& error, const Environment& environment)
{
    auto ranges = error.moves.toInstall;
    for (const auto& item : error.facts["ranges"].items)
        addUnique(ranges, std::get<std::string>(item));
    const auto movesKept = [&](const std::string& range) {
        return std::ranges::any_of(kept, [&](PackageId id) {
            const auto wanted =
                parseRequirement(environment, range, environment.package(id).installer == Installer::Conda);
            return wanted.installed == id && wanted.violated;
        });
    };
    if (std::ranges::none_of(ranges, movesKept))
        return {};
    Strings commands{Shell(environment).inTurn(requirementCommands(environment, PackageId::None, ranges))};
    for (const auto like : error.packageIds)
        commands.push_back(Shell(environment).inTurn(requirementCommands(environment, like, ranges)));
    return commands;
}

} // namespace

std::vector<Advice> adviceFor(const Finding& error, const Analysis& analysis, const SearchContext& context)
{
    const auto& environment = analysis.environment;
    auto& store = context.store;
    std::vector<PackageId> kept;
    for (const auto& name : context.options.keep)
        kept.push_back(environment.findPackage(name));
    const auto isKept = [&](PackageId id) { return std::ranges::contains(kept, id); };

    std::vector<Advice> all;
    const auto& atFault = error.moves.atFault;
    if (!atFault.empty() && error.kind != FindingKind::CorruptFile && error.kind != FindingKind::StaleFile)
        if (auto build = sourceBuild(error, environment, store);
            build && (!isKept(atFault.front()) || build->changes.front().from == build->changes.front().to))
            all.push_back(*std::move(build));
    // The finding's guesses take another release of what is at fault. Once those have been listed, none is needed.
    const bool needsGuesses = !store.couldList();
    auto forbidden = commandsThatMove(kept, error, environment);
    if (std::ranges::any_of(atFault, isKept))
        std::ranges::copy(error.moves.commandsForOtherReleases, std::back_inserter(forbidden));
    for (const auto& command : error.commands | std::views::drop(needsGuesses ? 0 : error.guesses))
        if (!std::ranges::contains(forbidden, command))
            all.push_back({error.fix, error.stepsOf(command), {}, error.notes});
    return all;
}

} // namespace ldscope::fixing
