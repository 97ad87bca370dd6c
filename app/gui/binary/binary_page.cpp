#include "app/gui/base/theme.h"
#include "app/gui/binary/file_tree.h"
#include "app/gui/binary/subject_view.h"
#include "app/gui/frame/page.h"
#include "app/gui/widgets/empty_state.h"
#include "app/gui/widgets/rich_text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLineEdit>
#include <QSplitter>
#include <QStackedWidget>

#include <algorithm>

namespace ldscope::gui {
namespace {

BinaryId mostTelling(const Analysis& analysis)
{
    const std::vector<BinaryId> ids = analysis.ids();
    const auto best = std::ranges::min_element(ids, {}, [&](BinaryId id) {
        const BinaryResult& file = analysis.binary(id);
        return std::tuple(file.path != analysis.environment.focus, file.verdict != Verdict::Fails, file.role);
    });
    return best == ids.end() ? BinaryId::None : *best;
}

class BinaryPage final : public Page {
public:
    explicit BinaryPage(Workspace& workspace)
        : Page(workspace)
        , m_tree(new FileTree)
        , m_views(new QStackedWidget)
        , m_file(new FileView)
        , m_package(new PackageView)
        , m_absent(new EmptyState)
    {
        m_views->addWidget(m_file);
        m_views->addWidget(m_package);
        m_views->addWidget(m_absent);
        auto* const splitter = new QSplitter;
        splitter->setObjectName("filesSplitter");
        splitter->addWidget(m_tree);
        splitter->addWidget(m_views);
        splitter->setCollapsible(1, false);
        splitter->setSizes({2200, 7800});
        auto* const layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->addWidget(splitter);
        setFocusProxy(m_tree);

        connect(m_tree, &FileTree::chosen, this, &BinaryPage::showSubject);
        connect(m_tree, &FileTree::activated, this, [this] { m_views->currentWidget()->setFocus(); });
    }

    void analysisChanged() override
    {
        m_tree->setAnalysis(analysis());
        if (m_subject.isValid() && showSubject(m_subject))
            return;
        const BinaryId first = mostTelling(*analysis());
        if (first != BinaryId::None)
            showSubject(Location::ofFile(analysis()->display(first)));
        else
            showAbsent(tr("There are no binaries here"), tr("This target holds only Python code and data."));
    }

    void open(const Location& location) override
    {
        if (showSubject(location))
            subjectView()->setPosition(QString::fromStdString(location.detail));
    }

    Location location() const override
    {
        Location here = m_subject;
        if (const SubjectView* const view = subjectView())
            here.detail = view->position().toStdString();
        return here;
    }

    // The filter of the table at hand, and from there that of the files.
    void find() override
    {
        QLineEdit* target = m_tree->filter();
        for (QLineEdit* const filter : m_views->findChildren<QLineEdit*>())
            if (filter->isVisible() && !filter->hasFocus() && !m_tree->isAncestorOf(QApplication::focusWidget()))
                target = filter;
        target->setFocus(Qt::ShortcutFocusReason);
        target->selectAll();
    }

    void themeChanged() override
    {
        m_file->renderHeader();
        m_package->renderHeader();
    }

private:
    SubjectView* subjectView() const { return dynamic_cast<SubjectView*>(m_views->currentWidget()); }

    // Whether the target holds it.
    bool showSubject(const Location& location)
    {
        m_subject = location;
        if (location.kind == Location::Kind::Package) {
            if (const PackageId package = analysis()->environment.findPackage(location.subject);
                package != PackageId::None) {
                m_package->setPackage(analysis(), package);
                m_views->setCurrentWidget(m_package);
                m_tree->select(package);
                return true;
            }
        } else if (const BinaryId file = analysis()->find(location.subject); file != BinaryId::None) {
            m_file->setFile(analysis(), file);
            m_views->setCurrentWidget(m_file);
            m_tree->select(file);
            return true;
        }
        showAbsent(tr("Not in this target"), shown(location.subject));
        return false;
    }

    void showAbsent(const QString& title, const QString& text)
    {
        m_absent->setMessage(icon("binary"), title, text);
        m_views->setCurrentWidget(m_absent);
        m_tree->select(BinaryId::None);
    }

    FileTree* m_tree;
    QStackedWidget* m_views;
    FileView* m_file;
    PackageView* m_package;
    EmptyState* m_absent;
    Location m_subject;
};

} // namespace

PageInfo binaryPage()
{
    return {.name = "binary",
            .title = "Binary",
            .summary = "One file: what it needs, gets and offers",
            .create = makePage<BinaryPage>};
}

} // namespace ldscope::gui
