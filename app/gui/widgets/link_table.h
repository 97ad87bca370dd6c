#pragma once

#include "app/gui/base/location.h"
#include "app/gui/base/task.h"

#include <QIcon>
#include <QWidget>

class QLabel;
class QLineEdit;
class QTableView;

namespace ldscope::gui {

struct Cell {
    enum class Tone : std::uint8_t { Plain, Muted, Good, Warning, Bad }; // the last three come with an icon
    std::string text;                                                    // raw; the table makes it printable
    Location link;                                                       // followed on a click or Enter
    Tone tone = Tone::Plain;
    std::string tip; // the tooltip, which the filter searches too; by default the text
};

struct Column {
    enum class Style : std::uint8_t { Text, Path, Code }; // a path is elided at its start; code is coloured C++
    QString title;
    int weight = 1; // its share of the width
    Style style = Style::Text;
};

struct TableRows {
    std::size_t count = 0;
    // Called for visible cells, and on worker threads to filter and sort: it must own what it reads.
    std::function<Cell(std::size_t row, int column)> cell;
};

class LinkTableModel;

// A table of any length whose cells are links, with a filter, sorting, copying and context menus.
class LinkTable : public QWidget {
    Q_OBJECT
public:
    // `name` is the accessible name, such as "Imports". In lower case, it is the view's object name.
    LinkTable(const QString& name, std::vector<Column> columns, QWidget* parent = nullptr);

    void setRows(TableRows rows);
    void setRows(std::vector<std::vector<Cell>> rows);
    void setCurrentRow(std::size_t row); // as numbered in setRows; does nothing while the filter hides it
    std::optional<std::size_t> currentRow() const;
    void hideFilter(); // for a page that has a search of its own
    QTableView* view() const { return m_view; }
    QLineEdit* filter() const { return m_filter; }

signals:
    void rowChosen(std::size_t row); // the current row, as numbered in setRows

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void arrange();
    void showCount();
    void shareWidth();
    void follow(const QModelIndex& index, bool anyInRow);
    void showMenu(const QPoint& position);

    LinkTableModel* m_model;
    QLineEdit* m_filter;
    QLabel* m_count;
    QTableView* m_view;
    Task m_task;
};

} // namespace ldscope::gui
