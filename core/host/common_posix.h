#pragma once

#include "core/base/text.h"
#include "core/host/wait.h"

#include <utility>

// What the POSIX files of this layer share. No portable header includes this one.
namespace ldscope::host {

// A file descriptor that is closed with its owner. Negative is none.
class Descriptor {
public:
    explicit Descriptor(int number = -1)
        : m_number(number)
    {
    }
    Descriptor(Descriptor&& other) noexcept
        : m_number(std::exchange(other.m_number, -1))
    {
    }
    Descriptor& operator=(Descriptor&& other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor();

    int get() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number;
};

// Waits until poll() reports one of `events`, a hang-up or an error.
Transfer waitUntilReady(int descriptor, short events, const Wait& wait);
// Appends `count` bytes, or those that came before it had to give up. After Transfer::Failed, errno says why.
Transfer readInto(std::string& bytes, int descriptor, std::size_t count, const Wait& wait);
// The null-terminated array that exec takes. It points into `words`.
std::vector<char*> argvOf(Strings& words);

} // namespace ldscope::host
