#include "core/report/explain_document.h"

#include "core/report/finding_document.h"

#include <fmt/format.h>

#include <array>
#include <span>
#include <utility>

namespace ldscope::doc {
namespace {

Text quotedLine(const LogLine& line)
{
    static constexpr std::array signs{' ', '~', '|', '>'};
    static constexpr std::array tones{Tone::Muted, Tone::Muted, Tone::Warning, Tone::Error};
    const auto mark = std::to_underlying(line.mark);
    return {{fmt::format("{} {:>5}  ", signs.at(mark), line.number), tones.at(mark)},
            {replaceAll(line.text, "\t", "    "), line.mark == LogLine::Mark::Probe ? Tone::Muted : Tone::Plain}};
}

Block excerptOf(const Explanation& explanation, const Guess& guess, Extent extent)
{
    Block excerpt{.kind = Block::Kind::Code};
    const auto shown = std::min(guess.lines.size(), extent.limit(4));
    for (const auto line : std::span(guess.lines).first(shown))
        excerpt.rows.push_back(quotedLine(explanation.lines[line]));
    if (const auto rest = guess.lines.size() - shown)
        excerpt.rows.push_back({{fmt::format("{:9}and {}", "", counted(rest, "more line")), Tone::Muted}});
    return excerpt;
}

Blocks howSure(const Guess& guess)
{
    const bool isSure = guess.confidence <= Confidence::Certain;
    Blocks blocks{field({"How sure"},
                        {paragraph({badge(nameOf(guess.confidence), isSure ? Tone::Good : Tone::Note),
                                    worded(". ", " – "),
                                    {std::string(meaningOf(guess.confidence))}})})};
    if (!guess.inTarget.empty())
        blocks.push_back(field({"Target"}, {paragraph({{guess.inTarget}})}));
    else
        blocks.push_back(field({guess.confidence == Confidence::Certain ? "For more" : "To settle"},
                               {paragraph({{guess.wouldSettle}})}));
    if (guess.finding.kind == FindingKind::InitializerDropped)
        blocks.push_back(
            actions({linked("Find the members to keep in the link lab", {Reference::Kind::NeededName, guess.need})}));
    return blocks;
}

Block aboutTheText(const Explanation& explanation)
{
    Blocks blocks;
    if (explanation.leftOut > 0)
        blocks.push_back(
            paragraph({{counted(explanation.leftOut, "message") + " past the limit were not looked into."}}));
    if (!explanation.facts.empty())
        blocks.push_back(paragraph({{"The text tells of: ", Tone::Muted}, {join(explanation.facts, "; ")}}));
    return group(std::move(blocks));
}

} // namespace

Document explainDocument(const Explanation& explanation, const ExplainLayout& layout)
{
    Block wholeText{.kind = Block::Kind::Code};
    if (layout.annotates)
        for (const auto& line : explanation.lines)
            wholeText.rows.push_back(quotedLine(line));
    const auto describeGuess = [&](const Guess& guess) {
        if (!layout.quotesLines)
            return findingCard(guess.finding, layout.extent, howSure(guess));
        auto finding = guess.finding;
        finding.loaderMessage.clear();
        return group(
            {excerptOf(explanation, guess, layout.extent), findingCard(finding, layout.extent, howSure(guess))});
    };
    Blocks blocks{section({}, {std::move(wholeText)}),
                  group(firstOf(explanation.guesses, layout.extent.limit(10), describeGuess)),
                  aboutTheText(explanation)};
    if (!explanation.hasError())
        blocks.push_back(paragraph({{"No native error was found in this text.", Tone::Strong}}));
    else if (!layout.hasTarget && explanation.guesses.front().filesWouldSettle)
        blocks.push_back(paragraph({worded("Add --in ENVIRONMENT to check this against the files.", "", Tone::Muted)}));
    return {std::move(blocks)};
}

Block guessNotice(const Explanation& explanation, const Guess& guess)
{
    return notice(Tone::Plain, {group(howSure(guess)), aboutTheText(explanation)});
}

} // namespace ldscope::doc
