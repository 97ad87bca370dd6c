#include "core/binary/binary.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace ldscope {

// Abseil comes with RE2, so its hash adds no dependency.
std::uint32_t ExportIndex::hash(std::string_view name)
{
    return static_cast<std::uint32_t>(absl::HashOf(name));
}

void ExportIndex::build(const std::vector<Export>& exports)
{
    const auto buckets = std::bit_ceil((exports.size() * 2) + 4);
    m_buckets.assign(buckets, none);
    m_filter.assign(buckets / 4, 0);
    m_links.resize(exports.size());
    for (auto i = static_cast<std::uint32_t>(exports.size()); i-- > 0;) {
        const auto nameHash = hash(exports[i].name);
        m_links[i] = {nameHash, std::exchange(m_buckets[nameHash & (buckets - 1)], i)};
        m_filter[nameHash & (m_filter.size() - 1)] |= filterBits(nameHash);
    }
}

std::uint32_t ExportIndex::find(const std::vector<Export>& exports, std::string_view name, std::uint32_t nameHash,
                                std::uint32_t after) const
{
    if (!mayHave(nameHash))
        return none;
    auto at = after == none ? m_buckets[nameHash & (m_buckets.size() - 1)] : m_links[after].next;
    while (at != none && (m_links[at].hash != nameHash || exports[at].name != name))
        at = m_links[at].next;
    return at;
}

const Export* Binary::findExport(std::string_view name) const
{
    const auto at = index.find(exports, name, ExportIndex::hash(name));
    return at == ExportIndex::none ? nullptr : &exports[at];
}

bool Binary::importsSymbol(std::string_view name) const
{
    return std::ranges::contains(imports, name, &Import::name);
}

std::string_view Binary::versionName(std::uint16_t version) const
{
    return version < versions.size() ? std::string_view(versions[version].name) : std::string_view();
}

bool Binary::definesVersion(std::string_view name) const
{
    return std::ranges::any_of(versions, [&](const Version& v) { return v.file.empty() && v.name == name; });
}

} // namespace ldscope
