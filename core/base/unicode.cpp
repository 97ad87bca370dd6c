#include "core/base/unicode.h"

namespace ldscope {

void appendUtf8(std::string& text, std::uint32_t code)
{
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        code = 0xfffd;
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const unsigned trailing = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
    text += static_cast<char>((0xff80U >> trailing) | (code >> (6 * trailing)));
    for (unsigned i = trailing; i-- > 0;)
        text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3fU));
}

std::string fromWide(std::string_view bytes, WideEncoding encoding)
{
    const auto unitAt = [&](std::size_t at) {
        std::uint32_t code = 0;
        for (std::size_t i = 0; i < encoding.unit && at + encoding.unit <= bytes.size(); ++i)
            code =
                (code << 8U) | static_cast<unsigned char>(bytes[at + (encoding.bigEndian ? i : encoding.unit - 1 - i)]);
        return code;
    };
    std::string text;
    for (std::size_t at = 0; at + encoding.unit <= bytes.size(); at += encoding.unit) {
        auto code = unitAt(at);
        if (const auto low = unitAt(at + encoding.unit); code >> 10U == 0x36 && low >> 10U == 0x37) {
            code = 0x10000 + ((code & 0x3ffU) << 10U) + (low & 0x3ffU);
            at += encoding.unit;
        }
        appendUtf8(text, code);
    }
    return text;
}

} // namespace ldscope
