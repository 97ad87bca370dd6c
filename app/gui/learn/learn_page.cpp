#include "app/gui/learn/learn_page.h"

#include "app/gui/base/settings.h"
#include "app/gui/base/theme.h"
#include "app/gui/learn/lesson_view.h"
#include "app/gui/widgets/card_delegate.h"
#include "app/gui/widgets/rich_text.h"

#include <QBoxLayout>
#include <QLabel>
#include <QListView>
#include <QPushButton>
#include <QScrollBar>
#include <QShortcut>
#include <QSplitter>
#include <QStandardItemModel>

#include <algorithm>

namespace ldscope::gui {
namespace {

constexpr QLatin1StringView finishedKey("learn/finished");
constexpr int mostChoices = 3;

bool isFinished(const Lesson& lesson)
{
    return Settings().value(finishedKey).toStringList().contains(QString::fromStdString(lesson.name));
}

QPushButton* makeButton(const QString& name, const QString& text = {})
{
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    return button;
}

} // namespace

LearnPage::LearnPage(Workspace& workspace)
    : Page(workspace)
    , m_model(new QStandardItemModel(this))
    , m_list(new QListView)
    , m_text(new LessonView)
    , m_progress(mutedLabel())
    , m_return(makeButton("return", "Back to Your Target"))
    , m_again(makeButton("again", "Predict Again"))
    , m_finish(makeButton("finish"))
{
    auto* splitter = new QSplitter;
    splitter->setObjectName("listAndLesson");
    splitter->addWidget(makeList());
    splitter->addWidget(m_text);
    splitter->setStretchFactor(1, 1);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({320, 800});
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(splitter, 1);
    column->addLayout(makeFooter());
    setFocusProxy(m_text);

    // Queued, as a choice replaces the document that is still handling the click.
    connect(m_text, &QTextBrowser::anchorClicked, this, &LearnPage::follow, Qt::QueuedConnection);
    for (int choice = 0; choice < mostChoices; ++choice) {
        new QShortcut(
            Qt::Key_1 + choice, this, this, [this, choice] { choose(static_cast<std::size_t>(choice)); },
            Qt::WidgetWithChildrenShortcut);
    }
    const auto next = std::ranges::find_if_not(allLessons(), isFinished);
    showLesson(next == allLessons().end() ? 0 : static_cast<std::size_t>(next - allLessons().begin()));
}

QWidget* LearnPage::makeList()
{
    for (const auto& lesson : allLessons()) {
        auto* item = new QStandardItem(lesson.title);
        item->setData(lesson.summary, CardDelegate::DetailRole);
        m_model->appendRow(item);
        m_readings.push_back({.lesson = &lesson});
    }
    m_list->setObjectName("lessons");
    m_list->setAccessibleName("Lessons");
    m_list->setModel(m_model);
    showAsCards(m_list, 2);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (const auto row = static_cast<std::size_t>(index.row()); index.isValid() && row != m_current)
            showLesson(row);
    });
    return m_list;
}

QLayout* LearnPage::makeFooter()
{
    m_progress->setObjectName("progress");
    m_progress->setWordWrap(false);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(14, 6, 10, 6);
    footer->setSpacing(6);
    footer->addWidget(m_progress, 1);
    for (auto* button : {m_return, m_again, m_finish})
        footer->addWidget(button);
    connect(m_return, &QPushButton::clicked, this, &LearnPage::returnToOwnTargets);
    connect(m_finish, &QPushButton::clicked, this, &LearnPage::finish);
    connect(m_again, &QPushButton::clicked, this, [this] {
        reading().choice.reset();
        showLesson(m_current);
        m_text->setFocus();
    });
    return footer;
}

void LearnPage::analysisChanged()
{
    if (!showsLesson())
        m_own.reset();
    m_return->setVisible(m_own.has_value());
    m_return->setToolTip(m_own ? tooltip("Open " + shown(m_own->shown.target) + " again") : QString());
}

void LearnPage::open(const Location& location)
{
    const bool isDemo = location.kind == Location::Kind::Demo;
    const auto* lesson = isDemo ? &allLessons().front() : findLesson(location.subject);
    if (!lesson) {
        showStatus(this, "There is no lesson named " + shown(location.subject));
        return;
    }
    const auto index = static_cast<std::size_t>(lesson - allLessons().data());
    const bool fromFinding = !isDemo && location.subject != lesson->name;
    if (index != m_current || fromFinding) // else this is "back", which keeps the reader's place
        showLesson(index);
    if (fromFinding) {
        reading().fromKind = location.subject;
        render();
    }
    if (isDemo)
        withSides([this](const LessonSides& sides) { openSide(sides, "broken"); });
}

Location LearnPage::location() const
{
    return {"learn", Location::Kind::Lesson, m_readings[m_current].lesson->name};
}

