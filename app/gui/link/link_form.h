#pragma once

#include "core/base/text.h"

#include <QWidget>

class QLineEdit;
class QPlainTextEdit;

namespace ldscope::gui {

// Where the user gives a link command and the names that the program needs.
class LinkForm : public QWidget {
    Q_OBJECT
public:
    LinkForm();

    std::string command() const;
    std::string directory() const; // absolute
    std::string neededText() const;
    void addNeeds(const Strings& names);
    void fill(std::string_view commandText, std::string_view folder, const Strings& needs);

signals:
    void replayRequested();
    void needsEdited();
    void needsFileChosen(const QString& path);

private:
    void chooseCommandFile();

    QPlainTextEdit* m_command;
    QLineEdit* m_directory;
    QPlainTextEdit* m_needs;
};

} // namespace ldscope::gui
