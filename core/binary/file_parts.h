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

    std::uint64_t size() const { return m_file.size(); }
    std::string_view head() const { return m_head; }
    bool holds(std::uint64_t offset, std::uint64_t length) const;
    std::string read(std::uint64_t offset, std::uint64_t length) const;
    const std::stop_token& stop() const { return m_stop; } // for the steps that take long

private:
    const File& m_file;
    std::stop_token m_stop;
    std::string m_head;
};

std::string hexOf(std::string_view bytes);
// Overwrites a little-endian field, which must lie inside `bytes`.
void setField(std::string& bytes, std::uint64_t offset, std::uint64_t value, std::uint64_t size = 4);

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
