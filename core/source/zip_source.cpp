#include "core/source/zip_source.h"

#include "core/base/paths.h"
#include "core/source/zip_member.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace ldscope {
namespace {

class ZipSource final : public Source {
public:
    ZipSource(SourcePtr holder, std::string path)
        : m_holder(std::move(holder))
        , m_path(std::move(path))
    {
    }

    Result<void> load(ZipLinks links, const Job& job)
    {
        const auto archive = m_holder->open(m_path);
        if (!archive)
            return std::unexpected(archive.error());
        return readZipDirectory(**archive, job.stop)
            .and_then([&](std::vector<ZipMember> members) {
                m_members = std::move(members);
                return buildTree(links);
            })
            .and_then([&] { return verify(**archive, job); })
            .transform_error([&](Error error) {
                if (error.kind != Error::Kind::Cancelled)
                    error.message = fmt::format("{}: {}", m_path, error.message);
                return error;
            });
    }

    Result<Status> status(const std::string& path) const override
    {
        return find(path).transform([&](const Node* node) {
            return Status{node->kind, node->kind == EntryKind::Directory ? 0 : m_members[node->member].size, 0};
        });
    }

    Result<std::string> readLink(const std::string& path) const override
    {
        return openAs(path, EntryKind::Symlink, "link").and_then([](const auto& file) { return file->readAll(4096); });
    }

    Result<std::vector<Entry>> list(const std::string& path) const override
    {
        return findAs(path, EntryKind::Directory, "folder").transform([](const Node* node) { return node->entries; });
    }

    Result<std::unique_ptr<File>> open(const std::string& path) const override
    {
        return openAs(path, EntryKind::File, "regular file");
    }

private:
    struct Node {
        EntryKind kind = EntryKind::Directory;
        std::size_t member = 0;
        std::vector<Entry> entries;
    };

    Result<const Node*> find(const std::string& path) const
    {
        const auto found = m_nodes.find(path);
        if (found == m_nodes.end())
            return noSuchFile(path);
        return &found->second;
    }

    Result<const Node*> findAs(const std::string& path, EntryKind kind, std::string_view noun) const
    {
        auto node = find(path);
        if (node && (*node)->kind != kind)
            return fail(Error::Kind::Invalid, fmt::format("{}: not a {}", path, noun));
        return node;
    }

    // The archive is opened again for each member, so that a folder of wheels holds no descriptors.
    Result<std::unique_ptr<File>> openAs(const std::string& path, EntryKind kind, std::string_view noun) const
    {
        return findAs(path, kind, noun).and_then([&](const Node* node) {
            return m_holder->open(m_path).transform([&](std::unique_ptr<File> archive) {
                return openZipMember(std::move(archive), m_members[node->member], m_points[node->member]);
            });
        });
    }

    // Of two members with one name the later wins, as when they are unpacked.
    Result<void> buildTree(ZipLinks links)
    {
        m_nodes.try_emplace("/");
        for (std::size_t index = 0; index < m_members.size(); ++index) {
            auto kind = m_members[index].kind;
            if (kind == EntryKind::Symlink && links == ZipLinks::AsFiles)
                kind = EntryKind::File;
            std::optional<Entry> child;
            for (std::string_view path = m_members[index].path;; path = parentPath(path)) {
                const auto [place, isNew] = m_nodes.try_emplace(std::string(path), Node{kind, index, {}});
                auto& node = place->second;
                if (node.kind != kind)
                    return damagedZip(fmt::format("it holds {} as two kinds of file", path.substr(1)));
                node.member = index;
                if (child)
                    node.entries.push_back(*child);
                if (!isNew)
                    break;
                child = Entry{std::string(fileName(path)), std::exchange(kind, EntryKind::Directory)};
            }
            if (m_nodes.size() > 2 * ZipLimits::members)
                return fail(Error::Kind::TooLarge,
                            fmt::format("it has more than the limit of {} files and folders", 2 * ZipLimits::members));
        }
        for (auto& [path, node] : m_nodes)
            std::ranges::sort(node.entries, {}, &Entry::name);
        return {};
    }

    Result<void> verify(const File& archive, const Job& job)
    {
        std::uint64_t total = 0;
        for (const auto& member : m_members)
            total += member.size;
        constexpr std::uint64_t mostPoints = 1024;
        const auto spacing = std::max<std::uint64_t>(1U << 20U, total / mostPoints);

        // One library is often most of a wheel: start with it, and the other cores do the rest meanwhile.
        std::vector<std::size_t> largestFirst(m_members.size());
        std::iota(largestFirst.begin(), largestFirst.end(), std::size_t{0});
        std::ranges::sort(largestFirst, std::greater{}, [&](std::size_t index) { return m_members[index].size; });

        std::vector<Result<ResumePoints>> checked(m_members.size());
        std::atomic<std::size_t> done = 0;
        const auto stage = fmt::format("Checking {}", fileName(m_path));
        const auto check = [&](std::size_t rank) {
            const auto index = largestFirst[rank];
            checked[index] = verifyZipMember(archive, m_members[index], spacing, job.stop);
            job.report(stage, ++done, checked.size());
        };
        parallelFor(checked.size(), check, job.stop);
        if (job.stopped())
            return cancelled();
        for (auto& points : checked) {
            if (!points)
                return std::unexpected(points.error());
            m_points.push_back(*std::move(points));
        }
        return {};
    }

    SourcePtr m_holder;
    std::string m_path;
    std::vector<ZipMember> m_members;
    std::vector<ResumePoints> m_points; // by member
    StringMap<Node> m_nodes;
};

} // namespace

Result<SourcePtr> openZip(SourcePtr holder, const std::string& realPath, ZipLinks links, const Job& job)
{
    auto zip = std::make_shared<ZipSource>(std::move(holder), realPath);
    return zip->load(links, job).transform([&]() -> SourcePtr { return zip; });
}

} // namespace ldscope
