#include "core/binary/archive.h"

#include "core/base/paths.h"
#include "core/binary/facts_codec.h"
#include "core/binary/macho/load_commands.h"
#include "core/source/open_following.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

// An archive is a magic line, and then each member after a header of text: its name, date, owner, mode and size. The
// first members may be tables: an index of symbols, and the names that are too long for a header. A thin archive holds
// only the headers, and names files on disk.
//
// LLVM's Archive class is not used. It needs the whole archive in memory, where this holds one member for each thread,
// and it refuses a thin archive that GNU ar made from other archives.
namespace ldscope {
namespace {

constexpr std::string_view regularMagic = "!<arch>\n";
constexpr std::string_view thinMagic = "!<thin>\n";
constexpr std::uint64_t headerSize = 60;
constexpr FileRange nameField{0, 16};
constexpr FileRange sizeField{48, 10};
constexpr std::size_t longestName = 4096;
constexpr std::size_t mostMembers = 1'000'000;

class FileSlice final : public File {
public:
    FileSlice(std::shared_ptr<const File> file, FileRange range)
        : m_file(std::move(file))
        , m_range(range)
    {
    }
    std::uint64_t size() const override { return m_range.size; }
    Result<std::string> read(std::uint64_t offset, std::uint64_t length) const override
    {
        if (offset > size() || length > size() - offset)
            return fail(Error::Kind::Invalid, "the file ends too early");
        return m_file->read(m_range.offset + offset, length);
    }

private:
    std::shared_ptr<const File> m_file;
    FileRange m_range;
};

// The whole file, or the best slice of a fat one.
FileRange archiveRange(const File& file, Machine wanted)
{
    FileRange range{0, file.size()};
    Binary unused;
    catchDefects(unused, [&] { range = macho::findSlice(FileParts(file), wanted, unused); });
    return range;
}

struct Listing {
    Archive archive;
    std::vector<std::uint64_t> headers;            // of each member, as the index counts them
    std::map<std::size_t, std::uint64_t> nestedAt; // members of a thin archive that lie inside another archive
    FileRange index;
    std::string indexName;
    std::string longNames;

