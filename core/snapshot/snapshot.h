#pragma once

#include "core/environment/open_snapshot.h"

// A snapshot is a Source in one file: the tree of a target, with facts in place of code. It holds no
// conclusions, so it gets the same analysis as a live target. See docs/snapshot-format.md.
namespace ldscope {

// The bytes of a .ldscope file, for writeFileAtomically. For an Analysis, pass its `target` and `request`.
Result<std::string> makeSnapshot(const Target& target, const Request& request = {}, const Job& job = {});

} // namespace ldscope