void LearnPage::showLesson(std::size_t index)
{
    m_current = index;
    m_list->setCurrentIndex(m_model->index(static_cast<int>(index), 0));
    reading().fromKind.clear();
    render();
    m_text->verticalScrollBar()->setValue(0);
    withSides([](const LessonSides&) {});
}

void LearnPage::render()
{
    const int position = m_text->verticalScrollBar()->value();
    m_text->setContent([now = reading()] { return lessonHtml(now); });
    m_text->verticalScrollBar()->setValue(position);
    showProgress();
}

void LearnPage::showProgress()
{
    int lessons = 0;
    int finished = 0;
    for (int row = 0; row < m_model->rowCount(); ++row) {
        const auto& lesson = allLessons()[static_cast<std::size_t>(row)];
        const bool done = isFinished(lesson);
        auto* item = m_model->item(row);
        item->setIcon(done ? iconOf(Verdict::Loads) : icon(lesson.choices.empty() ? "start" : "learn"));
        item->setAccessibleText(lesson.title + (done ? ", finished" : ""));
        lessons += lesson.choices.empty() ? 0 : 1;
        finished += done && !lesson.choices.empty() ? 1 : 0;
    }
    const bool asks = !reading().lesson->choices.empty();
    const bool waits = asks && !reading().choice;
    m_progress->setText(QString("%1 of %2 lessons finished.").arg(finished).arg(lessons)
                        + (waits ? " Click your prediction, or press its number." : ""));
    m_again->setVisible(reading().choice.has_value());
    m_finish->setText(asks ? "&Done, Next Lesson" : "Start the &Lessons");
    m_finish->setEnabled(!waits);
}

void LearnPage::choose(std::size_t choice)
{
    if (reading().choice || choice >= reading().lesson->choices.size())
        return;
    reading().choice = choice;
    render();
    m_text->scrollToAnchor("question");
}

void LearnPage::finish()
{
    auto names = Settings().value(finishedKey).toStringList();
    names << QString::fromStdString(reading().lesson->name);
    names.removeDuplicates();
    Settings().setValue(finishedKey, names);
    m_text->setFocus();
    for (std::size_t step = 1; step < m_readings.size(); ++step) {
        const auto& next = allLessons()[(m_current + step) % m_readings.size()];
        if (!next.choices.empty() && !names.contains(QString::fromStdString(next.name))) {
            navigate(this, {"learn", Location::Kind::Lesson, next.name});
            return;
        }
    }
    showProgress();
    showStatus(this, "You have finished every lesson.");
}

void LearnPage::follow(const QUrl& link)
{
    const auto side = link.scheme().toStdString();
    const auto target = locationOfLink(*reading().lesson, link);
    if (side == "choice") {
        choose(link.path().toUInt());
    } else if (!reading().lesson->findings.contains(side)) {
        navigate(this, target);
    } else {
        withSides([this, side, target](const LessonSides& sides) {
            openSide(sides, side);
            navigate(this, target);
        });
    }
}

void LearnPage::withSides(std::function<void(const LessonSides&)> use)
{
    m_task.cancel();
    if (reading().sides && reading().sides->size() == reading().lesson->findings.size()) {
        use(*reading().sides);
        return;
    }
    m_task.run([lesson = reading().lesson](const Job& job) { return analyzeLesson(*lesson, job); },
               [this, use = std::move(use)](Result<LessonSides> sides) {
                   reading().sides = std::move(sides);
                   render();
                   if (reading().sides)
                       use(*reading().sides);
               });
}

void LearnPage::openSide(const LessonSides& sides, const std::string& side)
{
    if (analysis() && !showsLesson()) {
        const auto& other = workspace().other();
        m_own = {analysis()->request, other ? std::optional(other->request) : std::nullopt,
                 workspace().good() == analysis()};
    }
    const bool broken = side == "broken";
    if (analysis() != sides.at(side))
        workspace().show(sides.at(side), sides.at(broken ? "good" : "broken"), !broken);
}

// By its files, so that a what-if on a lesson counts too.
bool LearnPage::showsLesson() const
{
    const auto isShown = [this](const auto& side) { return side.second->target.source == analysis()->target.source; };
    return analysis() && std::ranges::any_of(m_readings, [&](const Reading& each) {
               return each.sides && std::ranges::any_of(*each.sides, isShown);
           });
}

void LearnPage::returnToOwnTargets()
{
    const auto own = *m_own;
    workspace().closeOther();
    workspace().open(own.shown);
    if (own.other)
        workspace().openOther(*own.other);
    if (!own.shownIsGood)
        workspace().swapGoodAndBroken();
    navigate(this, Location::ofPage("problems"));
}

PageInfo learnPage()
{
    return {.name = "learn",
            .title = "Learn",
            .summary = "Short lessons on how native modules load, and why they fail",
            .needsTarget = false,
            .create = makePage<LearnPage>};
}

} // namespace ldscope::gui
