#include "core/diagnosis/rule.h"
#include "core/loader/process_base.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

bool holdsPython(const RuleContext& context, BinaryId id)
{
    return context.facts(id).findExport("_Py_Initialize") != nullptr;
}

// On Linux the program's own copy of Python wins every lookup. A two-level import goes to the library that it
// names, even when that is a second copy which nobody has started.
void survey(RuleContext& context)
{
    const auto& running = context.simulation().interpreterLoad()->group;
    if (context.environment().platform.os != Os::MacOs
        || std::ranges::none_of(running, [&](const ObjectPtr& image) { return holdsPython(context, image->binary); }))
        return;
    for (const auto id : context.analysis().ids()) {
        const auto& binary = context.analysis().binary(id);
        if (binary.role != Role::Extension || binary.verdict != Verdict::Loads || !binary.object)
            continue;
        const auto& bindings = binary.object->bindings;
        const auto stray = std::ranges::find_if(bindings, [&](const Binding& binding) {
            return binding.state == Binding::State::Bound
                && isPythonApi(context.facts(binding.provider).exports[binding.exportIndex].name)
                && !std::ranges::contains(running, binding.provider, &LoadedObject::binary)
                && holdsPython(context, binding.provider);
        });
        if (stray == bindings.end())
            continue;
        Finding finding{
            .kind = FindingKind::DuplicateRuntime,
            .severity = Severity::Warning,
            .summary = fmt::format("{} is linked to {}, a second copy of Python, and is likely to crash on import.",
                                   context.describeFile(id), context.name(stray->provider)),
            .fix = "Rebuild it without the Python library on its link line, and with -undefined dynamic_lookup. In "
                   "CMake, link Python::Module in place of Python::Python.",
            .evidence = {"The running interpreter does not use that library, so the module's calls reach an "
                         "interpreter that was never started."},
            .binaries = {context.path(id)},
            .related = {context.path(stray->provider)},
            .cause = "second Python in " + context.ownerKey(id)};
        context.addPackage(finding, id);
        context.add(std::move(finding));
    }
}

} // namespace

Rule secondPythonRule()
{
    return {.survey = survey};
}

} // namespace ldscope
