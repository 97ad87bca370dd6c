#include "core/names/dissect.h"
#include "core/names/msvc_scanner.h"
#include "core/names/signature.h"

namespace ldscope::names {

Anatomy dissectMsvc(std::string_view name)
{
    msvc::Scanner scanner(name, msvc::Scanner::Mode::Explain);
    const auto phrase = scanner.scan();
    Anatomy anatomy{demangleMsvc(name).value_or(""), scanner.parts()};
    if (!phrase || anatomy.demangled.empty())
        return anatomy;

    // The words come in the signature's order, with only punctuation and a few of LLVM's own words between them.
    constexpr std::size_t widestGap = 64;
    const std::string_view text = anatomy.demangled;
    std::size_t at = 0;
    for (const msvc::Word& word : phrase->left) {
        const std::size_t gap = text.substr(at, widestGap + word.text.size()).find(word.text);
        if (gap == std::string_view::npos)
            continue;
        at += gap + word.text.size();
        anatomy.parts[word.part].signature.include({at - word.text.size(), at});
    }
    for (NamePart& part : anatomy.parts)
        if (part.kind == PartKind::BackReference && !part.signature.empty())
            part.meaning += ": " + quotedInMeaning(text.substr(part.signature.begin, part.signature.size()));
    return anatomy;
}

} // namespace ldscope::names
