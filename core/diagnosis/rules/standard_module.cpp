#include "core/diagnosis/rule.h"
#include "core/facts/table.h"
#include "core/simulation/python_abi.h"

// Python's build leaves a standard module out, with no error, when the headers of its library are absent.
namespace ldscope {
namespace {

// An absent standard module may be built into the interpreter. Only a Python that exports the init functions of its
// built-in modules, and has others as files, shows that it is not.
bool isLeftOutOfPython(RuleContext& context, const std::string& module)
{
    if (context.platform().os != Os::Linux || context.simulation().interpreter() == BinaryId::None)
        return false;
    const auto isBuiltIn = [&](std::string_view name) {
        return std::ranges::any_of(context.simulation().interpreterLoad()->group, [&](const ObjectPtr& object) {
            return hasInitFunction(context.facts(object->binary), name);
        });
    };
    return !isBuiltIn(module) && isBuiltIn("_io") && context.modules().at(context.modules().find("_json")).native;
}

// Packages without binaries were only skimmed, which does not follow `import sqlite3` down to _sqlite3.
void addImporters(Diagnoses& all, RuleContext& context)
{
    auto& modules = context.modules();
    const auto packages = modules.topLevel();
    modules.prefetch(packages, Reach::Everything, context.simulation().job());
    for (const auto package : packages) {
        PythonProcess process(context.simulation());
        process.import(package);
        const auto certain = process.certainModules();
        for (const auto& absence : process.absences()) {
            const auto found = std::ranges::find(all, modules.at(absence.module).name, &Diagnosis::key);
            if (found == all.end() || !isCertain(absence.origin, certain))
                continue;
            found->severity = Severity::Error;
            found->facts.add("importers", modules.at(package).name);
            found->packages.push_back(packageOfModule(context, package));
        }
    }
}

} // namespace

Diagnoses standardModule(RuleContext& context)
{
    Diagnoses all;
    if (!context.environment().focus.empty())
        return all;
    for (const auto& row : factTable("optional_python_modules")) {
        const std::string name(row.front());
        const auto part = optionalStandardModule(name);
        if (part && part->expected && context.modules().at(context.modules().find(name)).file.empty()
            && isLeftOutOfPython(context, name))
            all.push_back({.cause = Cause::StandardModuleNotBuilt,
                           .key = name,
                           .facts = {{"module", name}, {"needs", part->library}},
                           .severity = Severity::Warning});
    }
    if (!all.empty())
        addImporters(all, context);
    return all;
}

} // namespace ldscope
