#include "core/fix/indexes/conda_listing.h"

#include "core/environment/packages/conda_record.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

namespace ldscope::fixing {
namespace {

using nlohmann::json;

std::string textAt(const json& record, const char* key)
{
    return record.contains(key) && record[key].is_string() ? record[key].get<std::string>() : "";
}

std::uint64_t numberAt(const json& record, const char* key)
{
    return record.contains(key) && record[key].is_number_unsigned() ? record[key].get<std::uint64_t>() : 0;
}

Strings listAt(const json& record, const char* key)
{
    Strings all;
    for (const auto& item : record.contains(key) ? record[key] : json::array())
        if (item.is_string())
            all.push_back(item);
    return all;
}

Release releaseOfRecord(const json& record)
{
    // Some tools count in seconds, and some in milliseconds.
    constexpr std::uint64_t lastSecond = 100'000'000'000;
    const auto time = numberAt(record, "timestamp");
    const auto hash = textAt(record, "sha256");
    return {.package = {.name = textAt(record, "name"),
                        .version = textAt(record, "version"),
                        .build = textAt(record, "build"),
                        .installer = Installer::Conda,
                        .depends = listAt(record, "depends"),
                        .constrains = listAt(record, "constrains"),
                        .channel = channelOf(textAt(record, "channel"))},
            .hasRequirements = true,
            .address = textAt(record, "url") + "#" + (hash.empty() ? textAt(record, "md5") : hash),
            .size = numberAt(record, "size"),
            .time = static_cast<std::int64_t>(time > lastSecond ? time / 1000 : time),
            .buildNumber = numberAt(record, "build_number")};
}

// Each tool nests the same records in its own way.
void collect(CondaListing& listing, const json& node, std::string_view name, int depth = 0)
{
    constexpr int deepest = 4;
    if (node.contains("version") && node.contains("build")) {
        if (textAt(node, "name") == name)
            listing.releases.push_back(releaseOfRecord(node));
        return;
    }
    const auto message = textAt(node, node.contains("error") ? "error" : "message");
    for (const auto line : lines(message))
        listing.messages.emplace_back(line);
    if (node.is_structured() && depth < deepest)
        for (const auto& child : node)
            collect(listing, child, name, depth + 1);
}

} // namespace

CondaListing readCondaListing(const Strings& lines, std::string_view name)
{
    const auto first = std::ranges::find_if(lines, [](const std::string& line) { return line.starts_with('{'); });
    const auto last =
        std::ranges::find_if(first, lines.end(), [](const std::string& line) { return line.starts_with('}'); });
    const auto end = last == lines.end() ? last : std::next(last);
    CondaListing listing{.messages = {lines.begin(), first}};
    listing.messages.insert(listing.messages.end(), end, lines.end());
    collect(listing, json::parse(join({first, end}, "\n"), nullptr, false), name);
    return listing;
}

} // namespace ldscope::fixing
