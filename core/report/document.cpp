#include "core/report/document.h"

#include "core/base/home_mask.h"

#include <algorithm>

namespace ldscope {

Document::Document(Strings homes)
    : m_homes(std::move(homes))
{
    // One home may lie inside the other.
    std::ranges::sort(m_homes, std::greater<>());
}

std::string Document::clean(std::string_view text) const
{
    std::string masked(text);
    for (const auto& home : m_homes)
        masked = maskHome(masked, home);
    return printable(masked);
}

void Document::add(Block::Kind kind, std::string_view label, Strings items)
{
    for (auto& item : items)
        item = clean(item);
    if (!items.empty())
        m_blocks.push_back({.kind = kind, .label = clean(label), .items = std::move(items)});
}

void Document::heading(int level, std::string_view text)
{
    m_blocks.push_back({.kind = Block::Kind::Heading, .label = clean(text), .level = level});
}

void Document::paragraph(std::string_view label, std::string_view text)
{
    if (!text.empty())
        add(Block::Kind::Paragraph, label, {std::string(text)});
}

void Document::list(std::string_view label, const Strings& items)
{
    add(Block::Kind::List, label, items);
}

void Document::steps(std::string_view label, const Strings& items)
{
    add(Block::Kind::Steps, label, items);
}

void Document::code(std::string_view label, std::string_view text)
{
    const auto rows = lines(text);
    add(Block::Kind::Code, label, Strings(rows.begin(), rows.end()));
}

void Document::table(std::vector<Strings> rows)
{
    for (auto& row : rows)
        for (auto& cell : row)
            cell = clean(cell);
    if (rows.size() > 1)
        m_blocks.push_back({.kind = Block::Kind::Table, .rows = std::move(rows)});
}

void Document::signatures(std::string_view label, std::string_view wanted, std::string_view found)
{
    auto rows = alignSignatures(wanted, found);
    for (auto& row : rows)
        for (auto* side : {&row.wanted, &row.found})
            for (auto& piece : *side)
                piece.text = clean(piece.text);
    m_blocks.push_back({.kind = Block::Kind::Signatures, .label = clean(label), .signatures = std::move(rows)});
}

void Document::fold(std::string_view summary, const std::function<void()>& fill)
{
    m_blocks.push_back({.kind = Block::Kind::Fold, .label = clean(summary)});
    const auto before = m_blocks.size();
    fill();
    if (m_blocks.size() == before)
        m_blocks.pop_back();
    else
        m_blocks.push_back({.kind = Block::Kind::EndFold});
}

std::vector<SignatureLine> signatureLines(const std::vector<SignatureRow>& rows)
{
    std::vector<SignatureLine> result;
    for (const auto& row : rows) {
        const bool differs = std::ranges::any_of(row.wanted, &MarkedText::differs)
            || std::ranges::any_of(row.found, &MarkedText::differs);
        if (!row.wanted.empty())
            result.push_back({differs ? '-' : ' ', row.wanted});
        if (differs && !row.found.empty())
            result.push_back({'+', row.found});
    }
    return result;
}

} // namespace ldscope
