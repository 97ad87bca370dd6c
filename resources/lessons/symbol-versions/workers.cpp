#include <condition_variable>

void waitForWork(std::condition_variable& ready, std::unique_lock<std::mutex>& lock)
{
    ready.wait(lock);
}
