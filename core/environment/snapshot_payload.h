#pragma once

#include "core/environment/target.h"
#include "core/source/snapshot/tree.h"

// What a snapshot holds once it is unpacked: the target's own fields, then its tree.
namespace ldscope::snapshot {

std::string encodePayload(const Target& target, const Node& root);
// Takes bytes from strangers. Nothing if they are no well-formed payload.
std::optional<Target> decodePayload(std::string_view bytes);

} // namespace ldscope::snapshot
