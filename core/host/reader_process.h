#pragma once

#include "core/host/reader_pool.h"

// What a reader process needs of the operating system. Only reader_pool.cpp uses this.
namespace ldscope::host {

// A path that starts this program again, even if an upgrade has replaced its file meanwhile.
std::string selfProgram();
// Works before main().
bool hasOnlyArgument(std::string_view argument);

// The reader's end of its connection. The process exits when the other end closes, whatever it is doing.
class ReaderProcess {
public:
    ReaderProcess();

    std::string receive(std::size_t count) const;
    void send(std::string_view bytes) const;
    // Passing the CPU time ends the process; passing the memory makes allocations fail. Null lifts both.
    void limit(const ReaderLimits* limits) const;

private:
    int m_output;
    std::uint64_t m_inheritedCpuLimit;
    std::uint64_t m_inheritedMemoryLimit;
};

} // namespace ldscope::host