    // GNU ar and lib.exe end a name with a slash, and keep long ones in a table, as "/OFFSET".
    std::string memberName(std::string_view field)
    {
        if (field.starts_with('/')) {
            const auto numbers = split(field.substr(1), ':');
            if (archive.isThin && numbers.size() == 2)
                nestedAt[archive.members.size()] = parseNumber(numbers[1]).value_or(0);
            const auto start = std::min<std::uint64_t>(parseNumber(numbers[0]).value_or(SIZE_MAX), longNames.size());
            field = std::string_view(longNames).substr(start, longestName);
            field = field.substr(0, std::min(field.find('\n'), field.find('\0')));
        }
        return std::string(field.ends_with('/') ? field.substr(0, field.size() - 1) : field);
    }
};

Result<Listing> listMembers(const File& file, const std::string& path, FileRange range, const Job& job)
{
    const auto damaged = [&](std::string_view cause) {
        return fail(Error::Kind::Invalid, fmt::format("{}: {}", path, cause));
    };
    const auto magic = file.read(range.offset, regularMagic.size());
    if (magic != regularMagic && magic != thinMagic)
        return damaged("not a static library");
    Listing listing;
    auto& archive = listing.archive;
    archive.isThin = magic == thinMagic;
    for (auto at = range.offset + regularMagic.size(); at < range.offset + range.size;) {
        if (job.stopped())
            return cancelled();
        const auto header = file.read(at, headerSize);
        if (!header)
            return damaged("the archive is cut short");
        const auto field = [&](FileRange place) { return trim(ByteView(*header).slice(place.offset, place.size)); };
        const auto size = parseNumber(field(sizeField));
        if (!size || !header->ends_with("`\n"))
            return damaged(fmt::format("the header of the member at byte {} is damaged", at));
        std::string name(field(nameField));
        FileRange body{at + headerSize, *size};
        const bool isTable = name == "/" || name == "//" || name == "/SYM64/" || name.starts_with("/<");
        const auto end = body.offset + (archive.isThin && !isTable ? 0 : body.size);
        if (end > file.size())
            return damaged("the archive is cut short");
        if (name.starts_with("#1/")) { // BSD: the name is the start of the body
            const auto length = std::min(parseNumber(std::string_view(name).substr(3)).value_or(0), body.size);
            name = file.read(body.offset, std::min<std::uint64_t>(length, longestName)).value_or("");
            name = name.substr(0, name.find('\0'));
            body = {body.offset + length, body.size - length};
        } else if (!isTable) {
            name = listing.memberName(name);
        }

        if (name == "//") {
            listing.longNames = file.read(body.offset, body.size).value_or("");
        } else if (isTable || name.starts_with("__.SYMDEF")) {
            if (!std::exchange(archive.hasIndex, true)) {
                listing.index = body;
                listing.indexName = name;
            }
        } else if (archive.members.size() == mostMembers) {
            return fail(Error::Kind::TooLarge, fmt::format("{}: more than {} members", path, mostMembers));
        } else {
            archive.members.push_back({name, archive.isThin ? joinPath(parentPath(path), name) : path,
                                       archive.isThin ? 0 : body.offset, body.size});
            listing.headers.push_back(at - range.offset);
        }
        at = end + (end % 2);
    }
    return listing;
}

// A thin archive only points at files, which may have been rebuilt since.
void locateThinMembers(const Source& source, Listing& listing, const Job& job)
{
    std::map<std::string, Listing> nested;
    for (std::size_t i = 0; i < listing.archive.members.size() && !job.stopped(); ++i) {
        auto& member = listing.archive.members[i];
        const auto file = openFollowing(source, member.file);
        if (!file)
            continue;
        member.size = (*file)->size();
        if (!listing.nestedAt.contains(i))
            continue;
        const auto [inner, isNew] = nested.try_emplace(member.file);
        if (isNew)
            inner->second = listMembers(**file, member.file, {0, member.size}, job).value_or(Listing{});
        const auto& headers = inner->second.headers;
        if (const auto found = std::ranges::lower_bound(headers, listing.nestedAt[i]); found != headers.end())
            member = inner->second.archive.members[found - headers.begin()];
    }
}

// Calls `visit` with each symbol of the index, and the place of the header of the member that defines it. GNU's index
// is big-endian: a count, the places, and then the names in order. BSD's is little-endian: the size of a table of
// pairs, each the offset of a name and a place, and then the size of the names and the names.
void forEachIndexEntry(std::string_view bytes, std::string_view indexName, const auto& visit)
{
    const bool bsd = indexName.starts_with("__.SYMDEF");
    const bool wide = indexName.contains("64");
    const std::uint64_t word = wide ? 8 : 4;
    const auto entrySize = bsd ? 2 * word : word;
    const ByteView index(bytes, !bsd);
    const auto count = index.word(0, wide) / (bsd ? entrySize : 1);
    const auto namesAt = (count + 1) * entrySize;
    std::uint64_t used = 0; // BSD's names may overlap, so their total is limited
    for (std::uint64_t i = 0; i < count && used < 2 * bytes.size(); ++i) {
        const auto name = index.text(namesAt + (bsd ? index.word(word + (i * entrySize), wide) : used));
        used += name.size() + 1;
        visit(name, index.word((i + 1) * entrySize, wide));
    }
}

// The index is all that tells what a member of LTO bitcode defines.
void defineBitcodeFromIndex(const File& file, Listing& listing)
{
    auto& members = listing.archive.members;
    if (std::ranges::none_of(members, [](const ArchiveMember& member) { return member.object.isBitcode; }))
        return;
    const auto bytes = file.read(listing.index.offset, listing.index.size).value_or("");
    try {
        forEachIndexEntry(bytes, listing.indexName, [&](std::string_view name, std::uint64_t place) {
            const auto header = std::ranges::lower_bound(listing.headers, place);
            if (header == listing.headers.end() || name.empty() || name.starts_with("__gnu_lto"))
                return;
            if (auto& object = members[header - listing.headers.begin()].object; object.isBitcode)
                object.symbols.push_back({name, ObjectSymbol::Binding::Weak});
        });
    } catch (const OutOfBounds&) { // NOLINT(bugprone-empty-catch): such members are reported as unreadable anyway
    }
    for (auto& member : members)
        if (member.object.isBitcode)
            member.object.names = poolNames(member.object.symbols);
}

} // namespace

bool looksLikeArchive(const File& file)
{
    const auto magic = file.read(archiveRange(file, Machine::Unknown).offset, regularMagic.size());
    return magic == regularMagic || magic == thinMagic;
}

Result<Archive> readArchive(const Source& source, const std::string& path, const Job& job, Machine wanted)
{
    auto opened = openFollowing(source, path);
    if (!opened)
        return std::unexpected(opened.error());
    const std::shared_ptr<const File> file = *std::move(opened);
    if (file->holdsFacts())
        return file->readAll(Source::textLimit).and_then(decodeMembers).transform_error([&](const Error& error) {
            return Error{error.kind, path + ": " + error.message};
        });
    auto listing = listMembers(*file, path, archiveRange(*file, wanted), job);
    if (!listing)
        return std::unexpected(listing.error());
    if (listing->archive.isThin)
        locateThinMembers(source, *listing, job);

    auto& members = listing->archive.members;
    const auto readMember = [&](std::size_t index) {
        auto& member = members[index];
        if (member.file == path)
            member.object = readObject(FileSlice(file, {member.offset, member.size}));
        else if (const auto own = openMember(source, member))
            member.object = readObject(**own);
        else
            member.object.problem = own.error().message;
    };
    parallelFor(members.size(), readMember, job.stop);
    if (job.stopped())
        return cancelled();
    defineBitcodeFromIndex(*file, *listing);
    return std::move(listing->archive);
}

Result<std::unique_ptr<File>> openMember(const Source& source, const ArchiveMember& member)
{
    return openFollowing(source, member.file).transform([&](std::unique_ptr<File> file) -> std::unique_ptr<File> {
        return std::make_unique<FileSlice>(std::move(file), FileRange{member.offset, member.size});
    });
}

} // namespace ldscope
