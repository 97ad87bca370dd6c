#pragma once

#include "core/names/anatomy.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace ldscope::gui {

class PartText;

// A mangled name, its signature and a list of its parts. Pointing at a part in one, or choosing it with the
// arrow keys, marks it in all three.
class AnatomyView : public QWidget {
    Q_OBJECT
public:
    explicit AnatomyView(QWidget* parent = nullptr);

    void setAnatomy(Anatomy anatomy);

protected:
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void render();
    int currentPart() const;
    void choosePart(std::size_t part);
    void markPart();

    Anatomy m_anatomy;
    std::vector<TextRange> m_places; // of each part in the name
    QLabel* m_hint;
    PartText* m_name;
    PartText* m_signature;
    QTreeWidget* m_parts;
};

} // namespace ldscope::gui
