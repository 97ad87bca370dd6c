#include "app/gui/base/task.h"

#include <QCoreApplication>
#include <QThreadPool>

#include <atomic>
#include <chrono>

namespace ldscope::gui {
namespace {

int runningTasks = 0; // on the GUI thread

// More threads than cores, so that a search never queues behind two analyses.
QThreadPool& workers()
{
    static QThreadPool pool;
    [[maybe_unused]] static const bool sized = (pool.setMaxThreadCount(8), true);
    return pool;
}

// A Task requests a stop, on the GUI thread, before it dies. So there, no stop means that it is still alive.
void post(const std::stop_token& stop, std::function<void()> action)
{
    if (stop.stop_requested())
        return;
    QMetaObject::invokeMethod(
        QCoreApplication::instance(),
        [stop, action = std::move(action)] {
            if (!stop.stop_requested())
                action();
        },
        Qt::QueuedConnection);
}

bool isDue(std::atomic<std::int64_t>& last)
{
    using namespace std::chrono;
    const std::int64_t now = duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
    std::int64_t before = last;
    return now - before >= 60 && last.compare_exchange_strong(before, now);
}

} // namespace

Task::~Task()
{
    m_stop.request_stop();
    if (m_running)
        --runningTasks;
}

void Task::start(std::function<void(const Job&)> work, std::function<void()> deliver)
{
    m_stop.request_stop();
    m_stop = {};
    setRunning(true);

    Job job{.stop = m_stop.get_token()};
    job.progress = [this, stop = job.stop, last = std::make_shared<std::atomic<std::int64_t>>(0)](
                       std::string_view stage, std::size_t done, std::size_t total) {
        if (isDue(*last))
            post(stop, [this, text = QString::fromUtf8(stage), done, total] {
                emit progressed(text, static_cast<qint64>(done), static_cast<qint64>(total));
            });
    };
    workers().start([this, job, work = std::move(work), deliver = std::move(deliver)]() mutable {
        if (job.stopped())
            return;
        work(job);
        post(job.stop, [this, stop = job.stop, deliver = std::move(deliver)] {
            // Those who hear that the task has ended must find its result in place.
            m_running = false;
            deliver();
            --runningTasks;
            if (!stop.stop_requested())
                emit runningChanged(false);
        });
    });
}

void Task::cancel()
{
    m_stop.request_stop();
    setRunning(false);
}

void Task::setRunning(bool running)
{
    if (std::exchange(m_running, running) == running)
        return;
    runningTasks += running ? 1 : -1;
    emit runningChanged(running);
}

bool Task::allIdle()
{
    return runningTasks == 0;
}

void Task::drain()
{
    workers().waitForDone();
}

std::shared_ptr<const void> freedInBackground(std::shared_ptr<const void> object)
{
    const void* const pointer = object.get();
    if (!pointer)
        return {};
    return {pointer, [object = std::move(object)](const void*) mutable {
                if (QCoreApplication::instance())
                    workers().start([last = std::move(object)] {});
            }};
}

} // namespace ldscope::gui
