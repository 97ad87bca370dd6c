#include "core/diagnosis/rule.h"

namespace ldscope {
namespace {

std::optional<Finding> explain(Inquiry&, Incident& incident)
{
    return Finding{.kind = incident.kind() == Failure::Kind::LibraryMissing ? FindingKind::LibraryMissing
                                                                            : FindingKind::SymbolMissing,
                   .summary = incident.failures.front().message,
                   .cause = incident.failures.front().name};
}

} // namespace

Rule unexplainedRule()
{
    return {Precedence::Fallback, explain};
}

} // namespace ldscope
