#include "core/base/decode_text.h"

#include "core/base/byte_view.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>

namespace ldscope {
namespace {

// simdutf takes aligned code units, in the host's byte order. An incomplete last one is dropped.
template <class Unit> std::basic_string<Unit> codeUnits(std::string_view bytes, bool bigEndian)
{
    const ByteView view(bytes, bigEndian);
    std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
    for (std::size_t i = 0; i < units.size(); ++i)
        units[i] = static_cast<Unit>(sizeof(Unit) == 2 ? view.u16(2 * i) : view.u32(4 * i));
    return units;
}

Result<std::string> asUtf8(std::string_view bytes)
{
    const auto encoding = simdutf::BOM::check_bom(bytes.data(), bytes.size());
    bytes.remove_prefix(simdutf::BOM::bom_byte_size(encoding));
    std::string text;
    if (encoding == simdutf::UTF16_LE || encoding == simdutf::UTF16_BE) {
        const auto units = codeUnits<char16_t>(bytes, encoding == simdutf::UTF16_BE);
        text.resize(3 * units.size());
        text.resize(simdutf::convert_utf16_to_utf8_with_replacement(units.data(), units.size(), text.data()));
    } else if (encoding == simdutf::UTF32_LE || encoding == simdutf::UTF32_BE) {
        const auto units = codeUnits<char32_t>(bytes, encoding == simdutf::UTF32_BE);
        text.resize(4 * units.size());
        text.resize(simdutf::convert_utf32_to_utf8(units.data(), units.size(), text.data()));
        if (text.empty() && !units.empty())
            return fail(Error::Kind::Invalid, "is not text: it is marked as UTF-32, but is not; save it as UTF-8");
    } else {
        text = bytes;
    }
    return text;
}

} // namespace

Result<std::string> decodeText(std::string_view bytes)
{
    auto text = asUtf8(bytes);
    if (!text || !text->contains('\0'))
        return text;
    const auto line = 1 + std::ranges::count(std::string_view(*text).substr(0, text->find('\0')), '\n');
    return fail(Error::Kind::Invalid,
                fmt::format("is not text: line {} holds a NUL byte. Unpack a compressed file, save UTF-16 as UTF-8, "
                            "remove a stray NUL, or give a binary to `ldscope check`",
                            line));
}

} // namespace ldscope
