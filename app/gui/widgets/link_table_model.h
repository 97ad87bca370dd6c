#pragma once

#include "app/gui/widgets/link_table.h"

#include <QAbstractTableModel>

#include <map>

namespace ldscope::gui {

// The rows of a LinkTable that pass its filter, in its order. Cells are made when they are first looked at.
class LinkTableModel : public QAbstractTableModel {
public:
    using Order = std::vector<std::uint32_t>;

    LinkTableModel(std::vector<Column> columns, QObject* parent);

    const std::vector<Column>& columns() const { return m_columns; }
    const TableRows& rows() const { return m_rows; }
    void setRows(TableRows rows);
    void setOrder(Order order);
    std::size_t sourceRow(const QModelIndex& index) const { return m_order.at(static_cast<std::size_t>(index.row())); }
    QModelIndex indexOf(std::size_t row) const; // the reverse
    Cell cell(const QModelIndex& index) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<Column> m_columns;
    TableRows m_rows;
    Order m_order;
    mutable std::map<std::pair<std::size_t, int>, Cell> m_seen;
};

// The rows that hold every word of `filter`, sorted by a column unless that is negative.
LinkTableModel::Order arrangeRows(const TableRows& rows, int columns, const std::string& filter, int sortColumn,
                                  Qt::SortOrder direction, const Job& job);

} // namespace ldscope::gui
