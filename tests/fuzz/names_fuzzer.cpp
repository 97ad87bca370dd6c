// The input is a name, or two with a line break between them.
#include "core/base/text.h"
#include "core/names/anatomy.h"
#include "core/names/demangle.h"
#include "core/names/nearest.h"

#include <cstdlib>

using namespace ldscope;

namespace {

void checkAnatomy(std::string_view name)
{
    const Anatomy anatomy = dissect(name);
    std::string joined;
    for (const NamePart& part : anatomy.parts) {
        joined += part.text;
        if (part.text.empty() || part.meaning.empty() || part.signature.end > anatomy.demangled.size())
            std::abort();
    }
    if (joined != name || (undecorated(name) == name && anatomy.demangled != demangle(name)))
        std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const auto names = split({reinterpret_cast<const char*>(data), size}, '\n');
    if (names.empty())
        return 0;
    checkAnatomy(names.front());
    readableName(names.front());
    if (names.size() > 1) {
        findNearest(names[0], std::span(names).subspan(1));
        alignSignatures(names[0], names[1]);
        describeDifference(names[0], names[1]);
    }
    return 0;
}
