#include "app/gui/fix/search_form.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDir>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace ldscope::gui {

SearchForm::SearchForm(QWidget* parent)
    : QWidget(parent)
    , m_keep(new QLineEdit)
    , m_folder(new QLineEdit)
    , m_offline(new QCheckBox(tr("Only there")))
{
    auto* const layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    const auto addEdit = [&](QLineEdit* edit, const char* name, const QString& title, const QString& placeholder) {
        edit->setObjectName(name);
        edit->setAccessibleName(title);
        edit->setPlaceholderText(placeholder);
        edit->setClearButtonEnabled(true);
        layout->addWidget(new QLabel(title));
        layout->addWidget(edit, 1);
        connect(edit, &QLineEdit::returnPressed, this, &SearchForm::submitted);
    };
    addEdit(m_keep, "keep", tr("Keep"), tr("Packages that must not move"));
    layout->addSpacing(10);
    addEdit(m_folder, "folder", tr("Also look in"), tr("A folder of wheels or conda packages"));
    auto* const choose = new QPushButton(tr("Choose…"));
    layout->addWidget(choose);
    m_offline->setObjectName("offline");
    m_offline->setToolTip(tr("Ask no index"));
    m_offline->setEnabled(false);
    layout->addWidget(m_offline);

    connect(m_folder, &QLineEdit::textChanged, this,
            [this](const QString& path) { m_offline->setEnabled(!path.isEmpty()); });
    connect(choose, &QPushButton::clicked, this, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, tr("A Folder of Packages"));
            !folder.isEmpty())
            m_folder->setText(folder);
    });
}

FixOptions SearchForm::options() const
{
    FixOptions options;
    if (QString folder = m_folder->text().trimmed(); !folder.isEmpty()) {
        options.findLinks = {(folder.startsWith("~/") ? folder.replace(0, 1, QDir::homePath()) : folder).toStdString()};
        options.offline = m_offline->isChecked();
    }
    for (const QString& name : m_keep->text().replace(',', ' ').split(' ', Qt::SkipEmptyParts))
        options.keep.push_back(name.toStdString());
    return options;
}

} // namespace ldscope::gui
