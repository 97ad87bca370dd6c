#include "core/loader/elf/loader_cache.h"

#include "core/base/byte_view.h"

#include <algorithm>

namespace ldscope {
namespace {

constexpr std::string_view oldMagic = "ld.so-1.7.0";
constexpr std::string_view newMagic = "glibc-ld.so.cache1.1";
constexpr std::size_t oldHeaderSize = 16;
constexpr std::size_t oldEntrySize = 12;
constexpr std::size_t headerSize = 48;
constexpr std::size_t entrySize = 24;

// The second byte of an entry's flags tells apart the ABIs that can share one machine.
bool isForPlatform(std::uint32_t flags, const Platform& platform)
{
    const auto abi = (flags >> 8U) & 0xffU;
    switch (platform.machine) {
    case Machine::X86:
        return abi == 0;
    case Machine::X86_64:
        return abi == (platform.is64Bit ? 3U : 8U);
    case Machine::Arm64:
        return abi == 10;
    case Machine::Arm:
        return abi == 0 || abi == 9 || abi == 11;
    case Machine::PowerPc64:
        return abi == 5;
    case Machine::S390:
        return abi == (platform.is64Bit ? 4U : 0U);
    default:
        return true;
    }
}

struct CacheEntry {
    std::uint32_t flags = 0;
    std::string_view name;
    std::string_view path;
};

std::vector<CacheEntry> entriesFor(std::string_view bytes, const Platform& platform)
{
    const auto word = [&](std::size_t offset) { return ByteView(bytes, platform.bigEndian).u32(offset); };
    const auto text = [&](std::size_t offset) {
        constexpr std::size_t longestPath = 4096;
        const auto rest = bytes.substr(std::min(offset, bytes.size()), longestPath);
        return rest.substr(0, rest.find('\0'));
    };

    // Before glibc 2.32, a table in the older format comes first.
    if (bytes.starts_with(oldMagic) && bytes.size() >= oldHeaderSize) {
        const auto end = oldHeaderSize + (std::size_t{word(12)} * oldEntrySize);
        bytes.remove_prefix(std::min(bytes.find(newMagic, end), bytes.size()));
    }
    std::vector<CacheEntry> entries;
    if (!bytes.starts_with(newMagic) || bytes.size() < headerSize || word(20) > (bytes.size() - headerSize) / entrySize)
        return entries;
    for (std::size_t i = 0; i < word(20); ++i) {
        const auto entry = headerSize + (i * entrySize);
        // An entry for particular CPU features has a plain twin, which every CPU can load.
        const bool forAnyCpu = word(entry + 16) == 0 && word(entry + 20) == 0;
        if (forAnyCpu && isForPlatform(word(entry), platform))
            entries.push_back({word(entry), text(word(entry + 4)), text(word(entry + 8))});
    }
    return entries;
}

} // namespace

StringMap<std::string> parseLoaderCache(std::string_view bytes, const Platform& platform)
{
    StringMap<std::string> paths;
    for (const auto& entry : entriesFor(bytes, platform))
        paths.emplace(entry.name, entry.path);
    return paths;
}

std::string rewriteLoaderCache(std::string_view bytes, const Platform& platform,
                               const std::function<std::string(std::string_view)>& changePath)
{
    const auto entries = entriesFor(bytes, platform);
    std::string table(newMagic);
    std::string texts;
    const auto addWord = [&](std::size_t value) {
        for (std::size_t i = 0; i < 4; ++i)
            table += static_cast<char>(value >> (8 * (platform.bigEndian ? 3 - i : i)));
    };
    const auto addText = [&](std::string_view text) {
        addWord(headerSize + (entries.size() * entrySize) + texts.size());
        texts.append(text).push_back('\0');
    };
    addWord(entries.size());
    table.resize(headerSize);
    for (const auto& entry : entries) {
        addWord(entry.flags);
        addText(entry.name);
        addText(changePath(entry.path));
        table.append(entrySize - 12, '\0');
    }
    return table + texts;
}

} // namespace ldscope
