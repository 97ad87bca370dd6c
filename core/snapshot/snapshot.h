#pragma once

#include "core/environment/stored/stored.h"

// A snapshot is a Source in one file: the tree of a target, with facts in place of code. It holds no
// conclusions, so it gets the same analysis as a live target. See docs/snapshot-format.md.
//
// No list says which files a snapshot needs. The target is analysed through a Recorder, which notes every path that is
// looked at, so a new rule's files are included with no change here. To those come the libraries that a search could
// find under other options (spare_facts.cpp). Each file is then cut down: a binary or a Python file to its facts, and
// metadata to the fields that bear on loading (reduce.cpp). Last, the home folder is masked (mask.cpp).
namespace ldscope {

// The bytes of a .ldscope file, for writeFileAtomically. For an Analysis, pass its `target` and `request`.
Result<std::string> makeSnapshot(const Target& target, const Request& request = {}, const Job& job = {});

} // namespace ldscope
