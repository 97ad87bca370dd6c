#include "core/diagnosis/rule.h"

// A library lacks a symbol version that a file requires of it, and is no runtime that an earlier rule knows.
namespace ldscope {

Found versionMissing(RuleContext& context, const FailureGroup& group)
{
    const auto provider = group.failures.front().file;
    const auto& library = context.facts(provider);
    const auto& asker = context.facts(group.file);
    Diagnosis found{.cause = Cause::VersionMissing,
                    .key = context.ownerKey(group.file) + " against " + context.ownerKey(provider),
                    .facts = factsOfChoice(*group.attempt.load, provider),
                    .related = {provider},
                    .packages = context.owners({group.file, provider}),
                    .failures = failuresWhere(group, [&](const Failure& one) { return one.file == provider; })};
    found.facts.add("provider", provider);
    // No requirement promises a library of the system, and the code that tries this load is ready to do without.
    if (group.need != Need::Always && group.attempt.origin.module != ModuleId::None
        && !context.binary(provider).inTarget)
        found.severity = Severity::Warning;
    for (const auto& failure : found.failures) {
        found.facts.add("wanted", failure.version);
        for (const auto& symbol : asker.imports) {
            if (asker.versionName(symbol.version) != failure.version)
                continue;
            auto& entry = found.symbols.emplace_back(std::string(symbol.name), "", context.path(group.file));
            if (library.findExport(symbol.name) != nullptr)
                entry = {entry.name, entry.name, entry.neededBy, context.path(provider)};
        }
    }
    for (auto version = library.versions.rbegin(); version != library.versions.rend(); ++version)
        if (version->file.empty())
            found.facts.add("defined", version->name);
    adviseMatchingBuilds(found, context, context.owner(group.file), context.owner(provider));
    return found;
}

Found versionMissing(const ReportedFailure& failure, const ReportedMachine& /*machine*/)
{
    if (!failure.lacksVersion())
        return std::nullopt;
    const auto name = failure.versionedLibrary();
    return diagnosed(Confidence::Likely, failure.symbol.empty() ? Cause::VersionMissing : Cause::VersionedSymbolMissing,
                     name.empty() ? failure.version : name, {{"versioned", name}});
}

} // namespace ldscope
