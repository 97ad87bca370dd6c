#pragma once

#include "core/names/anatomy.h"

#include <QTextEdit>

namespace ldscope::gui {

QColor colorOf(PartKind kind);

// A name or its signature, coloured by the part that each stretch belongs to.
class PartText : public QTextEdit {
    Q_OBJECT
public:
    static constexpr std::size_t longestShown = 6000; // laying out more would stall the window

    explicit PartText(const QString& name, QWidget* parent = nullptr);

    // `owners` gives the part of each byte of `text`, or parts.size().
    void setParts(std::string_view text, const std::vector<std::size_t>& owners, const std::vector<NamePart>& parts);
    void mark(TextRange bytes); // and scrolls there
    QString marked() const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    void partPointedAt(std::size_t part);
    void clicked();

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Run {
        std::size_t byte = 0;
        int position = 0;
        std::optional<std::size_t> part;
    };
    void pointAt(const QPoint& point);
    int heightOfLines(int count) const;

    std::vector<Run> m_runs; // in order, and one more for the end
};

} // namespace ldscope::gui
