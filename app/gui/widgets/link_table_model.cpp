#include "app/gui/widgets/link_table_model.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/rich_text.h"

#include <algorithm>
#include <numeric>

namespace ldscope::gui {
namespace {

QVariant cellColor(const Cell& cell)
{
    if (cell.tone == Cell::Tone::Bad)
        return theme().error;
    if (cell.tone == Cell::Tone::Muted)
        return theme().muted;
    return cell.link.isValid() ? QVariant(theme().accent) : QVariant();
}

QVariant cellIcon(Cell::Tone tone)
{
    switch (tone) {
    case Cell::Tone::Good:
        return iconOf(Verdict::Loads);
    case Cell::Tone::Warning:
        return iconOf(Verdict::Unknown);
    case Cell::Tone::Bad:
        return iconOf(Verdict::Fails);
    default:
        return {};
    }
}

} // namespace

LinkTableModel::LinkTableModel(std::vector<Column> columns, QObject* parent)
    : QAbstractTableModel(parent)
    , m_columns(std::move(columns))
{
}

void LinkTableModel::setRows(TableRows rows)
{
    beginResetModel();
    m_rows = std::move(rows);
    m_seen.clear();
    m_order.resize(m_rows.count);
    std::iota(m_order.begin(), m_order.end(), 0U);
    endResetModel();
}

void LinkTableModel::setOrder(Order order)
{
    beginResetModel();
    m_order = std::move(order);
    endResetModel();
}

QModelIndex LinkTableModel::indexOf(std::size_t row) const
{
    return index(static_cast<int>(std::ranges::find(m_order, row) - m_order.begin()), 0);
}

Cell LinkTableModel::cell(const QModelIndex& index) const
{
    constexpr std::size_t mostKept = 4096;
    if (m_seen.size() > mostKept)
        m_seen.clear();
    const auto [place, isNew] = m_seen.try_emplace({sourceRow(index), index.column()});
    if (isNew)
        place->second = m_rows.cell(sourceRow(index), index.column());
    return place->second;
}

int LinkTableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int LinkTableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant LinkTableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    switch (role) {
    case Qt::DisplayRole:
        return shown(cell(index).text);
    case Qt::ToolTipRole: {
        const Cell value = cell(index);
        return tooltip(shownLines(value.tip.empty() ? value.text : value.tip));
    }
    case Qt::ForegroundRole:
        return m_columns.at(static_cast<std::size_t>(index.column())).style == Column::Style::Code
            ? QVariant()
            : cellColor(cell(index));
    case Qt::DecorationRole:
        return cellIcon(cell(index).tone);
    default:
        return {};
    }
}

QVariant LinkTableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole || section < 0 || section >= columnCount())
        return {};
    return m_columns[static_cast<std::size_t>(section)].title;
}

LinkTableModel::Order arrangeRows(const TableRows& rows, int columns, const std::string& filter, int sortColumn,
                                  Qt::SortOrder direction, const Job& job)
{
    const std::string lower = lowercase(filter);
    const auto words = split(lower, ' ');
    std::vector<std::pair<std::string, std::uint32_t>> kept;
    for (std::uint32_t row = 0; row < rows.count && !job.stopped(); ++row) {
        std::string text;
        for (int column = 0; column < columns && !filter.empty(); ++column) {
            const Cell cell = rows.cell(row, column);
            text += lowercase(cell.text) + '\n' + lowercase(cell.tip) + '\n';
        }
        if (std::ranges::all_of(words, [&](std::string_view word) { return text.contains(word); }))
            kept.emplace_back(sortColumn < 0 ? std::string() : lowercase(rows.cell(row, sortColumn).text), row);
    }
    if (sortColumn >= 0 && !job.stopped())
        std::ranges::sort(kept, [direction](const auto& left, const auto& right) {
            const int order = compareVersions(left.first, right.first);
            return order == 0 ? left.second < right.second : (order < 0) == (direction == Qt::AscendingOrder);
        });
    LinkTableModel::Order order;
    order.reserve(kept.size());
    for (const auto& entry : kept)
        order.push_back(entry.second);
    return order;
}

} // namespace ldscope::gui
