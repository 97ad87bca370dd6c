#pragma once

#include "core/explain/explain.h"
#include "core/explain/message.h"

namespace ldscope {

// The target's own finding for the failure that `message` tells of, or null. `kind` is what the text alone suggests.
const Finding* findingBehind(const LogMessage& message, std::optional<FindingKind> kind, const Analysis& target);

// For a guess that no finding confirms: sets Guess::inTarget, and corrects the guess where the files allow.
void weighAgainst(Guess& guess, const LogMessage& message, const Analysis& target);

} // namespace ldscope
