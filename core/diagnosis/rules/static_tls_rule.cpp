#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::StaticTls)
        return std::nullopt;
    const auto file = group.failures.front().file;
    const bool onMusl = context.environment().platform.libc == Libc::Musl;
    Finding finding{
        .kind = FindingKind::StaticTlsExhausted,
        .summary =
            fmt::format("{} needs {} of static thread-local storage, {}.", context.describeFile(file),
                        counted(context.facts(file).elf.tlsSize, "byte"),
                        onMusl ? "which musl gives only to what a program starts with" : "and not that much is left"),
        .fix = "Have the library loaded when Python starts, or rebuild it without -ftls-model=initial-exec.",
        .commands = {"export LD_PRELOAD=" + shellWord(context.realPath(file))},
        .binaries = {context.path(file)},
        .cause = context.ownerKey(file)};
    Strings others;
    for (const auto& object : group.attempt.load->before)
        if (const auto& elf = context.facts(object->binary).elf;
            elf.ownStaticTls && object->binary != file && !context.simulation().interpreterLoad()->find(object->binary))
            others.push_back(fmt::format("{} ({})", context.name(object->binary), counted(elf.tlsSize, "byte")));
    if (!onMusl)
        finding.evidence = {"glibc sets about 1,700 bytes aside for all libraries that are opened after the start. The "
                            "tunable glibc.rtld.optional_static_tls adds to that.",
                            others.empty() ? "" : fmt::format("Earlier users: {}.", listInWords(others))};
    context.addPackage(finding, file);
    return finding;
}

} // namespace

Rule staticTlsRule()
{
    return {Precedence::Runtime, explain};
}

} // namespace ldscope
