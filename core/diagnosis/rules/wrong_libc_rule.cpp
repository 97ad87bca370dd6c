#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/platform_detection.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto& platform = context.environment().platform;
    if (platform.os != Os::Linux || group.file == BinaryId::None)
        return std::nullopt;
    const auto& facts = context.facts(group.file);
    const bool onMusl = platform.libc == Libc::Musl;
    if (facts.machine != platform.machine || !(onMusl ? needsGlibc(facts) : needsMusl(facts)))
        return std::nullopt;
    Finding finding{.kind = FindingKind::WrongLibc,
                    .summary = fmt::format("{} is built for {}, but this system's C library is {}.",
                                           context.describeFile(group.file), onMusl ? "glibc" : "musl",
                                           onMusl ? "musl" : "glibc"),
                    .evidence = {describeWheelTags(context, group.file),
                                 "This happens when packages are copied between Alpine and another distribution, as "
                                 "from one stage of a container build to the next."},
                    .cause = context.ownerKey(group.file)};
    proposeNativeBuild(context, finding, group, group.file);
    return finding;
}

} // namespace

Rule wrongLibcRule()
{
    return {Precedence::WrongLibc, explain};
}

} // namespace ldscope
