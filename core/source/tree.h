#pragma once

#include "core/source/source.h"

namespace ldscope {

// One entry of a tree that is listed in memory: a snapshot, the members of a zip archive, or a single mounted file.
// A snapshot keeps what it knows of a file in `content` and `sha256`. The others have the whole file, behind `open`.
struct TreeNode {
    // What `content` is. Snapshots store it by number: add to the end only.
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
    std::vector<TreeNode> children; // sorted by name
    std::function<Result<std::unique_ptr<File>>()> open;

    // The path is absolute, and no link is followed. Missing parents become folders.
    TreeNode& make(std::string_view path);
};

SourcePtr sourceOf(TreeNode root);

} // namespace ldscope
