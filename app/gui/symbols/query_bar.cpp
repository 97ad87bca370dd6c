#include "app/gui/symbols/query_bar.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/rich_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>

#include <set>

namespace ldscope::gui {

QueryBar::QueryBar(QWidget* parent)
    : QWidget(parent)
    , m_text(new QLineEdit)
    , m_mode(new QComboBox)
    , m_traits(new QComboBox)
    , m_package(new QComboBox)
{
    m_text->setObjectName("query");
    m_text->setAccessibleName(tr("Search symbols"));
    m_text->setPlaceholderText(tr("A name, some words, or a line from an error message"));
    m_text->setClearButtonEnabled(true);
    m_text->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_text->installEventFilter(this);
    m_mode->addItems({tr("Automatic"), tr("Substring"), tr("Words"), tr("Glob"), tr("Regex")}); // as QueryMode
    m_traits->addItem(tr("All symbols"), 0);
    m_traits->addItem(tr("Defined"), SymbolTraits::defined);
    m_traits->addItem(tr("Imported"), SymbolTraits::imported);
    m_traits->addItem(tr("Unresolved"), SymbolTraits::unresolved);
    m_traits->addItem(tr("Defined more than once"), SymbolTraits::duplicated);
    m_package->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_package->setMinimumContentsLength(13);

    auto* const layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_text, 1);
    for (const auto& [box, name, purpose] : {std::tuple{m_mode, "mode", tr("How the text is read")},
                                             {m_traits, "traits", tr("Which symbols are shown")},
                                             {m_package, "package", tr("Whose symbols are shown")}}) {
        box->setObjectName(name);
        box->setAccessibleName(purpose);
        box->setToolTip(purpose);
        layout->addWidget(box);
        connect(box, &QComboBox::currentIndexChanged, this, &QueryBar::changed);
    }
    connect(m_text, &QLineEdit::textChanged, this, &QueryBar::changed);
    setFocusProxy(m_text);
}

SymbolQuery QueryBar::query() const
{
    return {m_text->text().toStdString(), static_cast<QueryMode>(m_mode->currentIndex()),
            static_cast<std::uint8_t>(m_traits->currentData().toUInt()),
            m_package->currentIndex() > 0 ? PackageId{m_package->currentData().toUInt()} : PackageId::None};
}

bool QueryBar::hasFilters() const
{
    return m_traits->currentIndex() > 0 || m_package->currentIndex() > 0;
}

void QueryBar::setPackages(const Analysis& analysis)
{
    std::set<std::pair<std::string, PackageId>> packages;
    for (const BinaryResult& binary : analysis.binaries)
        if (binary.package != PackageId::None)
            packages.emplace(lowercase(analysis.environment.package(binary.package).name), binary.package);
    const QSignalBlocker quiet(this);
    const QString chosen = m_package->currentText();
    m_package->clear();
    m_package->addItem(tr("All packages"));
    for (const auto& [key, id] : packages)
        m_package->addItem(shown(analysis.environment.package(id).name), std::to_underlying(id));
    m_package->setCurrentText(chosen);
    m_package->setEnabled(!packages.empty());
}

void QueryBar::setText(std::string_view text)
{
    const QSignalBlocker quiet(this);
    m_text->setText(QString::fromUtf8(text));
    m_text->setCursorPosition(0);
}

void QueryBar::reset()
{
    const QSignalBlocker quiet(this);
    for (QComboBox* box : {m_mode, m_traits, m_package})
        box->setCurrentIndex(0);
}

bool QueryBar::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key != Qt::Key_Down && key != Qt::Key_Return && key != Qt::Key_Enter)
        return false;
    emit leftDownwards();
    return true;
}

} // namespace ldscope::gui
