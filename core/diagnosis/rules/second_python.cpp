#include "core/diagnosis/rule.h"
#include "core/simulation/python_abi.h"

// On Linux the program's own copy of Python wins every lookup. On macOS a two-level import goes to the library that it
// names, even when that is a second copy which nobody has started.
namespace ldscope {

Diagnoses secondPython(RuleContext& context)
{
    const auto holdsPython = [&](BinaryId id) { return context.facts(id).findExport("_Py_Initialize") != nullptr; };
    const auto& running = context.simulation().interpreterLoad()->group;
    Diagnoses found;
    if (context.platform().os != Os::MacOs || std::ranges::none_of(running, holdsPython, &LoadedObject::binary))
        return found;
    for (const auto& [id, binary] : context.files()) {
        if (binary.role != Role::Extension || binary.verdict != Verdict::Loads || !binary.object)
            continue;
        const auto& bindings = binary.object->bindings;
        const auto stray = std::ranges::find_if(bindings, [&](const Binding& binding) {
            return binding.state == Binding::State::Bound
                && isPythonApi(context.facts(binding.provider).exports[binding.exportIndex].name)
                && !std::ranges::contains(running, binding.provider, &LoadedObject::binary)
                && holdsPython(binding.provider);
        });
        if (stray == bindings.end())
            continue;
        found.push_back(faultOfFile(Cause::SecondPython, context, id, "second Python in ", {{"copy", stray->provider}},
                                    Severity::Warning));
        found.back().related = {stray->provider};
    }
    return found;
}

} // namespace ldscope
