#include "app/gui/compare/diff_model.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/rich_text.h"
#include "core/names/demangle.h"

namespace ldscope::gui {
namespace {

QString nameText(const DiffRow& row, const DiffRow::Side& side)
{
    return shown(row.isSymbol() ? readableName(side.name) : side.name);
}

// So that colour is never the only sign.
QString signOf(const DiffRow& row)
{
    static const std::array<QString, 4> signs{"", "+ ", "− ", "≠ "};
    return row.kind == DiffRow::Kind::Group ? QString() : signs.at(std::to_underlying(row.change));
}

QVariant backgroundOf(const DiffRow& row, const DiffRow::Side& side)
{
    if (side.name.empty())
        return QBrush(theme().border, Qt::BDiagPattern);
    if (row.change == Change::Same || row.kind == DiffRow::Kind::Group)
        return {};
    if (row.change == Change::Changed)
        return theme().warningTint;
    return row.change == Change::Added ? theme().successTint : theme().errorTint;
}

} // namespace

void DiffModel::setTree(DiffTree tree)
{
    beginResetModel();
    m_tree = std::move(tree);
    endResetModel();
}

const DiffRow& DiffModel::rowAt(const QModelIndex& index) const
{
    return index.isValid() ? *static_cast<const DiffRow*>(index.constInternalPointer()) : *m_tree;
}

QModelIndex DiffModel::indexOf(const DiffRow& row, int column) const
{
    return row.parent == nullptr ? QModelIndex()
                                 : createIndex(static_cast<int>(&row - row.parent->children.data()), column, &row);
}

QModelIndex DiffModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? indexOf(rowAt(parent).children[static_cast<std::size_t>(row)], column)
                                         : QModelIndex();
}

QModelIndex DiffModel::parent(const QModelIndex& child) const
{
    return child.isValid() ? indexOf(*rowAt(child).parent) : QModelIndex();
}

int DiffModel::rowCount(const QModelIndex& parent) const
{
    return parent.column() > 0 ? 0 : static_cast<int>(rowAt(parent).children.size());
}

int DiffModel::columnCount(const QModelIndex& /*parent*/) const
{
    return ColumnCount;
}

QVariant DiffModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const DiffRow& row = rowAt(index);
    const DiffRow::Side& side = row.sides.at(index.column() < BrokenName ? 0 : 1);
    const bool isName = index.column() == GoodName || index.column() == BrokenName;
    switch (role) {
    case Qt::DisplayRole:
        if (!isName)
            return shown(side.value);
        return side.name.empty() ? QString() : signOf(row) + nameText(row, side);
    case Qt::ToolTipRole:
        return side.name.empty() ? QString() : tooltip(isName ? nameText(row, side) : shown(side.value));
    case Qt::AccessibleDescriptionRole:
        return shown(nameOf(row.change));
    case Qt::BackgroundRole:
        return backgroundOf(row, side);
    case Qt::ForegroundRole:
        if (isName)
            return {};
        return side.fails ? theme().error : theme().muted;
    case Qt::DecorationRole:
        return side.fails && !isName ? iconOf(Severity::Error) : QVariant();
    default:
        return {};
    }
}

QVariant DiffModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{QObject::tr("Good"), {}, QObject::tr("Broken"), {}}.value(section);
}

} // namespace ldscope::gui
