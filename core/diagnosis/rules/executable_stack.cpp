#include "core/diagnosis/rule.h"

namespace ldscope {

Found executableStack(RuleContext& context, const FailureGroup& group)
{
    if (group.kind() != Failure::Kind::ExecutableStack)
        return std::nullopt;
    const auto file = group.failures.front().file;
    return Diagnosis{.cause = Cause::ExecutableStack,
                     .key = "executable stack of " + context.ownerKey(file),
                     .facts = {{"file", file}, {"glibc", context.platform().version}},
                     .binaries = {file},
                     .packages = {context.owner(file)}};
}

} // namespace ldscope
