#include "app/gui/link/link_results.h"

#include "app/gui/base/theme.h"
#include "app/gui/widgets/finding_list.h"
#include "app/gui/widgets/finding_view.h"
#include "app/gui/widgets/link_table.h"
#include "app/gui/widgets/rich_text.h"
#include "app/gui/widgets/splitter.h"
#include "core/link_report/link_document.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QTabWidget>
#include <QTableView>
#include <QTimer>

#include <algorithm>

namespace ldscope::gui {
namespace {

enum Tab : std::uint8_t { AdviceTab, FindingsTab, ArchivesTab, MembersTab, DroppedTab };
enum MemberColumn : std::uint8_t { Name, Initializer, AsLinked, AsProposed, Whole, Why };

// Plain digits, which the table sorts by value.
Cell bytesCell(std::uint64_t bytes, bool counts = true)
{
    return counts ? Cell{.text = std::to_string(bytes), .tip = sizeInWords(bytes)} : Cell{};
}

std::vector<std::vector<Cell>> archiveRows(const LinkResult& result)
{
    const auto& link = *result.link;
    std::vector<std::vector<Cell>> rows;
    for (const auto& archive : archiveTotals(link, result.advice.proposal.outcome))
        rows.push_back(
            {{archive.input->path},
             {std::to_string(archive.linkedMembers) + " of " + std::to_string(archive.input->contents.members.size())},
             bytesCell(archive.sizes.linked),
             bytesCell(archive.sizes.proposed),
             bytesCell(archive.sizes.whole)});
    return rows;
}

TableRows memberRows(const LinkResultPtr& result)
{
    return {result->members.size(), [result](std::size_t row, int column) -> Cell {
                const auto id = result->members[row];
                const auto& link = *result->link;
                const auto& object = link.unit(id).member->object;
                const bool linked = link.outcome.isLinked(id);
                const bool proposed = result->advice.proposal.outcome.isLinked(id);
                switch (column) {
                case Name:
                    return {.text = link.unit(id).label(), .tip = link.unit(id).path()};
                case Initializer:
                    return {object.problem.empty() ? (object.hasInitializer() ? "yes" : "") : "unknown"};
                case Why:
                    if (proposed && !linked)
                        return {.text = "kept by the proposal", .tone = Cell::Tone::Good};
                    return {.text = link.reason(id), .tone = linked ? Cell::Tone::Plain : Cell::Tone::Muted};
                default:
                    return bytesCell(object.codeSize, column == Whole || (column == AsLinked ? linked : proposed));
                }
            }};
}

TableRows droppedRows(const LinkResultPtr& result)
{
    return {result->link->dropped.size(), [result](std::size_t row, int column) -> Cell {
                const auto& [id, bytes, members] = result->link->dropped[row];
                const auto& unit = result->link->unit(id);
                if (column == 0)
                    return {.text = unit.label(),
                            .tone = result->advice.proposal.outcome.isLinked(id) ? Cell::Tone::Good : Cell::Tone::Plain,
                            .tip = unit.path()};
                if (column == 1)
                    return {linking::readableInitializer(
                        std::ranges::find(unit.member->object.initializers, false, &ldscope::Initializer::onlyIostreams)
                            ->name)};
                return column == 2 ? bytesCell(bytes) : Cell{std::to_string(members - 1)};
            }};
}

} // namespace

LinkResults::LinkResults()
    : m_headline(plainLabel())
    , m_keep(new QPushButton)
    , m_extract(new QPushButton(tr("Extract Members…")))
    , m_tabs(new QTabWidget)
    , m_advice(new DocumentView)
    , m_findings(new FindingList)
    , m_finding(new FindingView)
    , m_archives(new LinkTable(tr("Archives"),
                               {{tr("Archive"), 6, Column::Style::Path},
                                {tr("Members"), 2},
                                {tr("Bytes as linked"), 3},
                                {tr("As proposed"), 3},
                                {tr("Whole"), 3}}))
    , m_members(new LinkTable(tr("Members"),
                              {{tr("Member"), 11, Column::Style::Path},
                               {tr("Initializer"), 3},
                               {tr("Bytes linked"), 4},
                               {tr("Proposed"), 4},
                               {tr("Whole"), 3},
                               {tr("Why"), 10}}))
    , m_dropped(new LinkTable(tr("Initializers"),
                              {{tr("Member"), 7, Column::Style::Path},
                               {tr("Initializer"), 6},
                               {tr("Bytes it would add"), 3},
                               {tr("Members it pulls in"), 3}}))
    , m_detail(new DocumentView)
{
    m_headline->setObjectName("headline");
    m_headline->setFont(headingFont(1.3));
    m_keep->setObjectName("keep");
    m_extract->setObjectName("extract");
    m_extract->setToolTip(tr("Copy the members that the command names as files into a folder"));
    m_advice->setObjectName("advice");
    m_advice->setAccessibleName(tr("Advice"));
    m_detail->setObjectName("member");
    m_detail->setAccessibleName(tr("The selected member"));
    m_tabs->setAccessibleName(tr("Results"));
    m_tabs->setProperty("inset", true);
    m_tabs->addTab(m_advice, tr("Advice"));
    m_tabs->addTab(splitterOf("linkFindingsSplitter", Qt::Vertical, m_findings, m_finding, 30), {});
    m_tabs->addTab(m_archives, tr("Archives"));
    m_tabs->addTab(m_members, tr("Members"));
    m_tabs->addTab(m_dropped, {});

    auto* const header = new QHBoxLayout;
    header->setContentsMargins(20, 12, 12, 6);
    header->setSpacing(6);
    header->addWidget(m_headline, 1);
    header->addStrut(m_extract->sizeHint().height());
    header->addWidget(m_keep);
    header->addWidget(m_extract);
    auto* const layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(header);
    layout->addWidget(splitterOf("memberSplitter", Qt::Vertical, m_tabs, m_detail, 60), 1);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);

