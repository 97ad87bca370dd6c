#include "core/diagnosis/rule.h"

// A library with initial-exec TLS needs room that the loader set aside when the process started.
namespace ldscope {

Found staticTls(RuleContext& context, const FailureGroup& group)
{
    const auto file = group.failures.front().file;
    Facts facts{{"size", context.facts(file).elf.tlsSize}, {"onMusl", context.platform().libc == Libc::Musl}};
    facts.add("hasTunable", compareVersions(context.platform().version, "2.32") >= 0);
    for (const auto& object : group.attempt.load->before)
        if (const auto& elf = context.facts(object->binary).elf;
            elf.ownStaticTls && object->binary != file && !context.simulation().interpreterLoad()->find(object->binary))
            facts.add("earlierUsers", Facts{{"file", object->binary}, {"size", elf.tlsSize}});
    return faultOfFile(Cause::StaticTlsExhausted, context, file, "", facts);
}

} // namespace ldscope
