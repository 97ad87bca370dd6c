#include "app/gui/binary/file_tree.h"

#include "app/gui/binary/file_tree_model.h"
#include "app/gui/widgets/link_menu.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QShortcut>
#include <QTreeView>

namespace ldscope::gui {

FileTree::FileTree(QWidget* parent)
    : QWidget(parent)
    , m_model(new FileTreeModel(this))
    , m_filter(new QLineEdit)
    , m_view(new QTreeView)
{
    m_filter->setObjectName("fileFilter");
    m_filter->setPlaceholderText(tr("Filter files"));
    m_filter->setAccessibleName(tr("Filter files"));
    m_filter->setClearButtonEnabled(true);
    m_view->setObjectName("files");
    m_view->setAccessibleName(tr("Packages and files"));
    m_view->setModel(m_model);
    m_view->setFrameShape(QFrame::NoFrame);
    m_view->setHeaderHidden(true);
    m_view->setUniformRowHeights(true);
    m_view->setIndentation(14);
    m_view->setAllColumnsShowFocus(true);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 8, 8, 0);
    layout->addWidget(m_filter);
    layout->addWidget(m_view);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(m_view);

    auto* const toFirstMatch = new QShortcut(m_filter);
    toFirstMatch->setKeys({Qt::Key_Down, Qt::Key_Return, Qt::Key_Enter});
    toFirstMatch->setContext(Qt::WidgetShortcut);
    connect(toFirstMatch, &QShortcut::activated, this, [this] {
        m_view->setCurrentIndex(m_model->index(0, 0, m_model->index(0, 0)));
        m_view->setFocus();
    });
    connect(m_filter, &QLineEdit::textChanged, this, &FileTree::refill);
    connect(m_view, &QTreeView::activated, this, &FileTree::activated);
    // Not the current index, which a view sets by itself when it gains the focus.
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& now) {
        if (const Location location = m_model->locationOf(now.indexes().value(0)); location.isValid())
            emit chosen(location);
    });
    setItemMenu(m_view, [this](QMenu& menu, const QModelIndex& index) {
        addLinkActions(menu, this, m_model->locationOf(index));
    });
}

void FileTree::setAnalysis(const AnalysisPtr& analysis)
{
    m_analysis = analysis;
    refill();
}

void FileTree::refill()
{
    const std::string filter = m_filter->text().trimmed().toStdString();
    m_model->setFiles(m_analysis, filter);
    if (!filter.empty())
        m_view->expandAll();
}

void FileTree::select(BinaryId file)
{
    select(m_model->indexOf(file));
}

void FileTree::select(PackageId package)
{
    select(m_model->indexOf(package));
}

void FileTree::select(const QModelIndex& index)
{
    const QSignalBlocker quiet(this);
    const bool inView = m_view->viewport()->rect().intersects(m_view->visualRect(index));
    m_view->setCurrentIndex(index);
    m_view->scrollTo(index, inView ? QAbstractItemView::EnsureVisible : QAbstractItemView::PositionAtCenter);
}

} // namespace ldscope::gui
