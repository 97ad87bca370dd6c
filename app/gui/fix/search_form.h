#pragma once

#include "core/fix/fix.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;

namespace ldscope::gui {

// The options of a search for releases: packages to keep, and a folder to look in.
class SearchForm : public QWidget {
    Q_OBJECT
public:
    explicit SearchForm(QWidget* parent = nullptr);

    FixOptions options() const;

signals:
    void submitted();

private:
    QLineEdit* m_keep;
    QLineEdit* m_folder;
    QCheckBox* m_offline;
};

} // namespace ldscope::gui
