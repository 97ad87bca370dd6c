#include "core/base/paths.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/file_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// The target's libraries, then those that a build most often forgets.
std::vector<BinaryId> possibleProviders(const RuleContext& context)
{
    std::vector<BinaryId> providers;
    for (const auto id : context.analysis().ids())
        if (const auto role = context.analysis().binary(id).role; role == Role::Library || role == Role::Plugin)
            providers.push_back(id);
    const auto process = context.simulation().startedInterpreter().clone();
    if (context.environment().platform.os == Os::Linux)
        for (const auto* name : {"libstdc++.so.6", "libgomp.so.1", "libatomic.so.1", "libz.so.1", "libcrypt.so.1",
                                 "librt.so.1", "libgfortran.so.5"})
            if (const auto found = process->open({name}).request.target; found != BinaryId::None)
                providers.push_back(found);
    return providers;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::SymbolMissing || group.need == Need::Unused)
        return std::nullopt;
    const auto& loaded = group.attempt.load->group;
    // Another version of a library that the file does link to is not one that it forgot.
    const auto isLinked = [&](BinaryId library) {
        return std::ranges::any_of(loaded, [&](const ObjectPtr& object) {
            return stemOf(context.name(object->binary)) == stemOf(context.name(library));
        });
    };
    // Any library may hold a weak copy of a template.
    const auto provides = [&](BinaryId library, const Failure& failure) {
        const auto* found = context.facts(library).findExport(failure.name);
        return failure.file == BinaryId::None && found != nullptr
            && (!found->weak || context.name(library).contains("c++"));
    };
    auto best = BinaryId::None;
    std::ptrdiff_t most = 0;
    for (const auto library : possibleProviders(context)) {
        const auto count =
            std::ranges::count_if(group.failures, [&](const Failure& failure) { return provides(library, failure); });
        if (count > most && context.facts(library).format == context.facts(group.file).format && !isLinked(library)) {
            best = library;
            most = count;
        }
    }
    if (best == BinaryId::None)
        return std::nullopt;

    const std::string name(context.facts(best).soname.empty() ? context.name(best)
                                                              : fileName(context.facts(best).soname));
    Finding finding{
        .kind = FindingKind::Underlinked,
        .summary = fmt::format("{} uses {}, but was never linked to it.", context.describeFile(group.file), name),
        .fix = fmt::format("Rebuild {} with {} on its link line{}. Until then, load that library first, with "
                           "ctypes.CDLL and mode=ctypes.RTLD_GLOBAL.",
                           context.label(group.file), name,
                           name.contains("c++") ? ", by linking with the C++ compiler" : ""),
        .related = {context.path(best)},
        .cause = context.ownerKey(group.file) + " without " + name};
    if (group.attempt.load->find(best))
        finding.evidence = {
            "That library is in the process, but it was loaded locally, which hides its symbols from others."};
    for (const auto& failure : take(group, [&](const Failure& one) { return provides(best, one); }))
        finding.symbols.push_back({failure.name, failure.name, context.path(group.file), context.path(best)});
    context.addPackage(finding, group.file);
    addCommand(finding, rebuildCommand(context.environment(), context.owner(group.file)));
    return finding;
}

} // namespace

Rule underlinkedRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
