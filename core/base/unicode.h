#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ldscope {

// What is no character becomes U+FFFD.
void appendUtf8(std::string& text, std::uint32_t code);

struct WideEncoding {
    std::size_t unit = 2; // bytes: 2 for UTF-16, 4 for UTF-32
    bool bigEndian = false;
};

std::string fromWide(std::string_view bytes, WideEncoding encoding); // to UTF-8

} // namespace ldscope
