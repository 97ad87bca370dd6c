// The layout is that of PKWARE's APPNOTE.TXT. libarchive is not used because it can only stream a member,
// and a binary's tables are scattered over up to a gigabyte.
#include "core/source/zip_directory.h"

#include "core/base/paths.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t inZip64 = 0xffffffff;

// Little-endian. The caller has checked the bounds.
std::uint64_t number(std::string_view bytes, std::size_t offset, std::size_t width)
{
    std::uint64_t value = 0;
    while (width-- > 0)
        value = value << 8U | static_cast<unsigned char>(bytes[offset + width]);
    return value;
}

std::unexpected<Error> damaged(std::string_view how)
{
    return fail(Error::Kind::Invalid, fmt::format("damaged zip archive: {}", how));
}

struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

Result<Extent> findDirectory(const File& archive)
{
    constexpr std::size_t endSize = 22;
    constexpr std::size_t locatorSize = 20;
    const auto tailSize = std::min<std::uint64_t>(archive.size(), locatorSize + endSize + UINT16_MAX);
    const auto tail = archive.read(archive.size() - tailSize, tailSize);
    if (!tail)
        return std::unexpected(tail.error());
    const auto end = tailSize < endSize ? std::string::npos : tail->rfind("PK\5\6"sv, tailSize - endSize);
    if (end == std::string::npos) {
        if (archive.read(0, 4) == "PK\3\4"sv)
            return damaged("its end is missing, as after an interrupted download");
        return fail(Error::Kind::Invalid, archive.size() == 0 ? "the file is empty" : "not a zip archive");
    }
    Extent directory{number(*tail, end + 16, 4), number(*tail, end + 12, 4)};
    if (end >= locatorSize && tail->substr(end - locatorSize, 4) == "PK\6\7"sv) {
        const auto record = archive.read(number(*tail, end - locatorSize + 8, 8), 56);
        if (!record || !record->starts_with("PK\6\6"sv))
            return damaged("its zip64 end record is missing");
        directory = {number(*record, 48, 8), number(*record, 40, 8)};
    }
    if (directory.offset > archive.size() || directory.size > archive.size() - directory.offset)
        return damaged("its list of members lies outside the file");
    if (directory.size > ZipLimits::directoryBytes)
        return fail(
            Error::Kind::TooLarge,
            fmt::format("its list of members is larger than the limit of {} MiB", ZipLimits::directoryBytes >> 20U));
    return directory;
}

// Fields too large for 32 bits are in an extra block, in this order.
bool widen(ZipMember& member, std::string_view extra)
{
    std::string_view wide;
    while (extra.size() >= 4) {
        const auto block = extra.substr(4, number(extra, 2, 2));
        if (number(extra, 0, 2) == 1)
            wide = block;
        extra.remove_prefix(4 + block.size());
    }
    for (auto* field : {&member.size, &member.storedSize, &member.offset}) {
        if (*field != inZip64)
            continue;
        if (wide.size() < 8)
            return false;
        *field = number(wide, 0, 8);
        wide.remove_prefix(8);
    }
    return true;
}

Result<std::string> memberPath(std::string_view stored)
{
    if (stored.size() > ZipLimits::nameBytes)
        return fail(Error::Kind::TooLarge,
                    fmt::format("a member's name is longer than the limit of {} bytes", ZipLimits::nameBytes));
    if (stored.empty() || stored.contains('\0'))
        return damaged("a member's name is empty or holds a NUL");
    const auto name = normalPath(replaceAll(stored, "\\", "/"));
    const bool hasDrive = name.size() > 1 && name[1] == ':';
    if (name.starts_with('/') || hasDrive || isInside(name, ".."))
        return fail(Error::Kind::Invalid, fmt::format("its member {} escapes the archive's root", stored));
    return normalPath("/" + name);
}

