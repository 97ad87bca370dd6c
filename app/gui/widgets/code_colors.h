#pragma once

#include <QStyledItemDelegate>
#include <QTextLayout>

class QPlainTextEdit;

// Colours by KDE Syntax Highlighting, in the theme of the moment; without that library, text stays plain.
// Languages go by its names: "C++", "C", "Python", "Bash", "CMake". For the GUI thread only.
namespace ldscope::gui {

// Loads the C++ rules in the background, so that their first use does not stall the window.
void prepareCodeColors();

// Ranges count from the start of `code`, which may have many lines.
QList<QTextLayout::FormatRange> codeFormats(const QString& code, const QString& language = QStringLiteral("C++"));
// Escaped, in the code font, with spaces and line breaks kept. For labels and RichView.
QString codeHtml(const QString& code, const QString& language = QStringLiteral("C++"));
// Gives `editor` the code font and keeps its text coloured. Call it again to change the language.
void colorEditor(QPlainTextEdit* editor, const QString& language);

// Draws an item's text as one elided line of C++: view->setItemDelegateForColumn(0, new CodeDelegate(view)).
class CodeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;
    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace ldscope::gui
