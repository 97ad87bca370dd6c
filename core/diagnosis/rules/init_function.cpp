#include "core/diagnosis/rule.h"
#include "core/simulation/python_abi.h"

// The file loads, and lacks the PyInit_ function that Python then calls. What it exports in its place tells why.
namespace ldscope {

Found initFunction(RuleContext& context, const FailureGroup& group)
{
    const auto& module = group.failures.front().name;
    const auto& binary = context.facts(group.file);
    const auto wanted = "PyInit_" + module;
    Diagnosis found{.cause = Cause::NoInitFunction, .key = context.path(group.file), .facts = {{"wanted", wanted}}};
    FindingSymbol symbol{.name = initFunctionOf(module, binary.format), .neededBy = context.path(group.file)};
    for (const auto& exported : binary.exports) {
        const auto name = context.platform().traits().withoutPrefix(exported.name);
        if (name.starts_with("PyInit_"))
            found.facts.add("otherName", name);
        else if (name.contains(wanted))
            found.facts.add("cxxName", name);
        else if (name == "init" + module)
            found.facts.add("python2Name", name);
        else
            continue;
        symbol.nearest = exported.name;
        symbol.nearestIn = symbol.neededBy;
        break;
    }
    if (!symbol.name.empty())
        found.symbols = {symbol};
    return found;
}

} // namespace ldscope
