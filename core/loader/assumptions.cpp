#include "core/loader/assumptions.h"

#include "core/base/paths.h"

#include <algorithm>

namespace ldscope {

bool hasHashedName(std::string_view name)
{
    const auto fields = split(fileName(name), '-');
    return std::any_of(fields.begin() + 1, fields.end(), [](std::string_view field) {
        field = field.substr(0, field.find('.'));
        return field.size() >= 8 && field.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    });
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
