#include "core/source/snapshot/tree.h"

#include <algorithm>

namespace ldscope::snapshot {
namespace {

auto placeOf(auto& children, std::string_view name)
{
    return std::ranges::lower_bound(children, name, std::less<>(), &Node::name);
}

class TreeSource final : public Source {
public:
    explicit TreeSource(Node root)
        : m_root(std::make_shared<const Node>(std::move(root)))
    {
    }

    Result<Status> status(const std::string& path) const override
    {
        return at(path).transform([](const Node* node) { return node->status; });
    }

    Result<std::string> readLink(const std::string& path) const override
    {
        return opened(path, EntryKind::Symlink, "a link").transform([](const Node* node) { return node->content; });
    }

    Result<std::vector<Entry>> list(const std::string& path) const override
    {
        return opened(path, EntryKind::Directory, "a folder").transform([](const Node* node) {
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
        const Node& node = **found;
        if (node.holds == Node::Holds::Nothing && node.status.size > 0)
            return fail(Error::Kind::Unreadable, path + ": the snapshot holds only its name and size");
        return std::make_unique<MemoryFile>(std::shared_ptr<const std::string>(m_root, &node.content),
                                            node.holds == Node::Holds::Facts);
    }

    Result<std::string> sha256(const std::string& path) const override
    {
        return opened(path, EntryKind::File, "a regular file").and_then([&](const Node* node) -> Result<std::string> {
            if (node->sha256.empty())
                return fail(Error::Kind::Unreadable, path + ": the snapshot holds no hash of it");
            return node->sha256;
        });
    }

private:
    Result<const Node*> at(const std::string& path) const
    {
        const auto* node = m_root->find(path);
        if (node == nullptr)
            return noSuchFile(path);
        if (node->holds == Node::Holds::StatusError)
            return fail(Error::Kind::Unreadable, path + ": " + node->content);
        return node;
    }

    Result<const Node*> opened(const std::string& path, EntryKind kind, const char* what) const
    {
        auto node = at(path);
        if (node && (*node)->holds == Node::Holds::OpenError)
            return fail(Error::Kind::Unreadable, path + ": " + (*node)->content);
        if (node && (*node)->status.kind != kind)
            return fail(Error::Kind::Invalid, path + ": not " + what);
        return node;
    }

    std::shared_ptr<const Node> m_root;
};

} // namespace

const Node* Node::find(std::string_view path) const
{
    const Node* node = this;
    for (const auto part : split(path, '/')) {
        if (part.empty())
            continue;
        const auto place = placeOf(node->children, part);
        if (place == node->children.end() || place->name != part)
            return nullptr;
        node = &*place;
    }
    return node;
}

Node& Node::make(std::string_view path)
{
    Node* node = this;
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

SourcePtr sourceOf(Node root)
{
    return std::make_shared<TreeSource>(std::move(root));
}

} // namespace ldscope::snapshot
