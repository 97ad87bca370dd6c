#include "core/base/paths.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/file_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// The target's libraries, then those that a build most often forgets.
std::vector<BinaryId> possibleProviders(const Inquiry& inquiry)
{
    std::vector<BinaryId> providers;
    for (const auto id : inquiry.analysis().ids())
        if (const auto role = inquiry.analysis().binary(id).role; role == Role::Library || role == Role::Plugin)
            providers.push_back(id);
    const auto process = inquiry.simulation().startedInterpreter().clone();
    if (inquiry.environment().platform.os == Os::Linux)
        for (const auto* name : {"libstdc++.so.6", "libgomp.so.1", "libatomic.so.1", "libz.so.1", "libcrypt.so.1",
                                 "librt.so.1", "libgfortran.so.5"})
            if (const auto found = process->open({name}).request.target; found != BinaryId::None)
                providers.push_back(found);
    return providers;
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    if (incident.kind() != Failure::Kind::SymbolMissing || incident.need == Need::Unused)
        return std::nullopt;
    const auto& group = incident.attempt.load->group;
    // Another version of a library that the file does link to is not one that it forgot.
    const auto isLinked = [&](BinaryId library) {
        return std::ranges::any_of(group, [&](const ObjectPtr& object) {
            return stemOf(inquiry.name(object->binary)) == stemOf(inquiry.name(library));
        });
    };
    // Any library may hold a weak copy of a template.
    const auto provides = [&](BinaryId library, const Failure& failure) {
        const auto* found = inquiry.facts(library).findExport(failure.name);
        return failure.file == BinaryId::None && found != nullptr
            && (!found->weak || inquiry.name(library).contains("c++"));
    };
    auto best = BinaryId::None;
    std::ptrdiff_t most = 0;
    for (const auto library : possibleProviders(inquiry)) {
        const auto count = std::ranges::count_if(incident.failures,
                                                 [&](const Failure& failure) { return provides(library, failure); });
        if (count > most && inquiry.facts(library).format == inquiry.facts(incident.file).format
            && !isLinked(library)) {
            best = library;
            most = count;
        }
    }
    if (best == BinaryId::None)
        return std::nullopt;

    const std::string name(inquiry.facts(best).soname.empty() ? inquiry.name(best)
                                                              : fileName(inquiry.facts(best).soname));
    Finding finding{
        .kind = FindingKind::Underlinked,
        .summary = fmt::format("{} uses {}, but was never linked to it.", inquiry.within(incident.file), name),
        .fix = fmt::format("Rebuild {} with {} on its link line{}. Until then, load that library first, with "
                           "ctypes.CDLL and mode=ctypes.RTLD_GLOBAL.",
                           inquiry.label(incident.file), name,
                           name.contains("c++") ? ", by linking with the C++ compiler" : ""),
        .related = {inquiry.path(best)},
        .cause = inquiry.party(incident.file) + " without " + name};
    if (incident.attempt.load->find(best))
        finding.evidence = {
            "That library is in the process, but it was loaded locally, which hides its symbols from others."};
    for (const auto& failure : take(incident, [&](const Failure& one) { return provides(best, one); }))
        finding.symbols.push_back({failure.name, failure.name, inquiry.path(incident.file), inquiry.path(best)});
    inquiry.involve(finding, incident.file);
    addCommand(finding, rebuildCommand(inquiry.environment(), inquiry.owner(incident.file)));
    return finding;
}

} // namespace

Rule underlinkedRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
