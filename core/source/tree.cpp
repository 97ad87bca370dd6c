#include "core/source/tree.h"

#include <algorithm>

namespace ldscope {
namespace {

auto placeOf(auto& children, std::string_view name)
{
    return std::ranges::lower_bound(children, name, std::less<>(), &TreeNode::name);
}

class TreeSource final : public Source {
public:
    explicit TreeSource(TreeNode root)
        : m_root(std::make_shared<const TreeNode>(std::move(root)))
    {
    }

    Result<Status> status(const std::string& path) const override
    {
        return at(path).transform([](const TreeNode* node) { return node->status; });
    }

    Result<std::string> readLink(const std::string& path) const override
    {
        return opened(path, EntryKind::Symlink, "a link").and_then([](const TreeNode* node) -> Result<std::string> {
            if (node->open)
                return node->open().and_then([](const auto& file) { return file->readAll(4096); });
            return node->content;
        });
    }

    Result<std::vector<Entry>> list(const std::string& path) const override
    {
        return opened(path, EntryKind::Directory, "a folder").transform([](const TreeNode* node) {
            std::vector<Entry> all;
            all.reserve(node->children.size());
            for (const auto& child : node->children)
                all.push_back({child.name, child.status.kind});
            return all;
        });
    }

    Result<std::unique_ptr<File>> open(const std::string& path) const override
    {
        const auto found = opened(path, EntryKind::File, "a regular file");
        if (!found)
            return std::unexpected(found.error());
        const TreeNode& node = **found;
        if (node.open)
            return node.open();
        if (node.holds == TreeNode::Holds::Nothing && node.status.size > 0)
            return fail(Error::Kind::Unreadable, path + ": the snapshot holds only its name and size");
        return std::make_unique<MemoryFile>(std::shared_ptr<const std::string>(m_root, &node.content),
                                            node.holds == TreeNode::Holds::Facts);
    }

    Result<std::string> sha256(const std::string& path) const override
    {
        return opened(path, EntryKind::File, "a regular file")
            .and_then([&](const TreeNode* node) -> Result<std::string> {
                if (node->open)
                    return Source::sha256(path);
                if (node->sha256.empty())
                    return fail(Error::Kind::Unreadable, path + ": the snapshot holds no hash of it");
                return node->sha256;
            });
    }

private:
    Result<const TreeNode*> at(const std::string& path) const
    {
        const TreeNode* node = m_root.get();
        for (const auto part : split(path, '/')) {
            if (part.empty())
                continue;
            const auto place = placeOf(node->children, part);
            if (place == node->children.end() || place->name != part)
                return noSuchFile(path);
            node = &*place;
        }
        if (node->holds == TreeNode::Holds::StatusError)
            return fail(Error::Kind::Unreadable, path + ": " + node->content);
        return node;
    }

    Result<const TreeNode*> opened(const std::string& path, EntryKind kind, const char* what) const
    {
        auto node = at(path);
        if (node && (*node)->holds == TreeNode::Holds::OpenError)
            return fail(Error::Kind::Unreadable, path + ": " + (*node)->content);
        if (node && (*node)->status.kind != kind)
            return fail(Error::Kind::Invalid, path + ": not " + what);
        return node;
    }

    std::shared_ptr<const TreeNode> m_root;
};

} // namespace

TreeNode& TreeNode::make(std::string_view path)
{
    TreeNode* node = this;
    for (const auto part : split(path, '/')) {
        if (part.empty())
            continue;
        auto place = placeOf(node->children, part);
        if (place == node->children.end() || place->name != part)
            place = node->children.insert(place, {.name = std::string(part), .status = {EntryKind::Directory}});
        node = &*place;
    }
    return *node;
}

SourcePtr sourceOf(TreeNode root)
{
    return std::make_shared<TreeSource>(std::move(root));
}

} // namespace ldscope
