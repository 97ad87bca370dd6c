#pragma once

#include "core/search/search.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace ldscope::gui {

// The search box and its filters.
class QueryBar : public QWidget {
    Q_OBJECT
public:
    explicit QueryBar(QWidget* parent = nullptr);

    SymbolQuery query() const;
    bool hasFilters() const;
    // These three do not signal.
    void setPackages(const Analysis& analysis);
    void setText(std::string_view text);
    void reset(); // to the automatic mode, with no filters

signals:
    void changed();
    void leftDownwards(); // by Enter or Down

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QLineEdit* m_text;
    QComboBox* m_mode;
    QComboBox* m_traits;
    QComboBox* m_package;
};

} // namespace ldscope::gui
