#include "core/source/overlay_source.h"

#include "core/base/paths.h"
#include "core/source/tree.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace ldscope {
namespace {

class OverlaySource final : public Source {
public:
    OverlaySource(SourcePtr base, std::vector<Mount> mounts, const Strings& hidden)
        : m_base(std::move(base))
        , m_mounts(std::move(mounts))
        , m_hidden(hidden.begin(), hidden.end())
    {
        for (const auto& path : hidden)
            m_hiddenIn.emplace(parentPath(path));
        m_leadsToMount["/"];
        for (std::size_t index = 0; index < m_mounts.size(); ++index) {
            const std::string_view at = m_mounts[index].at = normalPath(joinPath("/", m_mounts[index].at));
            m_mountsAt[std::string(at)].push_back(index);
            for (auto path = at; path != "/"; path = parentPath(path))
                m_leadsToMount[std::string(parentPath(path))].emplace(fileName(path));
        }
    }

    Result<Status> status(const std::string& path) const override
    {
        if (m_leadsToMount.contains(path))
            return Status{EntryKind::Directory, 0, 0};
        for (const auto& place : layers(path))
            if (auto found = place.source->status(place.path); found || found.error().kind != Error::Kind::NotFound)
                return found;
        return noSuchFile(path);
    }

    Result<std::string> readLink(const std::string& path) const override
    {
        return top(path).and_then([](const Place& place) { return place.source->readLink(place.path); });
    }

    Result<std::unique_ptr<File>> open(const std::string& path) const override
    {
        return top(path).and_then([](const Place& place) { return place.source->open(place.path); });
    }

    Result<std::string> sha256(const std::string& path) const override
    {
        return top(path).and_then([](const Place& place) { return place.source->sha256(place.path); });
    }

    Result<std::vector<Entry>> list(const std::string& path) const override
    {
        std::vector<Entry> all;
        bool isFolder = false;
        if (const auto mounted = m_leadsToMount.find(path); mounted != m_leadsToMount.end()) {
            isFolder = true;
            for (const auto& name : mounted->second)
                if (const auto found = status(joinPath(path, name)))
                    all.push_back({name, found->kind});
        }
        const bool hidesEntries = m_hiddenIn.contains(path);
        for (const auto& place : layers(path)) {
            if (!place.source->isDirectory(place.path) || place.source->realPath(place.path).value_or("") != place.path)
                continue;
            const auto& listed = place.source->listing(place.path);
            if (!listed)
                return listed;
            isFolder = true;
            const auto above = std::ssize(all);
            std::ranges::copy_if(*listed, std::back_inserter(all), [&](const Entry& entry) {
                return !place.isBase || !hidesEntries || !m_hidden.contains(joinPath(path, entry.name));
            });
            std::ranges::inplace_merge(all, all.begin() + above, {}, &Entry::name);
        }
        if (!isFolder)
            return noSuchFile(path);
        // The merge is stable, so of the entries with one name the uppermost stays.
        all.erase(std::ranges::unique(all, {}, &Entry::name).begin(), all.end());
        return all;
    }

private:
    struct Place {
        const Source* source = nullptr;
        std::string path;
        bool isBase = false;
    };

    // Where each tree that covers `path` would hold it, the uppermost first.
    std::vector<Place> layers(const std::string& path) const
    {
        std::vector<std::size_t> covering;
        bool hidden = false;
        for (std::string_view folder = path;; folder = parentPath(folder)) {
            if (const auto found = m_mountsAt.find(folder); found != m_mountsAt.end())
                covering.insert(covering.end(), found->second.begin(), found->second.end());
            hidden = hidden || m_hidden.contains(folder);
            if (folder.size() <= 1)
                break;
        }
        std::ranges::sort(covering, std::greater{});
        std::vector<Place> places;
        for (const auto index : covering) {
            const auto& mount = m_mounts[index];
            places.push_back(
                {mount.source.get(), path == mount.at ? mount.from : joinPath(mount.from, relativeTo(path, mount.at))});
        }
        if (m_base && !hidden)
            places.push_back({m_base.get(), path, true});
        // A folder here may be a link in one of the trees, which must not be asked to pass through it.
        std::erase_if(places, [](const Place& place) {
            const auto parent = parentPath(place.path);
            const auto real = place.source->realPath(parent);
            return !real || *real != parent;
        });
        return places;
    }

    // The uppermost tree that has something at `path`.
    Result<Place> top(const std::string& path) const
    {
        for (auto& place : layers(path)) {
            if (place.isBase)
                return std::move(place);
            const auto found = place.source->status(place.path);
            if (found || found.error().kind != Error::Kind::NotFound)
                return std::move(place);
        }
        return noSuchFile(path);
    }

    SourcePtr m_base;
    std::vector<Mount> m_mounts;
    std::unordered_set<std::string, StringHash, std::equal_to<>> m_hidden;
    std::unordered_set<std::string> m_hiddenIn; // their folders
    StringMap<std::vector<std::size_t>> m_mountsAt;
    StringMap<std::set<std::string>> m_leadsToMount; // a folder, and its entries on the way to a mount
};

} // namespace

Mount mountBytes(std::string at, std::string bytes)
{
    const auto shared = std::make_shared<const std::string>(std::move(bytes));
    const auto open = [shared] { return std::make_unique<MemoryFile>(shared); };
    return {std::move(at), sourceOf({.status = {EntryKind::File, shared->size()}, .open = open})};
}

Mount mountLink(std::string at, std::string target)
{
    return {std::move(at), sourceOf({.status = {EntryKind::Symlink, target.size()}, .content = std::move(target)})};
}

SourcePtr overlay(SourcePtr base, std::vector<Mount> mounts, const Strings& hidden)
{
    if (base && mounts.empty() && hidden.empty())
        return base;
    return std::make_shared<OverlaySource>(std::move(base), std::move(mounts), hidden);
}

} // namespace ldscope
