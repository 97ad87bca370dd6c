#pragma once

#include "core/fix/fix.h"

#include <condition_variable>
#include <mutex>

namespace ldscope::gui {

// What a search or an install has to tell while it runs. The worker writes, and the page looks a few times a second.
class Feed {
public:
    struct News {
        std::vector<JudgedRelease> judged;
        Strings lines;
        std::string largeRelease; // the worker waits for answer()
        std::uint64_t largeBytes = 0;
    };

    void add(const JudgedRelease& judged);
    void add(const std::string& line);
    // Blocks until the user has answered, or the work is stopped.
    bool askAboutDownload(const std::string& release, std::uint64_t bytes, const std::stop_token& stop);

    News take();
    void answer(bool allowed);

private:
    std::mutex m_mutex;
    std::condition_variable_any m_answered;
    News m_news;
    std::optional<bool> m_answer;
};

} // namespace ldscope::gui
