#include "core/loader/dyld/shared_cache.h"

#include "core/base/text.h"
#include "core/facts/table.h"

#include <algorithm>
#include <array>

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

// Apple's libc++ is in every process, since libSystem needs it. It has std::__1, the operators new and delete,
// the exception classes, and the type information of built-in types; not libstdc++'s std::__cxx11.
bool isLibcxxName(std::string_view name)
{
    static constexpr std::array patterns{"_ZSt*",        "_ZNSt*",        "_ZNKSt*",          "_Z[nd][wal]*",
                                         "_ZT[VIST]St*", "_ZT[VIST]NSt*", "_ZT[hv]*NSt3__1*", "_ZT[IS]?",
                                         "_ZT[IS]P?",    "_ZT[IS]PK?",    "_Z*10__cxxabiv1*"};
    return !name.contains("__cxx11")
        && std::ranges::any_of(patterns, [&](const char* pattern) { return matchesGlob(pattern, name); });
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
    if (symbol.starts_with("_Z"))
        return isLibcxxName(symbol);
    const auto* patterns = patternsOf(path);
    return !patterns
        || std::ranges::any_of(*patterns, [&](std::string_view pattern) { return matchesGlob(pattern, symbol); });
}

} // namespace ldscope::dyld
