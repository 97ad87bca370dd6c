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

std::string pythonOfDll(std::string_view name)
{
    const auto lower = lowercase(name);
    if (!matchesGlob("python[23][0-9]*.dll", lower))
        return {};
    return std::string{lower[6], '.'} + lower.substr(7, lower.size() - 11);
}

} // namespace ldscope
