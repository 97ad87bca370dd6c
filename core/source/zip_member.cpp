#include "core/source/zip_archive.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

namespace ldscope {
namespace {

constexpr std::uint64_t chunkSize = 128U << 10U;

std::unexpected<Error> damagedMember(const ZipMember& member, std::string_view how)
{
    return damagedZip(fmt::format("{} {}", member.path.substr(1), how));
}

} // namespace

// A place in a deflate stream. It holds no input, so a copy costs only zlib's 40 kB.
class Inflater {
public:
    Inflater() { inflateInit2(&m_stream, -MAX_WBITS); }
    Inflater(const Inflater& other)
        : m_consumed(other.m_consumed)
        , m_position(other.m_position)
    {
        inflateCopy(&m_stream, const_cast<z_stream*>(&other.m_stream)); // zlib only reads its source
    }
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&m_stream); }

    std::uint64_t position() const { return m_position; }

    // The next `length` bytes, at most chunkSize. Fewer only where the stream ends.
    Result<std::string> next(const File& archive, const ZipMember& member, std::uint64_t length)
    {
        std::string bytes(length, '\0');
        m_stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
        m_stream.avail_out = static_cast<uInt>(length);
        for (int status = Z_OK; m_stream.avail_out > 0 && status != Z_STREAM_END;) {
            const auto wanted = std::clamp<std::uint64_t>(m_stream.avail_out / 2, 4096, chunkSize);
            auto input = archive.read(member.offset + m_consumed, std::min(wanted, member.storedSize - m_consumed));
            if (!input)
                return input;
            m_stream.next_in = reinterpret_cast<Bytef*>(input->data());
            m_stream.avail_in = static_cast<uInt>(input->size());
            status = inflate(&m_stream, Z_NO_FLUSH);
            m_consumed += input->size() - m_stream.avail_in;
            if (status != Z_OK && status != Z_STREAM_END)
                return damagedMember(member, "cannot be decompressed");
        }
        bytes.resize(length - m_stream.avail_out);
        m_position += bytes.size();
        return bytes;
    }

private:
    z_stream m_stream{};
    std::uint64_t m_consumed = 0;
    std::uint64_t m_position = 0;
};

namespace {

class MemberFile final : public File {
public:
    MemberFile(std::unique_ptr<File> archive, ZipMember member)
        : m_archive(std::move(archive))
        , m_member(std::move(member))
    {
    }

    std::uint64_t size() const override { return m_member.size; }

    Result<std::string> read(std::uint64_t offset, std::uint64_t length) const override
    {
        if (offset > size() || length > size() - offset)
            return fail(Error::Kind::Invalid, "the file ends too early");
        if (!m_member.deflated)
            return m_archive->read(m_member.offset + offset, length);
        const std::scoped_lock lock(m_mutex);
        std::string bytes;
        bytes.reserve(length);
        while (bytes.size() < length) {
            const auto position = offset + bytes.size();
            if (const auto loaded = loadChunkAt(position); !loaded)
                return std::unexpected(loaded.error());
            bytes.append(m_chunk, position - chunkStart(), length - bytes.size());
        }
        return bytes;
    }

private:
    std::uint64_t chunkStart() const { return m_cursor->position() - m_chunk.size(); }

    // Goes on from the cursor where that is the shortest way, and otherwise from the last resume point before
    // `position`.
    Result<void> loadChunkAt(std::uint64_t position) const
    {
        const auto& points = m_member.resumePoints;
        const auto after = std::ranges::upper_bound(points, position, {}, &Inflater::position);
        const Inflater* point = after == points.begin() ? nullptr : std::prev(after)->get();
        if (!m_cursor || position < chunkStart() || (point != nullptr && point->position() > m_cursor->position())) {
            m_cursor = point != nullptr ? std::make_unique<Inflater>(*point) : std::make_unique<Inflater>();
            m_chunk.clear();
        }
        while (m_cursor->position() <= position) {
            auto chunk = m_cursor->next(*m_archive, m_member, std::min(chunkSize, size() - m_cursor->position()));
            if (!chunk || chunk->empty()) {
                m_cursor.reset();
                return fail(Error::Kind::Unreadable, "the archive changed or failed while it was being read");
            }
            m_chunk = *std::move(chunk);
        }
        return {};
    }

    std::unique_ptr<File> m_archive;
    ZipMember m_member;
    mutable std::mutex m_mutex;
    mutable std::unique_ptr<Inflater> m_cursor;
    mutable std::string m_chunk; // the bytes just before the cursor
};

} // namespace

Result<void> verifyZipMember(const File& archive, ZipMember& member, std::uint64_t spacing, const std::stop_token& stop)
{
    Inflater inflater;
    uLong crc = 0;
    for (std::uint64_t done = 0; done < member.size;) {
        if (stop.stop_requested())
            return cancelled();
        if (member.deflated && done >= (member.resumePoints.size() + 1) * spacing)
            member.resumePoints.push_back(std::make_shared<const Inflater>(inflater));
        const auto length = std::min(chunkSize, member.size - done);
        const auto bytes =
            member.deflated ? inflater.next(archive, member, length) : archive.read(member.offset + done, length);
        if (!bytes)
            return std::unexpected(bytes.error());
        if (bytes->size() != length)
            return damagedMember(member, "is shorter than its stated size");
        crc = crc32(crc, reinterpret_cast<const Bytef*>(bytes->data()), static_cast<uInt>(length));
        done += length;
    }
    if (member.deflated && !inflater.next(archive, member, 1).value_or("").empty())
        return damagedMember(member, "expands past its stated size");
    if (crc != member.crc)
        return damagedMember(member, "fails its CRC check");
    return {};
}

std::unique_ptr<File> openZipMember(std::unique_ptr<File> archive, ZipMember member)
{
    return std::make_unique<MemberFile>(std::move(archive), std::move(member));
}

} // namespace ldscope
