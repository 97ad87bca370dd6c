#include "core/binary/elf/dlopen_note.h"

#include <nlohmann/json.hpp>

namespace ldscope::elf {

void readDlopenNote(std::string_view content, ElfFacts& facts)
{
    constexpr std::size_t mostOpens = 1000;
    auto entries = nlohmann::json::parse(content.substr(0, content.find('\0')), nullptr, false);
    if (!entries.is_array())
        return;
    for (auto& entry : entries) {
        if (!entry.is_object() || !entry["soname"].is_array() || facts.opens.size() == mostOpens)
            continue;
        auto& library = facts.opens.emplace_back();
        library.required = entry["priority"] == "required";
        if (entry["feature"].is_string())
            library.feature = entry["feature"].get<std::string>();
        for (const auto& soname : entry["soname"])
            if (soname.is_string())
                library.sonames.push_back(soname.get<std::string>());
    }
}

} // namespace ldscope::elf
