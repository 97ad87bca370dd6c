#include "core/loader/assumptions.h"

#include "core/base/paths.h"

#include <re2/re2.h>

#include <algorithm>

namespace ldscope {

bool hasHashedName(std::string_view name)
{
    static const RE2 hash("-[0-9a-f]{8,}(?:[.-]|$)");
    return RE2::PartialMatch(fileName(name), hash);
}

bool listsFileNamed(const Strings& paths, std::string_view name)
{
    return std::ranges::any_of(paths, [&](const std::string& path) { return equalIgnoringCase(fileName(path), name); });
}

bool mayComeFromElsewhere(const Catalog& catalog, std::string_view name)
{
    if (catalog.environment().complete || hasHashedName(name))
        return false;
    for (std::size_t i = 0; i < catalog.size(); ++i)
        if (fileName(catalog.path(static_cast<BinaryId>(i))) == fileName(name))
            return false;
    return true;
}

} // namespace ldscope
