#include "app/gui/compare/side_by_side.h"

#include "app/gui/base/theme.h"
#include "app/gui/compare/row_text.h"
#include "app/gui/widgets/rich_text.h"
#include "app/gui/widgets/rich_view.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QShortcut>
#include <QSplitter>
#include <QTreeView>

namespace ldscope::gui {
namespace {

// In the order shown, going into a row only if `enter` says so.
void collect(const DiffRow& parent, const std::function<bool(const DiffRow&)>& enter, std::vector<const DiffRow*>& rows)
{
    for (const DiffRow& row : parent.children) {
        rows.push_back(&row);
        if (enter(row))
            collect(row, enter, rows);
    }
}

bool holdsFiles(const DiffRow& row)
{
    return row.file == noPair;
}

} // namespace

SideBySide::SideBySide(QWidget* parent)
    : QWidget(parent)
    , m_model(new DiffModel(this))
    , m_filter(new QLineEdit)
    , m_onlyDifferences(new QCheckBox(tr("&Differences only")))
    , m_good(makePane(true))
    , m_broken(makePane(false))
    , m_details(new RichView)
{
    m_filter->setObjectName("diffFilter");
    m_filter->setAccessibleName(tr("Filter"));
    m_filter->setPlaceholderText(tr("Filter by package, file or symbol"));
    m_filter->setClearButtonEnabled(true);
    m_onlyDifferences->setObjectName("onlyDifferences");
    m_onlyDifferences->setChecked(true);
    m_details->setObjectName("rowDetails");
    m_details->setAccessibleName(tr("Details"));
    m_details->document()->setDocumentMargin(10);
    auto* const bar = new QHBoxLayout;
    bar->setContentsMargins(8, 6, 8, 6);
    bar->setSpacing(8);
    bar->addWidget(m_filter, 1);
    bar->addWidget(m_onlyDifferences);
    for (const bool forward : {false, true}) {
        auto* const button =
            new QPushButton(icon(forward ? "next" : "previous"), forward ? tr("Next") : tr("Previous"));
        // Not the button's own shortcut, whose animated click swallows quick presses.
        new QShortcut(QKeySequence(forward ? "F8" : "Shift+F8"), this, [this, forward] { step(forward); });
        button->setToolTip(forward ? tr("Next difference (F8)") : tr("Previous difference (Shift+F8)"));
        connect(button, &QPushButton::clicked, this, [this, forward] { step(forward); });
        bar->addWidget(button);
    }

    auto* const panes = new QSplitter;
    panes->setChildrenCollapsible(false);
    panes->addWidget(m_good);
    panes->addWidget(m_broken);
    panes->setSizes({5000, 5000});
    auto* const splitter = new QSplitter(Qt::Vertical);
    splitter->setObjectName("diffSplitter");
    splitter->addWidget(panes);
    splitter->addWidget(m_details);
    splitter->setSizes({6800, 3200});
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(splitter, 1);
    setFocusProxy(m_good);

    m_broken->setSelectionModel(m_good->selectionModel());
    tie(m_good, m_broken);
    tie(m_broken, m_good);
    connect(m_filter, &QLineEdit::textChanged, this, &SideBySide::rebuild);
    connect(m_onlyDifferences, &QCheckBox::toggled, this, &SideBySide::rebuild);
    connect(m_good->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                // The row lives as long as the tree, and the text is cleared before a tree goes.
                if (current.isValid())
                    m_details->setContent([comparison = m_comparison, &row = m_model->rowAt(current)] {
                        return rowHtml(*comparison, row);
                    });
            });
}

