#include "core/loader/windows/system_dlls.h"

#include "core/base/text.h"
#include "core/facts/table.h"

namespace ldscope {

SystemDll findSystemDll(std::string_view name)
{
    using enum SystemDll::Kind;
    static const auto dlls = [] {
        const StringMap<SystemDll::Kind> kinds{
            {"known", Known}, {"system", System}, {"runtime", Runtime}, {"developer", Developer}, {"outside", Outside}};
        StringMap<SystemDll> table;
        for (const auto& row : factTable("windows_system_dlls"))
            table.emplace(row.at(0), SystemDll{kinds.at(std::string(row.at(1))), row.size() > 2 ? row[2] : ""});
        return table;
    }();
    const auto lower = lowercase(name);
    if (lower.starts_with("api-ms-") || lower.starts_with("ext-ms-"))
        return {ApiSet, {}};
    const auto found = dlls.find(lower);
    return found == dlls.end() ? SystemDll{} : found->second;
}

} // namespace ldscope
