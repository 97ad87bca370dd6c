#pragma once

#include "core/base/result.h"
#include "core/base/text.h"
#include "core/host/files.h"

#include <memory>
#include <mutex>

// All that ldscope learns about a target, it reads through a Source. A folder, a sysroot, a zip archive, a stored
// snapshot and an overlay of these each provide five primitives, none of which follows a link. Source builds path
// resolution on them once. So a wheel is checked without being unpacked, and "what if this file were gone" is only
// another tree.
namespace ldscope {

// An open regular file. Reads copy, so a file that shrinks meanwhile gives an error and no SIGBUS.
class File {
public:
    virtual ~File() = default;
    virtual std::uint64_t size() const = 0;
    // Exactly `length` bytes, or an error.
    virtual Result<std::string> read(std::uint64_t offset, std::uint64_t length) const = 0;
    // From the start, whatever size() says: files in /proc claim to be empty, and those in /sys to fill a page.
    virtual Result<std::string> readUpTo(std::uint64_t most) const { return read(0, most < size() ? most : size()); }
    // Whether the content is not the file's own bytes, but the encoded facts that a reader once took from them.
    virtual bool holdsFacts() const { return false; }
    virtual std::optional<FileStamp> stamp() const { return std::nullopt; } // only the host's own files have one

    Result<std::string> readAll(std::uint64_t limit) const;
};

class MemoryFile final : public File {
public:
    explicit MemoryFile(std::string bytes, bool holdsFacts = false);
    explicit MemoryFile(std::shared_ptr<const std::string> bytes, bool holdsFacts = false);
    std::uint64_t size() const override { return m_bytes->size(); }
    Result<std::string> read(std::uint64_t offset, std::uint64_t length) const override;
    bool holdsFacts() const override { return m_holdsFacts; }

private:
    std::shared_ptr<const std::string> m_bytes;
    bool m_holdsFacts;
};

// A read-only tree of files, safe to use from many threads. Symbolic links are resolved here and never by
// the host, so they cannot lead out of a sysroot, a wheel or a snapshot.
class Source {
public:
    static constexpr std::uint64_t textLimit = std::uint64_t{256} << 20U;

    virtual ~Source() = default;

    // What a tree provides. No parent of `path` is a link, and a link at `path` is not followed.
    virtual Result<Status> status(const std::string& path) const = 0;
    virtual Result<std::string> readLink(const std::string& path) const = 0;
    virtual Result<std::vector<Entry>> list(const std::string& path) const = 0; // sorted by name
    virtual Result<std::unique_ptr<File>> open(const std::string& path) const = 0;
    virtual Result<std::string> sha256(const std::string& path) const; // lower-case hex

    // These take any absolute path and follow links.
    Result<std::string> realPath(std::string_view path) const;
    Result<Status> follow(std::string_view path) const;
    bool isFile(std::string_view path) const;
    bool isDirectory(std::string_view path) const;
    // Each folder is listed once, and the answer lives as long as the Source: open another to see later changes.
    const Result<std::vector<Entry>>& listing(std::string_view folder) const;
    const std::vector<Entry>& entries(std::string_view folder) const; // the same, but empty when unreadable
    Result<std::string> readText(std::string_view path) const;

private:
    struct Resolved {
        std::string path;
        std::optional<Status> status; // none for a folder that was known already
    };
    Result<Resolved> resolve(std::string_view path) const;
    Result<Resolved> resolve(std::string_view path, int& linksLeft) const;

    mutable std::mutex m_mutex;
    mutable StringMap<std::string> m_realFolders;
    mutable StringMap<Result<std::vector<Entry>>> m_listings;
};

using SourcePtr = std::shared_ptr<const Source>;

std::unexpected<Error> noSuchFile(std::string_view path);
Result<std::string> wholeText(const File& file,
                              std::string_view path); // up to Source::textLimit; an error names `path`

} // namespace ldscope
