#include "core/link_report/link_json.h"

#include <nlohmann/json.hpp>

namespace ldscope::linking {
namespace {

Json identify(const Link& link, UnitId id)
{
    const auto& unit = link.unit(id);
    return {{"archive", unit.input->path},
            {"member", unit.member->name},
            {"index", unit.member - unit.input->contents.members.data()}};
}

Json describeMember(const Link& link, UnitId id)
{
    const auto& unit = link.unit(id);
    const auto& object = unit.member->object;
    auto member = identify(link, id);
    member["linked"] = link.outcome.isLinked(id);
    member["initializer"] = object.hasInitializer();
    member["reason"] = link.reason(id);
    member["size"] = object.codeSize;
    member["implicit"] = unit.input->implicit;
    member["problem"] = stringOrNull(object.problem);
    if (const auto& pull = link.outcome.pulls[id]; pull.symbol != none) {
        member["pulled_for"] = link.graph.name(pull.symbol);
        member["pulled_by"] = pull.kind == Pull::Kind::Reference ? Json(link.unit(pull.by).path()) : Json();
    }
    if (!link.isListing())
        return member;
    for (const auto* field : {"defines", "needs", "initializers"})
        member[field] = Json::array();
    for (const auto& symbol : object.symbols)
        member[symbol.isDefined() ? "defines" : "needs"].push_back(symbol.name);
    for (const auto& initializer : object.initializers)
        if (!initializer.onlyIostreams)
            member["initializers"].push_back(initializer.name);
    return member;
}

void addProposal(Json& report, const Link& link, const Proposal& proposal)
{
    auto keep = Json::array();
    for (const auto& kept : proposal.keep) {
        auto member = identify(link, kept.unit);
        member["symbol"] = stringOrNull(kept.symbol);
        member["file"] = stringOrNull(kept.file);
        keep.push_back(std::move(member));
    }
    const auto sizes = sizesOf(link, proposal.outcome);
    report["keep"] = std::move(keep);
    report["command"] = proposal.command;
    report["cmake"] = proposal.cmake;
    report["size"] = {{"linked", sizes.linked}, {"proposed", sizes.proposed}, {"whole", sizes.whole}};
}

Json describeNeed(const Link& link, const NeededName& need)
{
    auto candidates = Json::array();
    for (const auto& [trace, chosen, linked] : need.candidates) {
        auto member = identify(link, trace.unit);
        member["evidence"] = trace.evidence;
        member["strong"] = trace.isStrong();
        member["linked"] = linked;
        member["chosen"] = chosen;
        candidates.push_back(std::move(member));
    }
    return {{"name", need.name}, {"candidates", std::move(candidates)}};
}

} // namespace

Json linkReport(const Link& link, const Advice& advice)
{
    auto report = newReport();
    report["linker"] = link.isListing() ? Json() : Json(nameOf(link.files.plan.linker));
    report["directory"] = link.command.directory;
    for (const auto* field : {"members", "dropped_initializers", "needs"})
        report[field] = Json::array();
    for (const auto id : link.members())
        report["members"].push_back(describeMember(link, id));
    for (const auto& [unit, cost] : link.dropped) {
        auto member = identify(link, unit);
        member["cost"] = cost.bytes;
        member["members"] = cost.members;
        report["dropped_initializers"].push_back(std::move(member));
    }
    for (const auto& need : advice.needs)
        report["needs"].push_back(describeNeed(link, need));
    addProposal(report, link, advice.proposal);
    report["smaller"] = nullptr;
    if (advice.smaller)
        addProposal(report["smaller"], link, *advice.smaller);
    report["notes"] = link.files.notes;
    report["findings"] = toJson(advice.findings);
    return report;
}

} // namespace ldscope::linking
