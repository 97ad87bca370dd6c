#include "core/loader/elf/system_libraries.h"

#include "core/base/text.h"
#include "core/facts/table.h"

namespace ldscope {

const SystemLibrary* findSystemLibrary(std::string_view soname)
{
    static const auto libraries = [] {
        StringMap<SystemLibrary> table;
        for (const auto& row : factTable("linux_system_libraries"))
            table.emplace(row.at(0),
                          SystemLibrary{row.at(1) == "core", row.at(1) != "other", row.at(2), row.at(3), row.at(4)});
        return table;
    }();
    const bool isLoader = soname.starts_with("ld-linux") || soname.starts_with("ld64.so.");
    const auto found = libraries.find(isLoader ? "libc.so.6" : soname);
    return found == libraries.end() ? nullptr : &found->second;
}

} // namespace ldscope
