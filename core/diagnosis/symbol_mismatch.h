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
// The group's missing symbols, each with the export that it meant. Those that have one come first.
std::vector<FindingSymbol> symbolsWithNearest(RuleContext& context, const FailureGroup& group);
// Has those symbols, and names both the file and `provider`, which may be None.
Diagnosis symbolDiagnosis(Cause cause, RuleContext& context, const FailureGroup& group, BinaryId provider);

} // namespace ldscope
