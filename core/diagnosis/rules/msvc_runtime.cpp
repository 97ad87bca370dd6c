#include "core/diagnosis/rule.h"
#include "core/loader/assumptions.h"
#include "core/loader/windows/system_dlls.h"

// Microsoft's C++ runtime is no part of Windows. It must be at least as new as the newest toolset that built anything
// in the process, and the first copy that gets loaded serves everyone.
namespace ldscope {
namespace {

Diagnosis oldMsvcRuntime(Cause cause, const RuleContext& context, BinaryId runtime)
{
    const auto& python = context.environment().interpreter;
    return {.cause = cause,
            .key = lowercase(context.name(runtime)),
            .facts = {{"runtime", runtime},
                      {"runtimeVersion", context.facts(runtime).pe.fileVersion},
                      {"besidePython", python && parentPath(context.realPath(runtime)) == python->basePrefix}},
            .related = {runtime}};
}

Found missingSystemDll(const RuleContext& context, const FailureGroup& group)
{
    const auto& failure = group.failures.front();
    const auto system = findSystemDll(failure.name);
    const Facts facts{
        {"wanted", failure.name}, {"supplier", system.comesWith}, {"project", context.ownerKey(group.file)}};
    if (std::ranges::contains(failure.edge.candidates, Candidate::Outcome::Skipped, &Candidate::outcome))
        return std::nullopt;
    if (system.kind == SystemDll::Kind::Runtime)
        return Diagnosis{.cause = Cause::MsvcRuntimeMissing, .key = "Visual C++ runtime", .facts = facts};
    if (listsFileNamed(context.environment().files, failure.name))
        return std::nullopt;
    if (system.kind == SystemDll::Kind::Developer)
        return Diagnosis{.cause = Cause::DeveloperDllMissing, .key = lowercase(failure.name), .facts = facts};
    if (system.kind == SystemDll::Kind::Outside)
        return Diagnosis{.cause = Cause::OutsideDllMissing,
                         .key = lowercase(failure.name),
                         .facts = facts,
                         .severity = errorIf(group.need == Need::Always)};
    return std::nullopt;
}

} // namespace

Found msvcRuntime(RuleContext& context, const FailureGroup& group)
{
    if (context.platform().os != Os::Windows || group.file == BinaryId::None)
        return std::nullopt;
    if (group.kind() == Failure::Kind::LibraryMissing)
        return missingSystemDll(context, group);
    const auto first = std::ranges::find_if(group.failures, [&](const Failure& failure) {
        return failure.kind == Failure::Kind::SymbolMissing && failure.file != BinaryId::None
            && findSystemDll(context.name(failure.file)).kind == SystemDll::Kind::Runtime;
    });
    if (first == group.failures.end())
        return std::nullopt;
    auto found = oldMsvcRuntime(Cause::MsvcRuntimeTooOld, context, first->file);
    found.failures = failuresWhere(group, [&](const Failure& failure) { return failure.file == first->file; });
    found.symbols = symbolsOf(context, found.failures);
    found.facts.add("count", found.failures.size());
    return found;
}

// From toolset 14.40 on, std::mutex is no longer set up by a call to _Mtx_init_in_situ. An older msvcp140.dll loads,
// and then follows a null pointer in _Mtx_lock. See the changelog of Microsoft's STL, VS 2022 17.10.
Diagnoses msvcRuntime(RuleContext& context)
{
    constexpr std::string_view changedIn = "14.40";
    Diagnoses found;
    for (const auto& [id, binary] : context.files()) {
        const auto& facts = *binary.facts;
        if (!binary.object || binary.verdict != Verdict::Loads || binary.need == Need::Unused
            || !facts.pe.linkerVersion.starts_with("14.") || compareVersions(facts.pe.linkerVersion, changedIn) < 0
            || facts.importsSymbol("_Mtx_init_in_situ"))
            continue;
        const auto lock = std::ranges::find(facts.imports, "_Mtx_lock", &Import::name);
        const auto runtime = lock == facts.imports.end()
            ? BinaryId::None
            : binary.object->bindings.at(static_cast<std::size_t>(lock - facts.imports.begin())).provider;
        if (runtime == BinaryId::None || !context.facts(runtime).pe.fileVersion.starts_with("14.")
            || compareVersions(context.facts(runtime).pe.fileVersion, changedIn) >= 0)
            continue;
        auto& diagnosis = found.emplace_back(oldMsvcRuntime(Cause::MsvcMutexCrash, context, runtime));
        diagnosis.facts.add({{"file", id}, {"toolset", facts.pe.linkerVersion}});
        diagnosis.severity = Severity::Warning;
        diagnosis.binaries = {id};
        diagnosis.packages = {context.owner(id)};
    }
    return found;
}

} // namespace ldscope