QTreeView* SideBySide::makePane(bool isGood)
{
    auto* const pane = new QTreeView;
    const int name = isGood ? DiffModel::GoodName : DiffModel::BrokenName;
    pane->setObjectName(isGood ? "goodPane" : "brokenPane");
    pane->setAccessibleName(isGood ? tr("Good side") : tr("Broken side"));
    pane->setModel(m_model);
    pane->setTreePosition(name);
    for (int column = 0; column < DiffModel::ColumnCount; ++column)
        pane->setColumnHidden(column, column != name && column != name + 1);
    pane->setUniformRowHeights(true);
    pane->setAllColumnsShowFocus(true);
    pane->setFrameShape(QFrame::NoFrame);
    pane->setIndentation(16);
    pane->setTextElideMode(Qt::ElideMiddle);
    pane->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    pane->setContextMenuPolicy(Qt::CustomContextMenu);
    pane->header()->setSectionsMovable(false);
    pane->viewport()->installEventFilter(this);
    connect(pane, &QWidget::customContextMenuRequested, this, [this, pane](const QPoint& at) { showMenu(pane, at); });
    connect(pane, &QTreeView::activated, this, [this, isGood](const QModelIndex& index) {
        const DiffRow& row = m_model->rowAt(index);
        if (const Location location = locationOf(row, isGood); row.children.empty() && location.isValid())
            emit exploreRequested(isGood, location);
    });
    return pane;
}

bool SideBySide::eventFilter(QObject* watched, QEvent* event)
{
    if (auto* const pane = qobject_cast<QTreeView*>(watched->parent());
        pane != nullptr && event->type() == QEvent::Resize)
        pane->setColumnWidth(pane->treePosition(), pane->viewport()->width() * 3 / 5);
    return QWidget::eventFilter(watched, event);
}

void SideBySide::tie(QTreeView* from, QTreeView* to)
{
    connect(from->verticalScrollBar(), &QScrollBar::valueChanged, to->verticalScrollBar(), &QScrollBar::setValue);
    // A pane that lays itself out later than the other would otherwise have clipped the position.
    connect(from->verticalScrollBar(), &QScrollBar::rangeChanged, this,
            [from, to] { from->verticalScrollBar()->setValue(to->verticalScrollBar()->value()); });
    connect(from, &QTreeView::expanded, to, &QTreeView::expand);
    connect(from, &QTreeView::collapsed, to, &QTreeView::collapse);
}

void SideBySide::setComparison(ComparisonPtr comparison)
{
    m_details->setContent({});
    m_model->setTree(std::make_shared<DiffRow>());
    m_comparison = std::move(comparison);
    m_exports = nullptr;
    m_wantedFile = noPair;
    rebuild();
}

void SideBySide::rebuild()
{
    m_task.cancel();
    if (!m_comparison)
        return;
    if (m_wantedFile == noPair)
        m_wantedFile = currentFile();
    const DiffFilter filter{m_onlyDifferences->isChecked(), m_filter->text().toStdString()};
    m_task.run(
        [comparison = m_comparison, known = m_exports, filter](const Job& job) {
            auto exports = known ? known : std::make_shared<const ExportsByFile>(allExportChanges(*comparison, job));
            return std::pair(freedInBackground(makeDiffTree(*comparison, *exports, filter)), exports);
        },
        [this](auto result) {
            m_exports = std::move(result.second);
            adopt(std::move(result.first));
        });
}

void SideBySide::adopt(DiffTree tree)
{
    const bool filtered = !m_filter->text().trimmed().isEmpty();
    const QString hint = !tree->children.empty()
        ? tr("Choose a row to see its details. Right-click one to explore it on either side.")
        : filtered ? tr("Nothing matches the filter.")
                   : tr("The two sides do not differ.");
    m_details->setContent([hint] { return html::muted(hint); });
    m_model->setTree(std::move(tree));

    // Opens level by level, while all of it still fits on about a screen.
    constexpr std::size_t comfortable = 40;
    std::vector<const DiffRow*> level;
    collect(m_model->rowAt({}), [](const DiffRow&) { return false; }, level);
    for (std::size_t visible = level.size(); !level.empty();) {
        std::vector<const DiffRow*> next;
        for (const DiffRow* row : level)
            collect(*row, [](const DiffRow&) { return false; }, next);
        visible += next.size();
        if (visible > comfortable)
            break;
        for (const DiffRow* row : std::exchange(level, next))
            m_good->expand(m_model->indexOf(*row));
    }
    std::vector<const DiffRow*> rows;
    collect(m_model->rowAt({}), holdsFiles, rows);
    const std::size_t wanted = std::exchange(m_wantedFile, noPair);
    if (const auto row = std::ranges::find(rows, wanted, &DiffRow::file); wanted != noPair && row != rows.end()) {
        m_good->expand(m_model->indexOf(**row));
        select(**row);
        m_good->scrollTo(m_good->currentIndex(), QAbstractItemView::PositionAtCenter);
    }
}

