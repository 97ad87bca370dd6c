#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <utility>

namespace ldscope {

// An input that could not be used. A library that fails to load is a finding, not an Error.
struct Error {
    enum class Kind : std::uint8_t { NotFound, Unreadable, Loop, Invalid, TooLarge, Cancelled };
    Kind kind = Kind::Invalid;
    std::string message; // names the file and the cause
};

template <class T> using Result = std::expected<T, Error>;

inline std::unexpected<Error> fail(Error::Kind kind, std::string message)
{
    return std::unexpected(Error{kind, std::move(message)});
}

inline std::unexpected<Error> cancelled()
{
    return fail(Error::Kind::Cancelled, "cancelled");
}

} // namespace ldscope
