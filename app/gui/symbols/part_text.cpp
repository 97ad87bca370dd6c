#include "app/gui/symbols/part_text.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/rich_text.h"

#include <QAbstractTextDocumentLayout>
#include <QMouseEvent>
#include <QtMath>

namespace ldscope::gui {

QColor colorOf(PartKind kind)
{
    const Theme& colors = theme();
    switch (kind) {
    case PartKind::Structure:
        return colors.muted;
    case PartKind::Name:
        return colors.text;
    case PartKind::Type:
        return colors.accent;
    case PartKind::Qualifier:
        return colors.warning;
    case PartKind::Template:
    case PartKind::Value:
        return colors.dark ? 0x5fd4dc : 0x006b78;
    case PartKind::BackReference:
        return colors.dark ? 0xdba6ff : 0x8631c4;
    case PartKind::AbiTag:
    case PartKind::Special:
        return colors.success;
    case PartKind::Unknown:
        break;
    }
    return colors.error;
}

PartText::PartText(const QString& name, QWidget* parent)
    : QTextEdit(parent)
{
    setAccessibleName(name);
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTextInteractionFlags(Qt::NoTextInteraction);
    setContextMenuPolicy(Qt::NoContextMenu);
    setFocusPolicy(Qt::NoFocus);
    setFrameShape(QFrame::NoFrame);
    setFont(codeFont());
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Maximum);
    viewport()->setMouseTracking(true);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            &QWidget::updateGeometry);
}

void PartText::setParts(std::string_view text, const std::vector<std::size_t>& owners,
                        const std::vector<NamePart>& parts)
{
    setExtraSelections({});
    clear();
    m_runs.clear();
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    const std::size_t length = std::min(text.size(), longestShown);
    for (std::size_t begin = 0, end = 0; begin < length; begin = end) {
        const std::size_t owner = owners[begin];
        while (end < length && owners[end] == owner)
            ++end;
        const bool isOwned = owner < parts.size();
        m_runs.push_back({begin, cursor.position(), isOwned ? std::optional(owner) : std::nullopt});
        QTextCharFormat format;
        format.setForeground(colorOf(isOwned ? parts[owner].kind : PartKind::Structure));
        cursor.insertText(shown(text.substr(begin, end - begin)), format);
    }
    m_runs.push_back({length, cursor.position(), {}});
    if (length < text.size())
        cursor.insertText(QStringLiteral("…"), {});
    cursor.endEditBlock();
}

void PartText::mark(TextRange bytes)
{
    const auto positionOf = [&](std::size_t byte) {
        const auto next = std::ranges::upper_bound(m_runs, byte, {}, &Run::byte);
        const Run& run = *std::prev(next);
        return next == m_runs.end() ? run.position
                                    : std::min(run.position + static_cast<int>(byte - run.byte), next->position);
    };
    if (bytes.empty() || m_runs.empty()) {
        setExtraSelections({});
        return;
    }
    ExtraSelection selection{QTextCursor(document()), {}};
    selection.cursor.setPosition(positionOf(bytes.begin));
    // Text that moved under the pointer would point at another part.
    if (!viewport()->underMouse())
        setTextCursor(selection.cursor);
    selection.cursor.setPosition(positionOf(bytes.end), QTextCursor::KeepAnchor);
    selection.format.setBackground(theme().selection);
    selection.format.setFontUnderline(true);
    setExtraSelections({selection});
}

QString PartText::marked() const
{
    const auto selections = extraSelections();
    return selections.isEmpty() ? QString() : selections.front().cursor.selectedText();
}

int PartText::heightOfLines(int count) const
{
    return count * qCeil(QFontMetricsF(font()).lineSpacing()) + 2 * qCeil(document()->documentMargin());
}

QSize PartText::sizeHint() const
{
    const int most = heightOfLines(window()->height() < 900 ? 4 : 7);
    return {QTextEdit::sizeHint().width(), std::clamp(qCeil(document()->size().height()), heightOfLines(1), most)};
}

QSize PartText::minimumSizeHint() const
{
    return {QTextEdit::minimumSizeHint().width(), std::min(sizeHint().height(), heightOfLines(3))};
}

void PartText::mouseMoveEvent(QMouseEvent* event)
{
    pointAt(event->position().toPoint());
}

void PartText::mousePressEvent(QMouseEvent* event)
{
    pointAt(event->position().toPoint());
    emit clicked();
}

void PartText::pointAt(const QPoint& point)
{
    // The nearest gap between two characters may be on either side of the one that is pointed at.
    const QTextCursor gap = cursorForPosition(point);
    const QRect place = cursorRect(gap);
    const int position = gap.position() - (point.x() < place.left() || point.y() < place.top() ? 1 : 0);
    const auto next = std::ranges::upper_bound(m_runs, position, {}, &Run::position);
    if (next != m_runs.begin())
        if (const auto part = std::prev(next)->part)
            emit partPointedAt(*part);
}

} // namespace ldscope::gui