// Takes one entry off the front of the central directory. `offset` is left at the member's data.
Result<ZipMember> takeMember(std::string_view& directory, const File& archive)
{
    constexpr std::size_t entrySize = 46;
    constexpr std::size_t localSize = 30;
    const auto entry = directory;
    if (entry.size() < entrySize || !entry.starts_with("PK\1\2"sv))
        return damaged("its list of members is garbled");
    const auto nameSize = number(entry, 28, 2);
    const auto extraSize = number(entry, 30, 2);
    const auto wholeSize = entrySize + nameSize + extraSize + number(entry, 32, 2);
    if (wholeSize > entry.size())
        return damaged("its list of members is cut short");
    directory.remove_prefix(wholeSize);

    const auto name = entry.substr(entrySize, nameSize);
    auto path = memberPath(name);
    if (!path)
        return std::unexpected(path.error());
    const auto method = number(entry, 10, 2);
    if ((number(entry, 8, 2) & 1U) != 0)
        return fail(Error::Kind::Invalid, fmt::format("its member {} is encrypted", name));
    if (method != 0 && method != 8)
        return fail(Error::Kind::Invalid,
                    fmt::format("its member {} uses compression method {}; only deflate is read", name, method));
    ZipMember member{.path = *std::move(path),
                     .deflated = method == 8,
                     .crc = static_cast<std::uint32_t>(number(entry, 16, 4)),
                     .offset = number(entry, 42, 4),
                     .storedSize = number(entry, 20, 4),
                     .size = number(entry, 24, 4)};
    if (name.ends_with('/') || name.ends_with('\\'))
        member.kind = EntryKind::Directory;
    else if (number(entry, 40, 2) >> 12U == 0xa) // a Unix mode of S_IFLNK
        member.kind = EntryKind::Symlink;
    if (!widen(member, entry.substr(entrySize + nameSize, extraSize))
        || (!member.deflated && member.size != member.storedSize))
        return damaged(fmt::format("the sizes of {} are wrong", name));

    const auto local = archive.read(member.offset, localSize + nameSize);
    if (!local || !local->starts_with("PK\3\4"sv) || local->substr(localSize) != name)
        return damaged(fmt::format("{} is not where the list of members says", name));
    member.offset += localSize + number(*local, 26, 2) + number(*local, 28, 2);
    if (member.offset > archive.size() || member.storedSize > archive.size() - member.offset)
        return damaged(fmt::format("{} reaches past the end of the file", name));
    return member;
}

Result<void> checkTogether(const std::vector<ZipMember>& members, std::uint64_t archiveSize)
{
    std::uint64_t expanded = 0;
    std::vector<const ZipMember*> byOffset;
    for (const auto& member : members) {
        if (member.size > ZipLimits::expandedBytes - expanded)
            return fail(Error::Kind::TooLarge,
                        fmt::format("it expands past the limit of {} GiB", ZipLimits::expandedBytes >> 30U));
        expanded += member.size;
        byOffset.push_back(&member);
    }
    if (expanded > ZipLimits::bytesFreeOfRatio && expanded / ZipLimits::ratio > archiveSize)
        return fail(Error::Kind::TooLarge,
                    fmt::format("it expands to {} MiB, past the limit of {} times its own size", expanded >> 20U,
                                ZipLimits::ratio));
    std::ranges::sort(byOffset, {}, &ZipMember::offset);
    const auto overlap = std::ranges::adjacent_find(byOffset, [](const ZipMember* first, const ZipMember* second) {
        return first->offset + first->storedSize > second->offset;
    });
    if (overlap != byOffset.end())
        return damaged(fmt::format("{} overlaps another member", (*overlap)->path.substr(1)));
    return {};
}

} // namespace

Result<std::vector<ZipMember>> readZipDirectory(const File& archive, const std::stop_token& stop)
{
    const auto bytes =
        findDirectory(archive).and_then([&](const Extent& found) { return archive.read(found.offset, found.size); });
    if (!bytes)
        return std::unexpected(bytes.error());
    std::vector<ZipMember> members;
    for (std::string_view directory = *bytes; !directory.empty();) {
        if (stop.stop_requested())
            return cancelled();
        if (members.size() == ZipLimits::members)
            return fail(Error::Kind::TooLarge, fmt::format("it has more than the limit of {} members", members.size()));
        auto member = takeMember(directory, archive);
        if (!member)
            return std::unexpected(member.error());
        members.push_back(*std::move(member));
    }
    return checkTogether(members, archive.size()).transform([&] { return std::move(members); });
}

} // namespace ldscope