void SideBySide::select(const DiffRow& row)
{
    for (const DiffRow* above = row.parent; above->parent != nullptr; above = above->parent)
        m_good->expand(m_model->indexOf(*above));
    m_good->setCurrentIndex(m_model->indexOf(row));
    m_good->scrollTo(m_model->indexOf(row));
}

void SideBySide::reveal(std::size_t file)
{
    m_wantedFile = file;
    m_filter->clear();
    if (!m_comparison->files[file].differs())
        m_onlyDifferences->setChecked(false);
    rebuild();
}

std::size_t SideBySide::currentFile() const
{
    return m_wantedFile != noPair ? m_wantedFile : m_model->rowAt(m_good->currentIndex()).file;
}

void SideBySide::focusFilter()
{
    m_filter->setFocus();
    m_filter->selectAll();
}

// Visits settings, packages and files, and a file's symbols only where the user has opened them.
void SideBySide::step(bool forward)
{
    std::vector<const DiffRow*> rows;
    collect(
        m_model->rowAt({}),
        [this](const DiffRow& row) { return holdsFiles(row) || m_good->isExpanded(m_model->indexOf(row)); }, rows);
    if (!forward)
        std::ranges::reverse(rows);
    if (const auto current = std::ranges::find(rows, &m_model->rowAt(m_good->currentIndex())); current != rows.end())
        std::ranges::rotate(rows, current + 1);
    const auto next = std::ranges::find_if(
        rows, [](const DiffRow* row) { return row->change != Change::Same && row->kind != DiffRow::Kind::Group; });
    if (next == rows.end())
        showStatus(this, tr("There are no differences here."));
    else
        select(**next);
}

Location SideBySide::locationOf(const DiffRow& row, bool goodSide) const
{
    const std::string& name = row.sides.at(goodSide ? 0 : 1).name;
    if (name.empty() || (row.file == noPair && row.kind != DiffRow::Kind::Package))
        return {};
    if (row.kind == DiffRow::Kind::Package)
        return Location::ofPackage(name);
    const FilePair& file = m_comparison->files[row.file];
    const std::string path =
        goodSide ? m_comparison->good->display(file.good) : m_comparison->broken->display(file.broken);
    return row.isSymbol() ? Location::ofSymbol(name, path) : Location::ofFile(path);
}

void SideBySide::showMenu(QTreeView* pane, const QPoint& position)
{
    const QModelIndex index = pane->indexAt(position);
    if (!index.isValid())
        return;
    const DiffRow& row = m_model->rowAt(index);
    auto* const menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const bool goodSide : {true, false}) {
        const Location location = locationOf(row, goodSide);
        menu->addAction(goodSide ? tr("Explore on the &Good Side") : tr("Explore on the &Broken Side"), this,
                        [this, goodSide, location] { emit exploreRequested(goodSide, location); })
            ->setEnabled(location.isValid());
    }
    menu->addSeparator();
    const QString name = QString::fromStdString(row.sides.at(pane == m_good ? 0 : 1).name);
    menu->addAction(icon("copy"), tr("&Copy Name"), this, [this, name] { copyText(this, name); })
        ->setEnabled(!name.isEmpty());
    menu->popup(pane->viewport()->mapToGlobal(position));
}

} // namespace ldscope::gui
