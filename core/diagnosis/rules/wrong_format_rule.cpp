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

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto file = refusedFile(incident);
    const auto& platform = inquiry.environment().platform;
    const auto builtFor = file == BinaryId::None ? std::nullopt : systemOf(inquiry.facts(file).format);
    if (!builtFor || *builtFor == platform.os)
        return std::nullopt;
    Finding finding{.kind = FindingKind::WrongFormat,
                    .summary = fmt::format("{} is a {} binary ({}), which {} cannot load.", inquiry.within(file),
                                           nameOf(*builtFor), nameOf(inquiry.facts(file).format), nameOf(platform.os)),
                    .evidence = {describeWheelTags(inquiry, file)},
                    .binaries = {inquiry.path(file)},
                    .cause = inquiry.party(file)};
    proposeNativeBuild(inquiry, finding, incident, file);
    return finding;
}

} // namespace

Rule wrongFormatRule()
{
    return {Precedence::UnusableFile, explain};
}

} // namespace ldscope
