#pragma once

#include <QStyledItemDelegate>

class QListView;

namespace ldscope::gui {

// Draws an item as an icon, a title with a tag at its right, and some lines of detail below.
class CardDelegate : public QStyledItemDelegate {
public:
    enum Role { DetailRole = Qt::UserRole + 100, TagRole };

    CardDelegate(int detailLines, QObject* parent);
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    int m_detailLines; // at most
};

void showAsCards(QListView* view, int detailLines);

} // namespace ldscope::gui
