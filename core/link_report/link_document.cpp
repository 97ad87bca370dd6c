#include "core/link_report/link_document.h"

#include "core/base/paths.h"
#include "core/report/finding_document.h"

#include <fmt/format.h>

namespace ldscope::doc {
namespace {

using linking::Advice;
using linking::Link;
using linking::UnitId;

Span memberSpan(const Link& link, UnitId id, Tone tone = Tone::Plain)
{
    const auto& unit = link.unit(id);
    Span span{unit.label(), tone};
    if (unit.isMember())
        span.reference = {Reference::Kind::Member, unit.path(), std::to_string(id)};
    return span;
}

Block archivesSection(const Link& link, const Advice& advice, Extent extent)
{
    std::vector<Text> rows;
    for (const auto& [input, taken, sizes] : archiveTotals(link, advice.proposal.outcome))
        rows.push_back({{std::string(fileName(input->path))},
                        {fmt::format("{} of {}", taken, input->contents.members.size())},
                        {sizeInWords(sizes.linked)},
                        {sizeInWords(sizes.proposed)},
                        {sizeInWords(sizes.whole)}});
    if (rows.empty())
        return paragraph({{"The command links no static library."}});
    return section({fmt::format("What {} takes from the archives", nameOf(link.files.plan.linker))},
                   {table({{"ARCHIVE"}, {"MEMBERS"}, {"AS LINKED"}, {"PROPOSED"}, {"WHOLE"}}, rows, extent.limit(12))});
}

Block membersSection(const Link& link)
{
    std::vector<Text> rows;
    for (const auto id : link.members())
        rows.push_back({memberSpan(link, id, link.outcome.isLinked(id) ? Tone::Plain : Tone::Muted),
                        {sizeInWords(link.unit(id).member->object.codeSize)},
                        {link.reason(id)}});
    return section({"Members"}, {table({{"MEMBER"}, {"SIZE"}, {"WHY"}}, std::move(rows))});
}

Block chainSection(const Link& link, UnitId member, std::size_t most = SIZE_MAX)
{
    std::vector<Text> rows;
    for (const auto id : link.chain(member))
        rows.push_back({memberSpan(link, id), {link.reason(id), Tone::Muted}});
    const std::string state = link.outcome.isLinked(member) ? "linked" : "not linked";
    return section(worded(fmt::format("Why {} is {}", link.unit(member).label(), state), "Why it is " + state),
                   {table({}, std::move(rows), most)});
}

Block droppedSection(const Link& link, Extent extent)
{
    std::vector<Text> rows;
    rows.reserve(link.dropped.size());
    for (const auto& [unit, bytes, members] : link.dropped)
        rows.push_back({memberSpan(link, unit),
                        {sizeInWords(bytes)},
                        {members > 1 ? counted(members - 1, "other member") : "nothing"}});
    return section({"Dropped members with static initializers"},
                   {table({{"MEMBER"}, {"WOULD ADD"}, {"PULLING IN"}}, std::move(rows), extent.limit(20))});
}

Span verdictOn(const linking::Registrar& candidate)
{
    if (candidate.linked)
        return badge("linked", Tone::Plain);
    if (!candidate.chosen)
        return badge("weak", Tone::Muted);
    return candidate.trace.isStrong() ? badge("keep", Tone::Good) : badge("keep?", Tone::Warning);
}

Block candidatesSection(const Link& link, std::string title, const std::vector<linking::Registrar>& candidates,
                        Extent extent)
{
    std::vector<Text> rows;
    for (const auto& candidate : candidates) {
        const auto cost = link.costOf(candidate.trace.unit);
        rows.push_back({verdictOn(candidate),
                        memberSpan(link, candidate.trace.unit),
                        {cost > 0 ? "+" + sizeInWords(cost) : ""},
                        {candidate.trace.evidence}});
    }
    return section({std::move(title)}, {table({}, std::move(rows), extent.limit(8))});
}

Block needsSections(const Link& link, const Advice& advice, Extent extent)
{
    auto sections = firstOf(advice.needs, extent.limit(10), [&](const linking::NeededName& need) {
        return candidatesSection(link, "Members with an initializer that show " + need.name, need.candidates, extent);
    });
    if (!extent.isBrief())
        sections.push_back(candidatesSection(link, "Members that pass registrations on", advice.listeners, extent));
    return group(std::move(sections));
}

Block proposalSections(const Link& link, const char* title, const linking::Proposal& proposal, const LinkLayout& layout)
{
    const auto& directory = link.command.directory;
    Blocks blocks{command(commandLine(link, proposal))};
    blocks.front().label = {}; // with no prompt, it can be copied as a whole line
    if (layout.workingDirectory.empty())
        blocks.push_back(paragraph({{"Run it in " + directory, Tone::Muted}}));
    else if (layout.workingDirectory != directory)
        blocks.insert(blocks.begin(), code("cd " + shellWord(directory), "Bash"));
    if (proposal.extracts() && !layout.howToExtract.empty()) {
        const auto* const why = "Some members have no symbol for -u, so the command names them as files. ";
        blocks.push_back(notice(Tone::Warning, {paragraph({{why + layout.howToExtract, Tone::Warning}})}));
    }
    const auto sizes = sizesOf(link, proposal.outcome);
    const auto cost =
        fmt::format(" ({} of code and data; {} now)", sizeInWords(sizes.proposed), sizeInWords(sizes.linked));
    return group({section({title}, std::move(blocks), cost),
                  section({"In CMake"}, {code(join(proposal.cmake, "\n"), "CMake")})});
}

Block proposals(const Link& link, const Advice& advice, const LinkLayout& layout)
{
    Blocks blocks;
    if (changesCommand(link, advice.proposal))
        blocks.push_back(proposalSections(link, "Proposed command", advice.proposal, layout));
    if (advice.smaller)
        blocks.push_back(proposalSections(link, "Without whole archives, if the program needs no other initializer",
                                          *advice.smaller, layout));
    return group(std::move(blocks));
}

Block notesAndAllClear(const Link& link, const Advice& advice)
{
    Blocks blocks;
    for (const auto& note : link.files.notes)
        blocks.push_back(notice(Tone::Plain, {item({{note}}, {"Note: ", Tone::Note})}));
    if (advice.findings.empty() && !link.isListing())
        blocks.push_back(notice(Tone::Good, {paragraph({{"No problem found.", Tone::Good}})}));
    return group(std::move(blocks));
}

Blocks symbolItems(const Object& object, bool defined, std::size_t most, const Span& marker = {})
{
    std::vector<std::string_view> names;
    for (const auto& symbol : object.symbols)
        if (symbol.isDefined() == defined)
            names.push_back(symbol.name);
    auto items =
        firstOf(names, most, [&](std::string_view name) { return item({symbolSpan(std::string(name))}, marker); });
    // The variants of a constructor or a destructor read the same.
    items.erase(std::ranges::unique(items, {}, [](const Block& each) { return pageText(each.text); }).begin(),
                items.end());
    return items;
}

Block listing(const Link& link, Extent extent)
{
    Blocks members;
    for (const auto id : link.members()) {
        const auto& object = link.unit(id).member->object;
        Blocks contents;
        for (const auto& initializer : object.initializers)
            if (!initializer.onlyIostreams)
                contents.push_back(
                    item({{linking::readableInitializer(initializer.name)}}, {"initializer  ", Tone::Warning}));
        contents.push_back(group(symbolItems(object, true, extent.limit(5), {"defines      ", Tone::Muted})));
        contents.push_back(group(symbolItems(object, false, extent.limit(5), {"needs        ", Tone::Muted})));
        const auto size = object.problem.empty() ? sizeInWords(object.codeSize) : object.problem;
        members.push_back(
            item({memberSpan(link, id, Tone::Strong), {"  " + size, Tone::Muted}}, {}, std::move(contents)));
    }
    const auto total =
        fmt::format("{}, {} with static initializers.", counted(members.size(), "member"), link.dropped.size());
    Block whole;
    whole.children.push_back(section({}, std::move(members)));
    whole.children.push_back(paragraph({{total}}));
    return whole;
}

} // namespace

Document linkDocument(const Link& link, const Advice& advice, const LinkLayout& layout)
{
    const auto extent = layout.extent;
    const bool isLink = !link.isListing();
    Blocks blocks;
    if (isLink)
        blocks.push_back(archivesSection(link, advice, extent));
    else if (advice.needs.empty())
        blocks.push_back(listing(link, extent));
    if (isLink && extent.everything)
        blocks.push_back(membersSection(link));
    for (const auto member : layout.why)
        blocks.push_back(chainSection(link, member));
    if (isLink && (advice.needs.empty() || extent.everything))
        blocks.push_back(droppedSection(link, extent));
    blocks.push_back(needsSections(link, advice, extent));
    for (const auto& finding : advice.findings)
        blocks.push_back(findingCard(finding, extent));
    blocks.push_back(proposals(link, advice, layout));
    blocks.push_back(notesAndAllClear(link, advice));
    return {std::move(blocks)};
}

Block linkVerdict(const Link& link, const Advice& advice, Extent extent)
{
    auto blocks = firstOf(advice.findings, extent.limit(4), [](const Finding& finding) {
        const auto tone = toneOf(finding.severity);
        return notice(tone, {paragraph({badge(nameOf(finding.severity), tone), {" " + finding.summary}})});
    });
    if (advice.findings.empty() && link.isListing())
        blocks.push_back(
            notice(Tone::Plain, {paragraph({{"Give a link command to see which of these members it takes."}})}));
    blocks.push_back(notesAndAllClear(link, advice));
    return group(std::move(blocks));
}

Block linkAdvice(const Link& link, const Advice& advice, const LinkLayout& layout)
{
    return group({needsSections(link, advice, layout.extent), proposals(link, advice, layout)});
}

Block memberDetails(const Link& link, UnitId id, Extent extent)
{
    const auto& object = link.unit(id).member->object;
    const auto describeInitializer = [](const Initializer& initializer) {
        return item({{linking::readableInitializer(initializer.name), Tone::Plain, Face::Code},
                     {initializer.onlyIostreams ? " only sets up iostreams" : "", Tone::Muted}});
    };
    return group({paragraph({{link.unit(id).path(), Tone::Strong}}),
                  !link.isListing() || !object.problem.empty() ? chainSection(link, id, extent.limit(60)) : Block(),
                  field({"Static initializers"}, firstOf(object.initializers, extent.limit(30), describeInitializer)),
                  field({"Defines"}, symbolItems(object, true, extent.limit(30))),
                  field({"Needs"}, symbolItems(object, false, extent.limit(30)))});
}

} // namespace ldscope::doc
