#include "core/diagnosis/rule.h"
#include "core/loader/process_base.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

bool holdsPython(const Inquiry& inquiry, BinaryId id)
{
    return inquiry.facts(id).findExport("_Py_Initialize") != nullptr;
}

// On Linux the program's own copy of Python wins every lookup. A two-level import goes to the library that it
// names, even when that is a second copy which nobody has started.
void survey(Inquiry& inquiry)
{
    const auto& running = inquiry.simulation().interpreterLoad()->group;
    if (inquiry.environment().platform.os != Os::MacOs
        || std::ranges::none_of(running, [&](const ObjectPtr& image) { return holdsPython(inquiry, image->binary); }))
        return;
    for (const auto id : inquiry.analysis().ids()) {
        const auto& binary = inquiry.analysis().binary(id);
        if (binary.role != Role::Extension || binary.verdict != Verdict::Loads || !binary.object)
            continue;
        const auto& bindings = binary.object->bindings;
        const auto stray = std::ranges::find_if(bindings, [&](const Binding& binding) {
            return binding.state == Binding::State::Bound
                && isPythonApi(inquiry.facts(binding.provider).exports[binding.exportIndex].name)
                && !std::ranges::contains(running, binding.provider, &LoadedObject::binary)
                && holdsPython(inquiry, binding.provider);
        });
        if (stray == bindings.end())
            continue;
        Finding finding{
            .kind = FindingKind::DuplicateRuntime,
            .severity = Severity::Warning,
            .summary = fmt::format("{} is linked to {}, a second copy of Python, and is likely to crash on import.",
                                   inquiry.within(id), inquiry.name(stray->provider)),
            .fix = "Rebuild it without the Python library on its link line, and with -undefined dynamic_lookup. In "
                   "CMake, link Python::Module in place of Python::Python.",
            .evidence = {"The running interpreter does not use that library, so the module's calls reach an "
                         "interpreter that was never started."},
            .binaries = {inquiry.path(id)},
            .related = {inquiry.path(stray->provider)},
            .cause = "second Python in " + inquiry.party(id)};
        inquiry.involve(finding, id);
        inquiry.add(std::move(finding));
    }
}

} // namespace

Rule secondPythonRule()
{
    return {.survey = survey};
}

} // namespace ldscope
