#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Os> systemOf(Format format)
{
    for (const auto os : {Os::Linux, Os::MacOs, Os::Windows})
        if (Platform{.os = os}.format() == format)
            return os;
    return std::nullopt;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto file = refusedFile(group);
    const auto& platform = context.environment().platform;
    const auto builtFor = file == BinaryId::None ? std::nullopt : systemOf(context.facts(file).format);
    if (!builtFor || *builtFor == platform.os)
        return std::nullopt;
    Finding finding{.kind = FindingKind::WrongFormat,
                    .summary = fmt::format("{} is a {} binary ({}), which {} cannot load.", context.describeFile(file),
                                           nameOf(*builtFor), nameOf(context.facts(file).format), nameOf(platform.os)),
                    .evidence = {describeWheelTags(context, file)},
                    .binaries = {context.path(file)},
                    .cause = context.ownerKey(file)};
    proposeNativeBuild(context, finding, group, file);
    return finding;
}

} // namespace

Rule wrongFormatRule()
{
    return {Precedence::UnusableFile, explain};
}

} // namespace ldscope
