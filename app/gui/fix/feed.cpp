#include "app/gui/fix/feed.h"

#include <utility>

namespace ldscope::gui {

void Feed::add(const JudgedRelease& judged)
{
    const std::scoped_lock lock(m_mutex);
    m_news.judged.push_back(judged);
}

void Feed::add(const std::string& line)
{
    const std::scoped_lock lock(m_mutex);
    m_news.lines.push_back(line);
}

bool Feed::askAboutDownload(const std::string& release, std::uint64_t bytes, const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    m_news.largeRelease = release;
    m_news.largeBytes = bytes;
    m_answered.wait(lock, stop, [this] { return m_answer.has_value(); });
    return m_answer.value_or(false);
}

Feed::News Feed::take()
{
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_news, {});
}

void Feed::answer(bool allowed)
{
    const std::scoped_lock lock(m_mutex);
    m_answer = allowed;
    m_answered.notify_all();
}

} // namespace ldscope::gui
