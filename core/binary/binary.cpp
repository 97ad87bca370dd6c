#include "core/binary/binary.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ldscope {
namespace {

// Nearly all lookups miss. The buckets, a power of two, are followed by a quarter as many words of a Bloom filter,
// which answers most of those without a walk along a chain.
std::size_t filterWord(std::size_t buckets, std::uint32_t hash)
{
    return buckets + (hash & ((buckets / 4) - 1));
}

std::uint32_t filterBits(std::uint32_t hash)
{
    return (1U << (hash >> 27U)) | (1U << ((hash >> 22U) & 31U));
}

} // namespace

std::uint32_t ExportIndex::hash(std::string_view name)
{
    return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
}

void ExportIndex::build(const std::vector<Export>& exports)
{
    const auto buckets = std::bit_ceil((exports.size() * 2) + 4);
    m_buckets.reserve(buckets + (buckets / 4));
    m_buckets.assign(buckets, none);
    m_buckets.resize(buckets + (buckets / 4), 0);
    m_links.resize(exports.size());
    for (auto i = static_cast<std::uint32_t>(exports.size()); i-- > 0;) {
        const auto nameHash = hash(exports[i].name);
        m_links[i] = {nameHash, std::exchange(m_buckets[nameHash & (buckets - 1)], i)};
        m_buckets[filterWord(buckets, nameHash)] |= filterBits(nameHash);
    }
}

std::uint32_t ExportIndex::find(const std::vector<Export>& exports, std::string_view name, std::uint32_t nameHash,
                                std::uint32_t after) const
{
    const auto buckets = std::bit_floor(m_buckets.size());
    if (buckets == 0 || (~m_buckets[filterWord(buckets, nameHash)] & filterBits(nameHash)) != 0)
        return none;
    auto at = after == none ? m_buckets[nameHash & (buckets - 1)] : m_links[after].next;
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
