#include "core/diagnosis/commands/rebuild.h"
#include "core/diagnosis/commands/remedy.h"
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

// A command leaves a package alone if it does not name it, or asks for a range that the installed release is in.
bool changesPackage(const Environment& environment, const Advice& advice, const std::string& name)
{
    const auto id = environment.findPackage(name);
    for (const auto& command : advice.commands) {
        for (const auto& word :
             split(replaceAll(replaceAll(command, "'", ""), "\"", ""), ' ') | std::ranges::to<Strings>()) {
            const auto wanted =
                parseRequirement(environment, word, environment.package(id).installer == Installer::Conda);
            if (wanted.installed == id && (wanted.violated || wanted.range.empty()))
                return true;
        }
    }
    return false;
}

} // namespace

std::vector<Advice> adviceFor(const Finding& error, const Analysis& analysis, const SearchContext& context)
{
    const auto& environment = analysis.environment;
    auto& store = context.store;
    std::vector<Advice> all;
    if (!error.moves.atFault.empty() && error.kind != FindingKind::CorruptFile && error.kind != FindingKind::StaleFile)
        if (auto build = sourceBuild(error, environment, store))
            all.push_back(*std::move(build));
    // Once the releases have been listed, the finding's own guesses are no longer needed.
    for (const auto& command : error.commands | std::views::drop(store.problems().empty() ? error.guesses : 0))
        all.push_back({error.fix, error.stepsOf(command), {}, error.notes});
    for (const auto& kept : context.options.keep)
        std::erase_if(all, [&](const Advice& advice) {
            // A build of the very release that is installed keeps it.
            const auto isRebuild = !advice.changes.empty() && advice.changes.front().from == advice.changes.front().to;
            return !isRebuild && changesPackage(environment, advice, kept);
        });
    return all;
}

} // namespace ldscope::fixing
