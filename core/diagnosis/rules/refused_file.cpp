#include "core/diagnosis/rule.h"

// The loader refuses a file that is whole and is built for this platform.
namespace ldscope {

Found executableStack(RuleContext& context, const FailureGroup& group)
{
    return faultOfFile(Cause::ExecutableStack, context, group.failures.front().file, "executable stack of ",
                       {{"glibc", context.platform().version}});
}

// For a reason that no other rule knows: a folder in a library's place, a flag in the header.
Found refusedFile(RuleContext& context, const FailureGroup& group)
{
    const auto& failure = group.failures.front();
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
