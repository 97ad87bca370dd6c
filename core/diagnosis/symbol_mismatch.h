#pragma once

#include "core/diagnosis/rule_context.h"

namespace ldscope {

// How a package's references differ from the exports that they meant. One build mismatch leaves some symbols
// changed and others gone, in several files, so all of the package's missing symbols have a vote.
struct Mismatch {
    FindingKind kind = FindingKind::SignatureDrift; // or an ABI mismatch; SymbolMissing for extern "C"
    BinaryId provider = BinaryId::None;
    FindingSymbol example; // the pair that shows the difference best
};

std::optional<Mismatch> findMismatch(RuleContext& context, const FailureGroup& group);
// A finding with the group's symbols, their nearest exports and both parties, for a rule to put into words.
Finding startSymbolFinding(RuleContext& context, const FailureGroup& group, FindingKind kind, BinaryId provider);

} // namespace ldscope
