#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::VersionMissing)
        return std::nullopt;
    const auto provider = group.failures.front().file;
    const auto& library = context.facts(provider);
    const auto& asker = context.facts(group.file);
    Finding finding{.kind = FindingKind::VersionMissing,
                    .related = {context.path(provider)},
                    .cause = context.ownerKey(group.file) + " against " + context.ownerKey(provider)};
    Strings wanted;
    for (const auto& failure : take(group, [&](const Failure& one) { return one.file == provider; })) {
        wanted.push_back(failure.version);
        for (const auto& symbol : asker.imports) {
            if (asker.versionName(symbol.version) != failure.version)
                continue;
            auto& entry = finding.symbols.emplace_back(std::string(symbol.name), "", context.path(group.file));
            if (library.findExport(symbol.name) != nullptr)
                entry = {entry.name, entry.name, entry.neededBy, context.path(provider)};
        }
    }
    Strings defined;
    for (const auto& version : library.versions)
        if (version.file.empty() && !version.name.empty())
            defined.insert(defined.begin(), version.name);
    finding.summary =
        fmt::format("{} needs the symbol version {}, which {} does not define.", context.describeFile(group.file),
                    listInWords(wanted), context.describeFile(provider));
    finding.evidence = {
        defined.empty() ? "That library has no symbol versions at all."
                        : fmt::format("It defines {}.", listInWords(defined)),
        fmt::format("That copy is used because {}.", whyChosen(context, *group.attempt.load, provider))};
    context.addPackage(finding, group.file);
    context.addPackage(finding, provider);
    proposeMatchingBuilds(context, finding, context.owner(group.file), context.owner(provider));
    return finding;
}

} // namespace

Rule versionMissingRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
