#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.kind() != Failure::Kind::StaticTls)
        return std::nullopt;
    const auto file = incident.failures.front().file;
    const bool onMusl = inquiry.environment().platform.libc == Libc::Musl;
    Finding finding{
        .kind = FindingKind::StaticTlsExhausted,
        .summary =
            fmt::format("{} needs {} of static thread-local storage, {}.", inquiry.within(file),
                        counted(inquiry.facts(file).elf.tlsSize, "byte"),
                        onMusl ? "which musl gives only to what a program starts with" : "and not that much is left"),
        .fix = "Have the library loaded when Python starts, or rebuild it without -ftls-model=initial-exec.",
        .commands = {"export LD_PRELOAD=" + shellWord(inquiry.realPath(file))},
        .binaries = {inquiry.path(file)},
        .cause = inquiry.party(file)};
    Strings others;
    for (const auto& object : incident.attempt.load->before)
        if (const auto& elf = inquiry.facts(object->binary).elf;
            elf.ownStaticTls && object->binary != file && !inquiry.simulation().interpreterLoad()->find(object->binary))
            others.push_back(fmt::format("{} ({})", inquiry.name(object->binary), counted(elf.tlsSize, "byte")));
    if (!onMusl)
        finding.evidence = {"glibc sets about 1,700 bytes aside for all libraries that are opened after the start. The "
                            "tunable glibc.rtld.optional_static_tls adds to that.",
                            others.empty() ? "" : fmt::format("Earlier users: {}.", listInWords(others))};
    inquiry.involve(finding, file);
    return finding;
}

} // namespace

Rule staticTlsRule()
{
    return {Precedence::Runtime, explain};
}

} // namespace ldscope