    const auto describeCurrent = [this] {
        const auto tab = m_tabs->currentIndex();
        const auto row = (tab == MembersTab ? m_members : m_dropped)->currentRow();
        if (tab < MembersTab || !row)
            describe(linking::none);
        else
            describe(tab == MembersTab ? m_result->members.at(*row) : m_result->link->dropped.at(*row).unit);
    };
    connect(m_tabs, &QTabWidget::currentChanged, this, describeCurrent);
    connect(m_members, &LinkTable::rowChosen, this, describeCurrent);
    connect(m_dropped, &LinkTable::rowChosen, this, describeCurrent);
    connect(m_findings, &FindingList::findingChosen, this,
            [this](int row) { m_finding->setFinding(m_result->advice.findings.at(static_cast<std::size_t>(row))); });
    connect(m_keep, &QPushButton::clicked, this, [this] { emit keepToggled(m_member); });
    connect(m_extract, &QPushButton::clicked, this, &LinkResults::extractRequested);
}

void LinkResults::setResult(const LinkResultPtr& result, const std::vector<linking::UnitId>& picked)
{
    const bool isSameLink = m_result && m_result->link == result->link;
    const auto memberRow = m_members->currentRow();
    const auto droppedRow = m_dropped->currentRow();
    m_findings->setFindings({});
    m_members->setRows(TableRows{});
    m_dropped->setRows(TableRows{});
    m_result = result;
    m_picked = picked;
    describe(linking::none);

    const auto& advice = result->advice;
    const bool isListing = result->link->isListing();
    m_headline->setText(linkHeadline(*result));
    m_extract->setVisible(advice.proposal.extracts() || (advice.smaller && advice.smaller->extracts()));
    m_advice->setBlocksHtml([result](doc::Extent extent) { return adviceHtml(*result, extent); });
    m_findings->setFindings(advice.findings);
    m_archives->setRows(archiveRows(*result));
    m_members->setRows(memberRows(result));
    m_dropped->setRows(droppedRows(result));
    for (const int column : {AsLinked, AsProposed, Why})
        m_members->view()->setColumnHidden(column, isListing);
    m_tabs->setTabText(FindingsTab, tr("Findings (%1)").arg(number(advice.findings.size())));
    m_tabs->setTabText(DroppedTab,
                       (isListing ? tr("Initializers (%1)") : tr("Dropped initializers (%1)"))
                           .arg(number(result->link->dropped.size())));
    m_tabs->setTabVisible(FindingsTab, !advice.findings.empty());
    m_tabs->setTabVisible(ArchivesTab, !isListing);
    if (!isSameLink)
        m_tabs->setCurrentIndex(isListing && advice.needs.empty() ? MembersTab : AdviceTab);
    if (isSameLink && memberRow)
        m_members->setCurrentRow(*memberRow);
    if (isSameLink && droppedRow)
        m_dropped->setCurrentRow(*droppedRow);
}

void LinkResults::showMember(linking::UnitId id)
{
    const auto found = std::ranges::find(m_result->members, id);
    if (found == m_result->members.end())
        return;
    m_tabs->setCurrentIndex(MembersTab);
    m_members->setCurrentRow(static_cast<std::size_t>(found - m_result->members.begin()));
    describe(id); // even while the filter hides its row
}

void LinkResults::describe(linking::UnitId id)
{
    m_member = id;
    m_detail->setVisible(id != linking::none);
    const bool isPicked = std::ranges::contains(m_picked, id);
    m_keep->setVisible(id != linking::none && !m_result->link->isListing()
                       && (isPicked || !m_result->advice.proposal.outcome.isLinked(id)));
    m_keep->setText(isPicked ? tr("Stop Keeping It") : tr("Keep This Member"));
    if (id == linking::none)
        return;
    m_detail->setBlock(
        [link = m_result->link, id](doc::Extent extent) { return doc::memberDetails(*link, id, extent); });
    // A view that is shown before it has its size scrolls its margin away.
    QTimer::singleShot(0, m_detail, [this] { m_detail->verticalScrollBar()->setValue(0); });
}

} // namespace ldscope::gui
