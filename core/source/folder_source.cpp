#include "core/source/folder_source.h"

#include "core/base/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace ldscope {
namespace {

std::unexpected<Error> lastError(const std::string& path)
{
    const int code = errno;
    if (code == ENOENT || code == ENOTDIR || code == ENAMETOOLONG)
        return fail(Error::Kind::NotFound, path + ": no such file or folder");
    return fail(Error::Kind::Unreadable, fmt::format("{}: {}", path, lowercase(std::generic_category().message(code))));
}

EntryKind kindOf(mode_t mode)
{
    if (S_ISREG(mode))
        return EntryKind::File;
    if (S_ISDIR(mode))
        return EntryKind::Directory;
    return S_ISLNK(mode) ? EntryKind::Symlink : EntryKind::Other;
}

class HostFile final : public File {
public:
    HostFile(int descriptor, std::uint64_t size)
        : m_descriptor(descriptor)
        , m_size(size)
    {
    }
    HostFile(const HostFile&) = delete;
    HostFile& operator=(const HostFile&) = delete;
    ~HostFile() override { ::close(m_descriptor); }

    std::uint64_t size() const override { return m_size; }

    Result<std::string> read(std::uint64_t offset, std::uint64_t length) const override
    {
        if (offset > m_size || length > m_size - offset)
            return fail(Error::Kind::Invalid, "the file ends too early");
        std::string bytes;
        bytes.resize_and_overwrite(length, [&](char* buffer, std::size_t) {
            std::size_t done = 0;
            while (done < length) {
                const auto got = ::pread(m_descriptor, buffer + done, length - done, static_cast<off_t>(offset + done));
                if (got > 0)
                    done += static_cast<std::size_t>(got);
                else if (got == 0 || errno != EINTR)
                    break;
            }
            return done;
        });
        if (bytes.size() != length)
            return fail(Error::Kind::Unreadable, "the file changed or failed while it was being read");
        return bytes;
    }

private:
    int m_descriptor;
    std::uint64_t m_size;
};

class FolderSource final : public Source {
public:
    explicit FolderSource(std::string root)
        : m_root(std::move(root))
    {
        while (m_root.ends_with('/'))
            m_root.pop_back();
    }

    Result<Status> status(const std::string& path) const override
    {
        struct stat info{};
        if (::lstat((m_root + path).c_str(), &info) != 0)
            return lastError(path);
        const bool linked = S_ISREG(info.st_mode) && info.st_nlink > 1;
        const std::uint64_t identity = linked ? (static_cast<std::uint64_t>(info.st_dev) << 44U) ^ info.st_ino : 0;
        return Status{kindOf(info.st_mode), static_cast<std::uint64_t>(info.st_size), identity};
    }

    Result<std::string> readLink(const std::string& path) const override
    {
        std::array<char, 4096> target{};
        const auto length = ::readlink((m_root + path).c_str(), target.data(), target.size());
        if (length < 0)
            return lastError(path);
        return std::string(target.data(), static_cast<std::size_t>(length));
    }

    // The scan and the replay of imports want the same folders, so each is read once.
    Result<std::vector<Entry>> list(const std::string& path) const override
    {
        {
            const std::scoped_lock lock(m_listingsMutex);
            if (const auto known = m_listings.find(path); known != m_listings.end())
                return known->second;
        }
        const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir((m_root + path).c_str()), ::closedir);
        if (!folder)
            return lastError(path);
        std::vector<Entry> found;
        while (const dirent* entry = ::readdir(folder.get())) {
            const std::string_view name = entry->d_name;
            if (name == "." || name == "..")
                continue;
            if (entry->d_type != DT_UNKNOWN)
                found.push_back({std::string(name), kindOf(DTTOIF(entry->d_type))});
            else if (const auto known = status(joinPath(path, name)))
                found.push_back({std::string(name), known->kind});
        }
        std::ranges::sort(found, {}, &Entry::name);
        const std::scoped_lock lock(m_listingsMutex);
        m_listings.emplace(path, found);
        return found;
    }

    Result<std::unique_ptr<File>> open(const std::string& path) const override
    {
        // O_NONBLOCK: opening a pipe that is named like a library must not wait for a writer.
        const int descriptor =
            ::open((m_root + path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
        if (descriptor < 0)
            return lastError(path);
        struct stat info{};
        if (::fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode)) {
            ::close(descriptor);
            return fail(Error::Kind::Invalid, path + ": not a regular file");
        }
        return std::make_unique<HostFile>(descriptor, static_cast<std::uint64_t>(info.st_size));
    }

private:
    std::string m_root;
    mutable std::mutex m_listingsMutex;
    mutable StringMap<std::vector<Entry>> m_listings;
};

} // namespace

SourcePtr openFolder(std::string root)
{
    return std::make_shared<FolderSource>(std::move(root));
}

} // namespace ldscope
