#include "app/gui/explain/log_view.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/rich_text.h"

#include <QScrollBar>
#include <QTextBlock>

#include <array>
#include <ranges>
#include <set>

namespace ldscope::gui {
namespace {

constexpr std::size_t mostLines = 1000;
constexpr std::size_t around = 20;
constexpr std::size_t linesOfAGuess = 50;
constexpr std::size_t longestLine = 3000;

std::set<std::size_t> linesToShow(const Explanation& explanation)
{
    const std::size_t count = explanation.lines.size();
    std::set<std::size_t> chosen;
    const auto choose = [&](std::size_t first, std::size_t end) {
        for (auto line = first; line < std::min(end, count) && chosen.size() < mostLines; ++line)
            chosen.insert(line);
    };
    if (count <= mostLines || explanation.guesses.empty()) {
        choose(0, count);
        return chosen;
    }
    for (const Guess& guess : explanation.guesses)
        choose(guess.lines.front(), guess.lines.front() + 1);
    for (const Guess& guess : explanation.guesses)
        for (const std::size_t line : guess.lines | std::views::take(linesOfAGuess))
            choose(line - std::min(line, around), line + around + 1);
    return chosen;
}

} // namespace

LogView::LogView(QWidget* parent)
    : QTextEdit(parent)
{
    setObjectName("log");
    setAccessibleName(tr("The text, demangled and marked"));
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFrameShape(QFrame::NoFrame);
    setFont(codeFont());
}

void LogView::setExplanation(std::shared_ptr<const Explanation> explanation)
{
    m_explanation = std::move(explanation);
    m_blocks.clear();
    setCurrentCharFormat({});
    const std::vector<LogLine>& all = m_explanation->lines;
    // A sign as well as a colour, in the order of LogLine::Mark.
    static constexpr std::array signs{u' ', u'~', u'|', u'>'};
    const auto digits = all.empty() ? 0 : static_cast<int>(QString::number(all.back().number).size());
    QStringList rows;
    std::size_t next = 0;
    const auto skipTo = [&](std::size_t line) {
        if (line > next)
            rows << QStringLiteral("  … ") + shown(counted(line - next, "line")) + tr(" not shown");
    };
    for (const std::size_t index : linesToShow(*m_explanation)) {
        skipTo(index);
        const LogLine& line = all[index];
        if (line.mark != LogLine::Mark::None)
            m_blocks[index] = static_cast<int>(rows.size());
        rows << QChar(signs.at(std::to_underlying(line.mark))) + QStringLiteral(" %1  ").arg(line.number, digits)
                + shown(replaceAll(line.text.substr(0, longestLine), "\t", "    "))
                + (line.text.size() > longestLine ? "…" : "");
        next = index + 1;
    }
    skipTo(all.size());
    // Not the separators of Unicode, at which the editor would start new blocks.
    setPlainText(rows.join('\n').replace(QChar::ParagraphSeparator, ' ').replace(QChar::LineSeparator, ' '));
    // What wraps stays clear of the numbers.
    QTextBlockFormat hanging;
    hanging.setLeftMargin(QFontMetricsF(font()).horizontalAdvance(QString(digits + 4, '0')));
    hanging.setTextIndent(-hanging.leftMargin());
    QTextCursor everything(document());
    everything.select(QTextCursor::Document);
    everything.mergeBlockFormat(hanging);
    recolor();
}

void LogView::recolor()
{
    QTextCursor batch(document());
    batch.beginEditBlock();
    for (const auto& [line, block] : m_blocks) {
        const LogLine::Mark mark = m_explanation->lines[line].mark;
        QTextCursor cursor(document()->findBlockByNumber(block));
        QTextBlockFormat tint;
        tint.setBackground(mark == LogLine::Mark::Cause
                               ? theme().errorTint
                               : (mark == LogLine::Mark::Related ? theme().warningTint : theme().panel));
        cursor.mergeBlockFormat(tint);
        QTextCharFormat ink;
        ink.setForeground(mark == LogLine::Mark::Probe ? theme().muted : theme().text);
        cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        cursor.setCharFormat(ink);
    }
    batch.endEditBlock();
}

void LogView::showLine(std::size_t line)
{
    if (const auto block = m_blocks.find(line); block != m_blocks.end()) {
        setTextCursor(QTextCursor(document()->findBlockByNumber(block->second)));
        verticalScrollBar()->setValue(verticalScrollBar()->value() + cursorRect().top() - viewport()->height() / 3);
    }
}

} // namespace ldscope::gui
