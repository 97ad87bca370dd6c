#pragma once

#include "core/explain/explain.h"

#include <QTextEdit>

namespace ldscope::gui {

// A log's lines, numbered and marked. Of a long one it shows only the parts around the marks.
class LogView : public QTextEdit {
public:
    explicit LogView(QWidget* parent = nullptr);

    void setExplanation(std::shared_ptr<const Explanation> explanation);
    void showLine(std::size_t line); // an index into Explanation::lines
    void recolor();

private:
    std::shared_ptr<const Explanation> m_explanation;
    std::map<std::size_t, int> m_blocks; // of the marked lines
};

} // namespace ldscope::gui
