#pragma once

#include "app/gui/frame/page.h"
#include "app/gui/learn/lesson_text.h"

class QLabel;
class QListView;
class QPushButton;
class QStandardItemModel;

namespace ldscope::gui {

class RichView;

// Reading a lesson leaves the user's target open. Only a link into the live pages, or the demo, replaces it.
class LearnPage : public Page {
    Q_OBJECT
public:
    explicit LearnPage(Workspace& workspace);

    void analysisChanged() override;
    void otherChanged() override { analysisChanged(); }
    void open(const Location& location) override;
    Location location() const override;

private:
    struct OwnTargets {
        Request shown;
        std::optional<Request> other;
        bool shownIsGood = true;
    };

    QWidget* makeList();
    QLayout* makeFooter();
    Reading& reading() { return m_readings[m_current]; }

    void showLesson(std::size_t index);
    void render();
    void showProgress();
    void choose(std::size_t choice);
    void finish();
    void follow(const QUrl& link);
    void withSides(std::function<void(const LessonSides&)> use);
    void openSide(const LessonSides& sides, const std::string& side);
    bool showsLesson() const;
    void returnToOwnTargets();

    std::vector<Reading> m_readings; // one for each of allLessons()
    std::size_t m_current = 0;
    std::optional<OwnTargets> m_own; // what was open before a lesson's snapshots

    QStandardItemModel* m_model;
    QListView* m_list;
    RichView* m_text;
    QLabel* m_progress;
    QPushButton* m_return;
    QPushButton* m_again;
    QPushButton* m_finish;
    Task m_task;
};

} // namespace ldscope::gui
