#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (group.kind() != Failure::Kind::InitMissing)
        return std::nullopt;
    const auto& module = group.failures.front().name;
    const auto& facts = context.facts(group.file);
    const auto wanted = "PyInit_" + module;
    FindingSymbol symbol{.name = initFunctionOf(module, facts.format), .neededBy = context.path(group.file)};
    Finding finding{
        .kind = FindingKind::InitFunctionMissing,
        .summary =
            fmt::format("{} has no {}, which Python calls to import it.", context.describeFile(group.file), wanted),
        .fix = "If it is a library of operators or meant for ctypes, load it by its path and do not import it. "
               "Otherwise rebuild it with that function exported.",
        .cause = context.path(group.file)};
    for (const auto& exported : facts.exports) {
        const auto name = exported.name.substr(facts.format == Format::MachO && exported.name.starts_with('_') ? 1 : 0);
        if (name.starts_with("PyInit_")) {
            finding.evidence = {fmt::format(
                "It has {}: the file was renamed, or its build and its source disagree on the module's name.", name)};
            finding.fix = "Give the file, the build's extension name and the name in the source one and the same name, "
                          "and rebuild.";
        } else if (name.contains(wanted)) {
            finding.evidence = {"The function is there under a C++ name."};
            finding.fix = "Declare the function with PyMODINIT_FUNC, which makes it extern \"C\", and rebuild.";
        } else if (name == "init" + module) {
            finding.evidence = {fmt::format("It has {}, so it is built for Python 2.", name)};
            finding.fix = "Install a release for Python 3.";
        } else {
            continue;
        }
        symbol.nearest = exported.name;
        symbol.nearestIn = symbol.neededBy;
        break;
    }
    if (!symbol.name.empty())
        finding.symbols = {std::move(symbol)};
    addCommand(finding, rebuildCommand(context.environment(), context.owner(group.file)));
    return finding;
}

} // namespace

Rule initFunctionRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
