#pragma once

#include "core/base/job.h"

#include <QObject>

#include <memory>

namespace ldscope::gui {

// One line of background work; make it a member. A new run supersedes the one before, and a result that was
// superseded, cancelled or outlived its Task is never delivered.
//
//     m_task.run([analysis](const Job& job) { return compute(*analysis, job); }, // on a worker thread
//                [this](Computed result) { show(std::move(result)); });          // on the GUI thread
//
// `work` must own its inputs: capture an AnalysisPtr and copies, never `this`.
class Task : public QObject {
    Q_OBJECT
public:
    using QObject::QObject;
    ~Task() override;

    template <class Work, class Done> void run(Work work, Done done)
    {
        using Value = std::invoke_result_t<Work&, const Job&>;
        const auto result = std::make_shared<std::optional<Value>>();
        start([result, work = std::move(work)](const Job& job) mutable { result->emplace(work(job)); },
              [result, done = std::move(done)]() mutable { done(std::move(**result)); });
    }
    void cancel();
    bool isRunning() const { return m_running; }

    // Whether no Task has work or an undelivered result. --screenshot and the tests wait for this.
    static bool allIdle();
    // Waits for the workers to end. Call it once the Tasks are gone, before the application is.
    static void drain();

signals:
    void runningChanged(bool running);
    void progressed(const QString& stage, qint64 done, qint64 total); // from Job::report, a few times a second

private:
    void start(std::function<void(const Job&)> work, std::function<void()> deliver);
    void setRunning(bool running);

    std::stop_source m_stop;
    bool m_running = false;
};

// The same object, but whoever drops it last frees it on a worker thread. For results that are slow to free.
std::shared_ptr<const void> freedInBackground(std::shared_ptr<const void> object);
template <class T> std::shared_ptr<const T> freedInBackground(std::shared_ptr<const T> object)
{
    const T* const pointer = object.get();
    return {freedInBackground(std::shared_ptr<const void>(std::move(object))), pointer};
}

} // namespace ldscope::gui
