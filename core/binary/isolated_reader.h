#pragma once

#include "core/binary/file_parts.h"
#include "core/host/reader_pool.h"

namespace ldscope {

// All that a reader process is given. It never opens the file, which may lie in a wheel or an overlay.
struct ReaderInput {
    std::string image;           // the file, or the excerpt of it that holds its tables
    std::string chainedFixups;   // Mach-O: the payload of LC_DYLD_CHAINED_FIXUPS
    std::vector<FileRange> code; // the addresses of the sections of code, which an excerpt no longer shows

    SymbolType typeAt(std::uint64_t address) const;
};

// Runs a parser that cannot be trusted with damaged files, which is LIEF, in reader processes. A file that crashes,
// hangs or exhausts it costs only its own facts. Facts travel in the encoding of facts_codec.h.
// Define each at namespace scope: host::ReaderPool says why.
class IsolatedReader {
public:
    // Adds to the facts that are known already, and may throw BadBinary.
    using Parse = void (*)(const ReaderInput& input, Binary& binary);

    IsolatedReader(std::string_view name, Parse parse);

    // If the parser fails, `binary` keeps its facts and gains a defect, which is BeyondReader unless the parser named
    // another. The limits grow with the input unless they are given. The export index is not built.
    void read(const ReaderInput& input, Binary& binary, const std::stop_token& stop,
              std::optional<host::ReaderLimits> limits = {}) const;

private:
    host::ReaderPool m_pool;
};

} // namespace ldscope
