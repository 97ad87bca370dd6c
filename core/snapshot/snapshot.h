#pragma once

#include "core/environment/target.h"

// A snapshot is a Source in one file: the tree of a target, with facts in place of code. It holds no
// conclusions, so it gets the same analysis as a live target. See docs/snapshot-format.md.
namespace ldscope {

// By its first bytes, so also true of a damaged or a newer one.
bool isSnapshot(const File& file);
// `label` names the file in titles and errors. Target::variables are the recorded ones: apply --env on top,
// but not the caller's own.
Result<Target> openSnapshot(const File& file, std::string label);

// The bytes of a .ldscope file, for writeFileAtomically. For an Analysis, pass its `target` and `request`.
Result<std::string> makeSnapshot(const Target& target, const Request& request = {}, const Job& job = {});

} // namespace ldscope
