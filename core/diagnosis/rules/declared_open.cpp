#include "core/diagnosis/rule.h"

// A file's .note.dlopen says that it cannot work without a library that it does not link to.
namespace ldscope {
namespace {

// The file's code may compute a path, so a copy anywhere in the target counts.
bool canBeOpened(RuleContext& context, BinaryId caller, const std::string& soname)
{
    const auto& environment = context.environment();
    const auto& facts = context.facts(caller);
    const auto isIn = [&](const std::string& folder) {
        const auto origin = parentPath(context.realPath(caller));
        return environment.source->isFile(
            joinPath(replaceAll(replaceAll(folder, "${ORIGIN}", origin), "$ORIGIN", origin), soname));
    };
    return std::ranges::contains(environment.files, soname, fileName)
        || std::ranges::any_of(facts.runpath.value_or(facts.rpath), isIn)
        || context.simulation().startedInterpreter().clone()->open({.name = soname}).request.state
        != Edge::State::Missing;
}

} // namespace

Diagnoses declaredOpen(RuleContext& context)
{
    Diagnoses all;
    if (!context.platform().hasLinuxSystem())
        return all;
    for (const auto& [id, binary] : context.files()) {
        for (const auto& library : binary.facts->elf.opens) {
            const auto isThere = [&](const std::string& soname) { return canBeOpened(context, id, soname); };
            if (library.required && binary.need != Need::Unused && !library.sonames.empty()
                && std::ranges::none_of(library.sonames, isThere))
                all.push_back({.cause = Cause::DeclaredLibraryMissing,
                               .key = library.sonames.front(),
                               .facts = {{"file", id}, {"missing", library.sonames}, {"feature", library.feature}},
                               .severity = Severity::Warning,
                               .binaries = {id},
                               .packages = {binary.package}});
        }
    }
    return all;
}

} // namespace ldscope
