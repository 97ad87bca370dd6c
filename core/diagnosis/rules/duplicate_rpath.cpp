#include "core/diagnosis/rule.h"
#include "core/loader/dyld/messages.h"

// Newer releases of dyld refuse a file that has the same LC_RPATH twice.
namespace ldscope {
namespace {

Diagnosis repeatedRpath(const RuleContext& context, BinaryId file, Severity severity)
{
    return faultOfFile(Cause::DuplicateRpath, context, file, "duplicate LC_RPATH in ",
                       {{"rpath", dyld::duplicateRpath(context.facts(file))}}, severity);
}

} // namespace

Found duplicateRpath(RuleContext& context, const FailureGroup& group)
{
    const auto& failure = group.failures.front();
    if (failure.refusal != Refusal::DuplicateRpath)
        return std::nullopt;
    return repeatedRpath(context, failure.file, Severity::Error);
}

// The real Mac may be newer than the target shows: a wheel's tag names only the oldest macOS that it is for, and a
// copied environment names none.
Diagnoses duplicateRpath(RuleContext& context)
{
    Diagnoses found;
    if (context.platform().os != Os::MacOs || compareVersions(context.platform().version, "15.4") >= 0)
        return found;
    for (const auto& [id, binary] : context.files())
        if (binary.need != Need::Unused && binary.object && !dyld::duplicateRpath(*binary.facts).empty())
            found.push_back(repeatedRpath(context, id, Severity::Warning));
    return found;
}

} // namespace ldscope
