#pragma once

#include "core/source/source.h"

namespace ldscope::snapshot {

// One entry of a snapshot's tree.
struct Node {
    // What `content` is. Stored by number: add to the end only.
    enum class Holds : std::uint8_t {
        Nothing,
        Text,        // reduced metadata, or a link's target
        Facts,       // of a binary or a Python file
        OpenError,   // why it could not be opened or listed
        StatusError, // why not even its kind could be told
    };

    std::string name;
    Status status;
    Holds holds = Holds::Nothing;
    std::string content;
    std::string sha256;
    std::vector<Node> children; // sorted by name

    // Paths are absolute, and no link is followed.
    const Node* find(std::string_view path) const;
    Node& make(std::string_view path); // missing parents become folders
};

inline constexpr std::size_t deepestFolder = 256;

SourcePtr sourceOf(Node root);

} // namespace ldscope::snapshot
