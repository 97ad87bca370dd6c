#pragma once

#include "core/binary/binary.h"

#include <chrono>
#include <stop_token>

namespace ldscope {

struct ReaderLimits {
    std::chrono::seconds cpuTime{5};
    std::uint64_t memory = std::uint64_t{512} << 20U; // beyond what the process holds already

    static ReaderLimits forInput(std::uint64_t bytes);
};

// Runs `reader` in a forked, silent child, so that a file which crashes, hangs or exhausts LIEF costs only its
// own facts. Then the result is `known`, with Defect::BeyondReader unless it has a defect already. So it is if
// `reader` throws; a BadBinary gives its own defect. The export index is not built.
//
// The child has no other threads, and their locks stay locked in it: `reader` must work on bytes that are
// already in memory, and never call a File or a Source.
Binary readIsolated(const std::function<Binary()>& reader, Binary known, const ReaderLimits& limits);

// Copies the symbols' names into Binary::names. For a reader whose names point into a parser's objects.
void ownSymbolNames(Binary& binary);

// While it lives, a stop request ends this thread's isolated readers at once.
class ReaderStop {
public:
    explicit ReaderStop(std::stop_token stop);
    ReaderStop(const ReaderStop&) = delete;
    ReaderStop& operator=(const ReaderStop&) = delete;
    ~ReaderStop();

    static bool requested();

private:
    std::stop_token m_outer;
};

} // namespace ldscope
