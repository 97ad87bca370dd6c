#pragma once

#include "core/base/byte_view.h"
#include "core/binary/binary.h"
#include "core/source/source.h"

#include <algorithm>
#include <stop_token>

// What the readers of all formats share.
namespace ldscope {

// Thrown inside the readers, so that no field needs a check of its own. It never leaves core/binary.
struct BadBinary {
    Defect defect = Defect::Malformed;
    std::string detail;
};

// Keeps the first defect that was found, which is the one that a loader meets.
void noteDefect(Binary& binary, const BadBinary& bad);
// Calls `read`, and notes in `binary` a BadBinary or OutOfBounds that it throws. True if it threw none.
bool catchDefects(Binary& binary, const std::function<void()>& read);

struct FileRange {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

// Reads parts of a file, or throws. Its first bytes, where most headers and small tables lie, are read once.
class FileParts {
public:
    explicit FileParts(const File& file, std::stop_token stop = {});

    // A part that is a file in its own right, so that offsets count from its start. It must lie inside this one.
    FileParts slice(FileRange range) const;

    std::uint64_t size() const { return m_range.size; }
    std::string_view head() const { return m_head; }
    bool holds(std::uint64_t offset, std::uint64_t length) const;
    std::string read(std::uint64_t offset, std::uint64_t length) const;
    const std::stop_token& stop() const { return m_stop; } // for the steps that take long

private:
    const File& m_file;
    FileRange m_range;
    std::stop_token m_stop;
    std::string m_head;
};

// The CPU that a header names by this number, which is the same in an object and in a linked file.
Machine machineOf(Format format, std::uint32_t code);
// Overwrites a little-endian field, which must lie inside `bytes`.
void setField(std::string& bytes, std::uint64_t offset, std::uint64_t value, std::uint64_t size = 4);

// A marker is a string whose presence in a file's constant data tells something that no symbol does, such as the NumPy
// that the file was built for. They are listed in resources/facts/binary_markers.tsv, and found by markers.cpp.

// Whether the file is a Python extension or imports modules itself, so that its markers mean something.
bool usesPythonImports(const Binary& binary);
// The markers that these parts of the file hold, in the order of the table. Reads a piece at a time.
Strings findMarkers(const FileParts& file, const std::vector<FileRange>& ranges);

// Copies the names of the symbols in `lists` into one string, and points them there. It is for a reader whose names
// point into a parser's objects.
std::shared_ptr<const std::string> poolNames(auto&... lists)
{
    std::size_t total = 0;
    (std::ranges::for_each(lists, [&](const auto& symbol) { total += symbol.name.size(); }), ...);
    auto pool = std::make_shared<std::string>();
    pool->reserve(total); // so that it never moves
    const auto add = [&](auto& symbol) {
        const auto start = pool->size();
        symbol.name = std::string_view(pool->append(symbol.name)).substr(start);
    };
    (std::ranges::for_each(lists, add), ...);
    return pool;
}

} // namespace ldscope
