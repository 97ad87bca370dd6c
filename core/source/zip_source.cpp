#include "core/source/zip_source.h"

#include "core/base/paths.h"
#include "core/source/tree.h"
#include "core/source/zip_archive.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>
#include <ranges>

namespace ldscope {
namespace {

struct ZipArchive {
    SourcePtr holder;
    std::string path;
    std::vector<ZipMember> members;

    // The archive is opened again for each member, so that a folder of wheels holds no descriptors.
    Result<std::unique_ptr<File>> open(const ZipMember& member) const
    {
        return holder->open(path).transform([&](auto file) { return openZipMember(std::move(file), member); });
    }
};

// Of two members with one name the later wins, as when they are unpacked.
Result<TreeNode> treeOfMembers(const std::shared_ptr<const ZipArchive>& archive, ZipLinks links)
{
    std::map<std::string_view, TreeNode> nodes{{"/", {.status = {EntryKind::Directory}}}};
    for (const auto& member : archive->members) {
        auto kind = member.kind == EntryKind::Symlink && links == ZipLinks::AsFiles ? EntryKind::File : member.kind;
        // An archive need not list its folders, so they are added up to the first that is known.
        for (std::string_view path = member.path;; path = parentPath(path), kind = EntryKind::Directory) {
            const auto [place, isNew] = nodes.try_emplace(path, std::string(fileName(path)), Status{kind});
            if (place->second.status.kind != kind)
                return damagedZip(fmt::format("it holds {} as two kinds of file", path.substr(1)));
            if (!isNew)
                break;
        }
        if (nodes.size() > 2 * ZipLimits::members)
            return fail(Error::Kind::TooLarge,
                        fmt::format("it has more than the limit of {} files and folders", 2 * ZipLimits::members));
        if (auto& node = nodes.at(member.path); member.kind != EntryKind::Directory) {
            node.status.size = member.size;
            node.open = [archive, &member] { return archive->open(member); };
        }
    }
    // A path sorts after its folder's. So, going backwards, a node has all its children before it moves to its parent.
    for (auto& [path, node] : std::views::reverse(nodes)) {
        std::ranges::reverse(node.children);
        if (path != "/")
            nodes.at(parentPath(path)).children.push_back(std::move(node));
    }
    return std::move(nodes.at("/"));
}

Result<void> verifyMembers(const File& file, ZipArchive& archive, const Job& job)
{
    auto& members = archive.members;
    std::uint64_t total = 0;
    for (const auto& member : members)
        total += member.size;
    constexpr std::uint64_t mostPoints = 1024;
    const auto spacing = std::max<std::uint64_t>(1U << 20U, total / mostPoints);

    // One library is often most of a wheel: start with it, and the other cores do the rest meanwhile.
    std::vector<std::size_t> largestFirst(members.size());
    std::iota(largestFirst.begin(), largestFirst.end(), std::size_t{0});
    std::ranges::sort(largestFirst, std::greater{}, [&](std::size_t index) { return members[index].size; });

    std::vector<Result<void>> checked(members.size());
    std::atomic<std::size_t> done = 0;
    const auto stage = fmt::format("Checking {}", fileName(archive.path));
    const auto check = [&](std::size_t rank) {
        const auto index = largestFirst[rank];
        checked[index] = verifyZipMember(file, members[index], spacing, job.stop);
        job.report(stage, ++done, checked.size());
    };
    parallelFor(checked.size(), check, job.stop);
    if (job.stopped())
        return cancelled();
    const auto failed = std::ranges::find_if(checked, [](const Result<void>& result) { return !result; });
    return failed == checked.end() ? Result<void>() : *failed;
}

} // namespace

Result<SourcePtr> openZip(SourcePtr holder, const std::string& realPath, ZipLinks links, const Job& job)
{
    const auto refuse = [&](const Error& error) {
        return error.kind == Error::Kind::Cancelled ? cancelled() : fail(error.kind, realPath + ": " + error.message);
    };
    const auto file = holder->open(realPath);
    if (!file)
        return std::unexpected(file.error());
    auto members = readZipDirectory(**file, job.stop);
    if (!members)
        return refuse(members.error());
    const auto archive = std::make_shared<ZipArchive>(std::move(holder), realPath, *std::move(members));
    auto root = treeOfMembers(archive, links);
    if (!root)
        return refuse(root.error());
    if (const auto verified = verifyMembers(**file, *archive, job); !verified)
        return refuse(verified.error());
    return sourceOf(*std::move(root));
}

} // namespace ldscope
