#include "core/link_report/link_json.h"

#include <nlohmann/json.hpp>

namespace ldscope::linking {
namespace {

// The fields that identify a member, and then the given ones.
Json memberWith(const Link& link, UnitId id, const Json& fields)
{
    const auto& unit = link.unit(id);
    Json member{{"archive", unit.input->path},
                {"member", unit.member->name},
                {"index", unit.member - unit.input->contents.members.data()}};
    member.update(fields);
    return member;
}

Json describeMember(const Link& link, UnitId id)
{
    const auto& object = link.unit(id).member->object;
    auto member = memberWith(link, id,
                             {{"linked", link.outcome.isLinked(id)},
                              {"initializer", object.hasInitializer()},
                              {"reason", link.reason(id)},
                              {"size", object.codeSize},
                              {"implicit", link.unit(id).input->implicit},
                              {"problem", stringOrNull(object.problem)}});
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
    const auto sizes = sizesOf(link, proposal.outcome);
    report["keep"] = Json::array();
    for (const auto& [unit, symbol, file] : proposal.keep)
        report["keep"].push_back(
            memberWith(link, unit, {{"symbol", stringOrNull(symbol)}, {"file", stringOrNull(file)}}));
    report["command"] = proposal.command;
    report["cmake"] = proposal.cmake;
    report["size"] = {{"linked", sizes.linked}, {"proposed", sizes.proposed}, {"whole", sizes.whole}};
}

Json describeNeed(const Link& link, const NeededName& need)
{
    auto candidates = Json::array();
    for (const auto& [trace, chosen, linked] : need.candidates)
        candidates.push_back(memberWith(
            link, trace.unit,
            {{"evidence", trace.evidence}, {"strong", trace.isStrong()}, {"linked", linked}, {"chosen", chosen}}));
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
    for (const auto& [unit, bytes, members] : link.dropped)
        report["dropped_initializers"].push_back(memberWith(link, unit, {{"cost", bytes}, {"members", members}}));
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
