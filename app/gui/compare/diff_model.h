#pragma once

#include "app/gui/compare/diff_rows.h"

#include <QAbstractItemModel>

namespace ldscope::gui {

// One model for both panes, which is what keeps them aligned: each shows two of its four columns.
class DiffModel : public QAbstractItemModel {
public:
    enum Column { GoodName, GoodValue, BrokenName, BrokenValue, ColumnCount };

    using QAbstractItemModel::QAbstractItemModel;

    void setTree(DiffTree tree);
    const DiffRow& rowAt(const QModelIndex& index) const; // the root for an invalid index
    QModelIndex indexOf(const DiffRow& row, int column = 0) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    DiffTree m_tree = std::make_shared<DiffRow>();
};

} // namespace ldscope::gui
