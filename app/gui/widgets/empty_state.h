#pragma once

#include <QIcon>
#include <QWidget>

class QBoxLayout;
class QLabel;
class QPushButton;

namespace ldscope::gui {

// Stands where there is nothing to show yet, and says what to do: an icon, a title, a sentence and buttons.
class EmptyState : public QWidget {
    Q_OBJECT
public:
    explicit EmptyState(QWidget* parent = nullptr);

    void setMessage(const QIcon& icon, const QString& title, const QString& text); // plain text
    QPushButton* addButton(const QString& text);
    void addWidget(QWidget* widget); // between the text and the buttons

protected:
    void focusInEvent(QFocusEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon m_icon;
    QWidget* m_iconSpace;
    QLabel* m_title;
    QLabel* m_text;
    QBoxLayout* m_extras;
    QBoxLayout* m_buttons;
};

} // namespace ldscope::gui
