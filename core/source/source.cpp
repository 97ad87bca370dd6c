#include "core/source/source.h"

#include "core/base/paths.h"
#include "core/source/open_following.h"
#include "core/source/sha256.h"

#include <fmt/format.h>

namespace ldscope {

std::unexpected<Error> noSuchFile(std::string_view path)
{
    return fail(Error::Kind::NotFound, std::string(path) + ": no such file or folder");
}

Result<std::string> wholeText(const File& file, std::string_view path)
{
    return file.readAll(Source::textLimit).transform_error([&](const Error& error) {
        return Error{error.kind, fmt::format("{}: {}", path, error.message)};
    });
}

Result<std::string> File::readAll(std::uint64_t limit) const
{
    if (size() > limit)
        return fail(Error::Kind::TooLarge, fmt::format("larger than the limit of {} MB", limit >> 20U));
    return read(0, size());
}

MemoryFile::MemoryFile(std::string bytes, bool holdsFacts)
    : MemoryFile(std::make_shared<const std::string>(std::move(bytes)), holdsFacts)
{
}

MemoryFile::MemoryFile(std::shared_ptr<const std::string> bytes, bool holdsFacts)
    : m_bytes(std::move(bytes))
    , m_holdsFacts(holdsFacts)
{
}

Result<std::string> MemoryFile::read(std::uint64_t offset, std::uint64_t length) const
{
    if (offset > size() || length > size() - offset)
        return fail(Error::Kind::Invalid, "the file ends too early");
    return m_bytes->substr(offset, length);
}

Result<std::string> Source::sha256(const std::string& path) const
{
    return open(path).and_then([](const auto& file) { return sha256Of(*file); });
}

Result<std::string> Source::realPath(std::string_view path) const
{
    return resolve(path).transform([](Resolved&& found) { return std::move(found).path; });
}

Result<Source::Resolved> Source::resolve(std::string_view path) const
{
    constexpr std::size_t longestPath = 4096;
    if (!path.starts_with('/') || path.size() > longestPath || path.contains('\0'))
        return noSuchFile(path);
    int linksLeft = 40; // Linux's own limit
    return resolve(path, linksLeft);
}

// Walks the path a name at a time, as the kernel does, so ".." after a link leads to the parent of the link's target.
// Every folder on the way is remembered, and a walk starts at the deepest one known: most cost one status() call.
Result<Source::Resolved> Source::resolve(std::string_view path, int& linksLeft) const
{
    std::string real = "/";
    std::optional<Status> last;
    std::size_t start = 0;
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto known = m_realFolders.find(path); known != m_realFolders.end())
            return Resolved{known->second};
        for (auto folder = parentPath(path); folder.size() > 1; folder = parentPath(folder)) {
            if (const auto known = m_realFolders.find(folder); known != m_realFolders.end()) {
                real = known->second;
                start = folder.size();
                break;
            }
        }
    }
    while (start < path.size()) {
        const auto end = std::min(path.find('/', start + 1), path.size());
        const auto name = path.substr(start + 1, end - start - 1);
        start = end;
        if (name.empty() || name == ".")
            continue;
        real = name == ".." ? std::string(parentPath(real)) : joinPath(real, name);
        auto found = status(real);
        if (found && found->kind == EntryKind::Symlink) {
            if (--linksLeft < 0)
                return fail(Error::Kind::Loop, fmt::format("{}: too many levels of symbolic links", path));
            auto target = readLink(real).and_then(
                [&](const std::string& link) { return resolve(joinPath(parentPath(real), link), linksLeft); });
            if (!target)
                return target;
            real = std::move(target->path);
            found = target->status ? *target->status : status(real);
        }
        if (!found)
            return std::unexpected(found.error());
        if (found->kind == EntryKind::Directory) {
            const std::scoped_lock lock(m_mutex);
            m_realFolders.emplace(path.substr(0, end), real);
        } else if (end < path.size()) {
            return fail(Error::Kind::NotFound, fmt::format("{}: not a folder", real));
        }
        last = *found;
    }
    return Resolved{std::move(real), last};
}

Result<Status> Source::follow(std::string_view path) const
{
    return resolve(path).and_then(
        [this](const Resolved& found) { return found.status ? *found.status : status(found.path); });
}

bool Source::isFile(std::string_view path) const
{
    const auto found = follow(path);
    return found && found->kind == EntryKind::File;
}

bool Source::isDirectory(std::string_view path) const
{
    const auto found = resolve(path);
    if (!found || (found->status && found->status->kind != EntryKind::Directory))
        return false;
    // The root is where every walk starts, so none has looked at it. A tree may be a single file.
    return found->path != "/" || status("/").value_or(Status()).kind == EntryKind::Directory;
}

const Result<std::vector<Entry>>& Source::listing(std::string_view folder) const
{
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto known = m_listings.find(folder); known != m_listings.end())
            return known->second;
    }
    auto found = realPath(folder).and_then([this](const std::string& real) { return list(real); });
    const std::scoped_lock lock(m_mutex);
    return m_listings.emplace(folder, std::move(found)).first->second;
}

const std::vector<Entry>& Source::entries(std::string_view folder) const
{
    static const std::vector<Entry> none;
    const auto& found = listing(folder);
    return found ? *found : none;
}

Result<std::string> Source::readText(std::string_view path) const
{
    return openFollowing(*this, path).and_then([&](const auto& file) { return wholeText(*file, path); });
}

} // namespace ldscope
