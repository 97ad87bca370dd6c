#include "core/loader/dyld/shared_cache.h"

#include "core/facts/table.h"
#include "core/loader/process_base.h"

#include <algorithm>

namespace ldscope::dyld {
namespace {

const std::vector<std::string_view>* patternsOf(std::string_view path)
{
    static const auto libraries = [] {
        StringMap<std::vector<std::string_view>> table;
        for (const auto& row : factTable("macos_system_libraries"))
            table.emplace(row.at(0), split(row.at(1), ' '));
        return table;
    }();
    const auto found = libraries.find(path);
    return found == libraries.end() ? nullptr : &found->second;
}

} // namespace

bool isInSystemFolder(std::string_view path)
{
    return path.starts_with("/usr/lib/") || path.starts_with("/System/Library/")
        || path.starts_with("/System/iOSSupport/");
}

bool isKnownSystemLibrary(std::string_view path)
{
    return patternsOf(path) != nullptr || path.starts_with("/usr/lib/swift/libswift");
}

std::string stubPathOf(std::string_view path)
{
    if (path.ends_with(".dylib"))
        path.remove_suffix(6);
    return std::string(sdkFolder) + std::string(path) + ".tbd";
}

bool mayExport(std::string_view path, std::string_view symbol)
{
    if (!symbol.starts_with('_'))
        return symbol == "dyld_stub_binder";
    symbol.remove_prefix(1);
    // Apple's libc++ is in every process, since libSystem needs it. std::__cxx11 is libstdc++'s.
    if (symbol.starts_with("_Z"))
        return !symbol.contains("__cxx11") && isSystemName("libc++ symbol", symbol);
    const auto* patterns = patternsOf(path);
    return !patterns
        || std::ranges::any_of(*patterns, [&](std::string_view pattern) { return matchesGlob(pattern, symbol); });
}

} // namespace ldscope::dyld
