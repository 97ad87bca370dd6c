#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::string cpusOf(const Binary& file, const Platform& platform)
{
    Strings cpus;
    for (const auto slice : file.machO.slices)
        cpus.emplace_back(nameOf(slice));
    if (!cpus.empty())
        return listInWords(cpus);
    if (file.machine != platform.machine)
        return file.machine == Machine::Unknown ? "another CPU" : std::string(nameOf(file.machine));
    return fmt::format("{}-bit {}-endian {}", file.is64Bit ? 64 : 32, file.bigEndian ? "big" : "little",
                       nameOf(file.machine));
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto file = refusedFile(group);
    if (file == BinaryId::None)
        return std::nullopt;
    const auto& platform = context.environment().platform;
    const auto& facts = context.facts(file);
    if (facts.format != platform.format() || facts.defect != Defect::None
        || (facts.machine == platform.machine && facts.is64Bit == platform.is64Bit
            && facts.bigEndian == platform.bigEndian))
        return std::nullopt;
    Finding finding{.kind = FindingKind::WrongArchitecture,
                    .summary = fmt::format("{} is built for {}, but the process is {}.", context.describeFile(file),
                                           cpusOf(facts, platform), nameOf(platform.machine)),
                    .evidence = {describeWheelTags(context, file)},
                    .binaries = {context.path(file)},
                    .cause = context.ownerKey(file)};
    if (platform.os == Os::Linux && group.failures.front().message.ends_with("No such file or directory"))
        finding.evidence.emplace_back("glibc passes over a file for another CPU, and so says that there is none.");
    if (platform.os == Os::MacOs)
        finding.evidence.emplace_back("What counts is the architecture that Python runs as, not the machine's.");
    proposeNativeBuild(context, finding, group, file);
    return finding;
}

} // namespace

Rule wrongArchitectureRule()
{
    return {Precedence::UnusableFile, explain};
}

} // namespace ldscope
