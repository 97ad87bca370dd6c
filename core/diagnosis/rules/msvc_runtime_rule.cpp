// Microsoft's C++ runtime is no part of Windows. It must be at least as new as the newest toolset that built
// anything in the process, and the first copy that gets loaded serves everyone.
#include "core/base/paths.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/loader/windows/system_dlls.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

using Kind = SystemDll::Kind;

constexpr std::string_view installRedistributable =
    "Install the latest Microsoft Visual C++ Redistributable for this CPU, from Microsoft.";

std::string withVersion(const RuleContext& context, BinaryId runtime)
{
    const auto& version = context.facts(runtime).pe.fileVersion;
    return context.name(runtime) + (version.empty() ? "" : " " + version);
}

void proposeNewerRuntime(const RuleContext& context, Finding& finding, BinaryId runtime)
{
    const auto& environment = context.environment();
    finding.related = {context.path(runtime)};
    finding.evidence.push_back(fmt::format("The process gets {}.", context.path(runtime)));
    const auto owner = context.owner(runtime);
    if (owner != PackageId::None) {
        finding.fix = fmt::format("Upgrade {}, which brings that copy.", environment.package(owner).name);
        addCommand(finding, upgradeCommand(environment, {owner}));
    } else if (environment.interpreter
               && parentPath(context.realPath(runtime)) == environment.interpreter->basePrefix) {
        finding.fix =
            "That copy lies beside python.exe, and wins over the system's. Install a newer release of Python.";
    } else {
        finding.fix = installRedistributable;
    }
}

std::optional<Finding> explainMissing(RuleContext& context, const FailureGroup& group)
{
    const auto& failure = group.failures.front();
    const auto system = findSystemDll(failure.name);
    const auto& environment = context.environment();
    const auto isACopy = [&](const std::string& path) { return equalIgnoringCase(fileName(path), failure.name); };
    if ((system.kind != Kind::Runtime && system.kind != Kind::Developer && system.kind != Kind::Outside)
        || std::ranges::contains(failure.edge.candidates, Candidate::Outcome::Skipped, &Candidate::outcome)
        || (system.kind != Kind::Runtime && std::ranges::any_of(environment.files, isACopy)))
        return std::nullopt;

    Finding finding{.kind = FindingKind::LibraryMissing, .cause = lowercase(failure.name)};
    const auto needs = fmt::format("{} needs {}", context.describeFile(group.file), failure.name);
    if (system.kind == Kind::Runtime) {
        finding.summary = needs + ", a part of the Visual C++ runtime, which is not installed.";
        finding.fix = installRedistributable;
        finding.cause = "Visual C++ runtime";
    } else if (system.kind == Kind::Outside) {
        finding.summary = fmt::format("{}, which comes with {} and is not installed.", needs, system.comesWith);
        finding.fix = fmt::format("Install {}, from its maker.", system.comesWith);
        finding.severity = group.need == Need::Always ? Severity::Error : Severity::Warning;
    } else {
        finding.summary = needs + ", which comes only with Visual Studio.";
        finding.evidence.emplace_back("Neither Windows nor the Visual C++ Redistributable has it, so the build works "
                                      "only on developers' machines.");
        finding.fix = fmt::format("Take another release of {}, or rebuild it without debug or LLVM OpenMP runtimes. "
                                  "Do not fetch the DLL from a download site.",
                                  context.ownerKey(group.file));
        addCommand(finding, upgradeCommand(environment, {context.owner(group.file)}));
    }
    return finding;
}

std::optional<Finding> explainTooOld(RuleContext& context, FailureGroup& group)
{
    const auto fromRuntime = std::ranges::find_if(group.failures, [&](const Failure& failure) {
        return failure.file != BinaryId::None && findSystemDll(context.name(failure.file)).kind == Kind::Runtime;
    });
    if (fromRuntime == group.failures.end())
        return std::nullopt;
    const auto runtime = fromRuntime->file;
    const auto failures = take(group, [&](const Failure& failure) { return failure.file == runtime; });
    Finding finding{.kind = FindingKind::RuntimeTooOld,
                    .summary = fmt::format("{} needs a newer Visual C++ runtime than {}, which lacks {}.",
                                           context.describeFile(group.file), withVersion(context, runtime),
                                           counted(failures.size(), "function")),
                    .cause = lowercase(context.name(runtime))};
    for (const auto& failure : failures)
        finding.symbols.push_back({.name = failure.name, .neededBy = context.path(group.file)});
    proposeNewerRuntime(context, finding, runtime);
    return finding;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    if (context.environment().platform.os != Os::Windows || group.file == BinaryId::None)
        return std::nullopt;
    if (group.kind() == Failure::Kind::LibraryMissing)
        return explainMissing(context, group);
    return group.kind() == Failure::Kind::SymbolMissing ? explainTooOld(context, group) : std::nullopt;
}

// From toolset 14.40 on, std::mutex is no longer set up by a call to _Mtx_init_in_situ. An older msvcp140.dll
// loads, and then follows a null pointer in _Mtx_lock. See the changelog of Microsoft's STL, VS 2022 17.10.
void survey(RuleContext& context)
{
    constexpr std::string_view changedIn = "14.40";
    for (const auto id : context.analysis().ids()) {
        const auto& binary = context.analysis().binary(id);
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
        Finding finding{.kind = FindingKind::RuntimeTooOld,
                        .severity = Severity::Warning,
                        .summary = fmt::format("{} was built with MSVC {} and gets the older {}, so it may crash when "
                                               "it locks a std::mutex.",
                                               context.describeFile(id), facts.pe.linkerVersion,
                                               withVersion(context, runtime)),
                        .binaries = {context.path(id)},
                        .cause = lowercase(context.name(runtime))};
        context.addPackage(finding, id);
        proposeNewerRuntime(context, finding, runtime);
        context.add(std::move(finding));
    }
}

} // namespace

Rule msvcRuntimeRule()
{
    return {Precedence::Runtime, explain, survey};
}

} // namespace ldscope
