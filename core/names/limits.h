#pragma once

#include <cstddef>

// Back-references let a short name stand for an endless signature, and nesting costs stack. A name past these
// limits stays mangled.
namespace ldscope::names {

inline constexpr std::size_t longestName = 16UZ * 1024;
inline constexpr std::size_t longestSignature = 256UZ * 1024;
inline constexpr int deepestNesting = 256;

// Counts one level of recursion for as long as it lives.
class Nesting {
public:
    explicit Nesting(int& depth)
        : m_depth(++depth)
    {
    }
    ~Nesting() { --m_depth; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

    bool tooDeep() const { return m_depth > deepestNesting; }

private:
    int& m_depth;
};

} // namespace ldscope::names
