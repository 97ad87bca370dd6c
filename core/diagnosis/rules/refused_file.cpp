#include "core/diagnosis/rule.h"

// The loader refuses something for a reason that no other rule knows: a folder in a library's place, a flag in the
// header.
namespace ldscope {

Found refusedFile(RuleContext& context, const FailureGroup& group)
{
    const auto& failure = group.failures.front();
    if (failure.kind != Failure::Kind::FileRejected)
        return std::nullopt;
    const auto& tried = failure.edge.candidates;
    const bool isFile = failure.file != BinaryId::None;
    const auto& path = isFile ? context.realPath(failure.file) : (tried.empty() ? failure.name : tried.back().path);
    return Diagnosis{.cause = isFile ? Cause::FileRefused : Cause::NoFileInItsPlace,
                     .key = context.display(path),
                     .facts = {{"file", failure.file},
                               {"place", context.display(path)},
                               {"loaderSays", tried.empty() ? failure.message : tried.back().reason}},
                     .related = {failure.file},
                     .relatedPaths = {path},
                     .packages = {context.owner(failure.file)}};
}

} // namespace ldscope
