#include "core/diagnosis/rule.h"

// A package's metadata asks for other versions than are installed, and no load fails because of it.
namespace ldscope {
namespace {

bool isBlamedForAnError(const RuleContext& context, const Package& package)
{
    return std::ranges::any_of(context.earlier(), [&](const Diagnosis& diagnosis) {
        const auto first = std::ranges::find_if(diagnosis.packages, [](PackageId id) { return id != PackageId::None; });
        return diagnosis.severity == Severity::Error && first != diagnosis.packages.end()
            && context.environment().package(*first).name == package.name;
    });
}

} // namespace

Diagnoses requirement(RuleContext& context)
{
    const auto& environment = context.environment();
    Diagnoses all;
    for (std::size_t i = 0; i < environment.packages.size() && environment.focus.empty(); ++i) {
        const auto id = static_cast<PackageId>(i);
        Diagnosis found{.cause = Cause::RequirementViolated,
                        .key = normalPackageName(environment.package(id).name),
                        .facts = {{"requirer", id}},
                        .severity = Severity::Note,
                        .packages = {id}};
        for (const auto& one : requirementsOf(environment, environment.package(id))) {
            if (one.violated && one.kind != Requirement::Kind::Optional) {
                found.facts.add({{"violations", factsOfViolation(id, one)}, {"ranges", one.specification()}});
                found.packages.push_back(one.installed);
            }
        }
        // Of two copies on sys.path, only the first is ever imported.
        if (found.facts.has("violations") && environment.findPackage(environment.package(id).name) == id
            && !isBlamedForAnError(context, environment.package(id)))
            all.push_back(std::move(found));
    }
    return all;
}

} // namespace ldscope
