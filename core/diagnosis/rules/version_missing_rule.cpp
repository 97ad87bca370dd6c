#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.kind() != Failure::Kind::VersionMissing)
        return std::nullopt;
    const auto provider = incident.failures.front().file;
    const auto& library = inquiry.facts(provider);
    const auto& asker = inquiry.facts(incident.file);
    Finding finding{.kind = FindingKind::VersionMissing,
                    .related = {inquiry.path(provider)},
                    .cause = inquiry.party(incident.file) + " against " + inquiry.party(provider)};
    Strings wanted;
    for (const auto& failure : take(incident, [&](const Failure& one) { return one.file == provider; })) {
        wanted.push_back(failure.version);
        for (const auto& symbol : asker.imports) {
            if (asker.versionName(symbol.version) != failure.version)
                continue;
            auto& entry = finding.symbols.emplace_back(std::string(symbol.name), "", inquiry.path(incident.file));
            if (library.findExport(symbol.name) != nullptr)
                entry = {entry.name, entry.name, entry.neededBy, inquiry.path(provider)};
        }
    }
    Strings defined;
    for (const auto& version : library.versions)
        if (version.file.empty() && !version.name.empty())
            defined.insert(defined.begin(), version.name);
    finding.summary = fmt::format("{} needs the symbol version {}, which {} does not define.",
                                  inquiry.within(incident.file), listInWords(wanted), inquiry.within(provider));
    finding.evidence = {
        defined.empty() ? "That library has no symbol versions at all."
                        : fmt::format("It defines {}.", listInWords(defined)),
        fmt::format("That copy is used because {}.", whyChosen(inquiry, *incident.attempt.load, provider))};
    inquiry.involve(finding, incident.file);
    inquiry.involve(finding, provider);
    proposeMatchingBuilds(inquiry, finding, inquiry.owner(incident.file), inquiry.owner(provider));
    return finding;
}

} // namespace

Rule versionMissingRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
