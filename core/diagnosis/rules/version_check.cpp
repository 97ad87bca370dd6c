#include "core/diagnosis/rule.h"

// A package reads the version of another while it is imported, and raises because of it.
namespace ldscope {

Diagnoses versionCheck(RuleContext& context)
{
    const auto& environment = context.environment();
    Diagnoses all;
    for (const auto& [raised, always] : context.simulated().raised) {
        const auto checker = packageOfModule(context, raised->origin.module);
        const auto& clue = raised->clues.back();
        if (!always || clue.kind != python::Clue::Kind::Version || checker == PackageId::None)
            continue;
        auto other = environment.findPackage(clue.name);
        if (other == PackageId::None)
            other = packageOfModule(context, context.modules().find(clue.name));
        const auto requirements = requirementsOf(environment, environment.package(checker));
        const auto violated = std::ranges::find_if(
            requirements, [&](const Requirement& one) { return one.installed == other && one.violated; });
        // A version that was only taken from metadata needs a second witness.
        if (other == PackageId::None || other == checker || (clue.isGuess && violated == requirements.end()))
            continue;
        auto& found = all.emplace_back(Diagnosis{.cause = Cause::VersionCheckFailed,
                                                 .key = normalPackageName(environment.package(checker).name),
                                                 .facts = factsOfRaise(context, *raised),
                                                 .packages = {checker, other}});
        found.facts.add({{"checker", checker}, {"checked", other}});
        if (violated != requirements.end())
            found.facts.add(
                {{"violations", factsOfViolation(checker, *violated)}, {"ranges", violated->specification()}});
    }
    return all;
}

} // namespace ldscope
