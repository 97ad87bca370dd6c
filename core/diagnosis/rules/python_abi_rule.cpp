#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/wheel_tags.h"
#include "core/facts/releases.h"
#include "core/loader/process_base.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

std::string thisPython(const Environment& environment)
{
    if (!environment.interpreter)
        return "this Python";
    return fmt::format("Python {}{}", environment.interpreter->version,
                       environment.interpreter->freeThreaded ? " (free-threaded)" : "");
}

// "Python 3.9" from ".cpython-39-…", ".cp39-…", "libpython3.9.so", "python39.dll" or a framework's "Versions/3.9".
std::string pythonNamedIn(std::string_view name)
{
    for (const std::string_view mark : {".cpython-3", ".cp3", "libpython3.", "python3", "Versions/3."}) {
        const auto at = name.find(mark);
        const auto rest = at == std::string_view::npos ? "" : name.substr(at + mark.size());
        const auto minor = rest.substr(0, rest.find_first_not_of("0123456789"));
        if (!minor.empty())
            return fmt::format("Python 3.{}{}", minor,
                               rest.substr(minor.size()).starts_with('t') ? " (free-threaded)" : "");
    }
    return {};
}

// The Python that a missing library belongs to, if any.
std::string pythonOfLibrary(std::string_view path)
{
    const auto name = lowercase(fileName(path));
    if (const auto framework = path.rfind(".framework/"); framework != std::string_view::npos)
        return name == "python" || name == "python3" ? pythonNamedIn(path.substr(framework)) : "";
    return name.starts_with("libpython3") || name.starts_with("python3") ? pythonNamedIn(name) : "";
}

bool isThisPython(const Environment& environment, const std::string& named)
{
    const auto& python = environment.interpreter;
    return python
        && named == fmt::format("Python 3.{}{}", python->minor, python->freeThreaded ? " (free-threaded)" : "");
}

void wordForeignTag(const RuleContext& context, const FailureGroup& group, Finding& finding)
{
    const auto& environment = context.environment();
    const auto named = pythonNamedIn(context.name(group.file));
    finding.summary = named.empty() || isThisPython(environment, named)
        ? fmt::format("{} is built for another kind of Python, so {} does not see it.",
                      context.describeFile(group.file), thisPython(environment))
        : fmt::format("{} is built for {}, so {} does not see it.", context.describeFile(group.file), named,
                      thisPython(environment));
    if (environment.interpreter)
        finding.evidence.push_back(fmt::format("This Python looks only for names that end in {}.",
                                               join(environment.interpreter->extensionSuffixes, ", ")));
    finding.evidence.push_back(describeWheelTags(context, group.file));

    // A wheel that suits this Python may carry speed-ups for others, and do without them.
    const auto owner = context.owner(group.file);
    const bool suits = owner != PackageId::None && environment.interpreter
        && !environment.package(owner).wheelTags.empty()
        && fitsPython(parseWheelTags(environment.package(owner).wheelTags), environment.interpreter->minor,
                      environment.interpreter->freeThreaded);
    const bool hasSource = context.simulation().modules().at(group.attempt.imported).kind == Module::Kind::Source;
    if (hasSource)
        finding.evidence.emplace_back("Python takes the source file of the same name instead.");
    if (hasSource || (suits && group.need != Need::Always))
        finding.severity = Severity::Warning;
}

std::string_view withoutUnderscore(const RuleContext& context, const Failure& failure)
{
    return std::string_view(failure.name)
        .substr(context.environment().platform.os == Os::MacOs && failure.name.starts_with('_') ? 1 : 0);
}

// Other libraries use the prefix too: PyArray_API, PyTorch….
bool isCApi(const RuleContext& context, const Failure& failure)
{
    if (failure.kind != Failure::Kind::SymbolMissing || !isPythonApi(withoutUnderscore(context, failure)))
        return false;
    const auto name = withoutUnderscore(context, failure);
    return !pythonsExporting(name).minors.empty() || name.starts_with("_Py") || name.starts_with("Py_")
        || name.starts_with("PyUnstable_") || name.starts_with("PyUnicodeUCS") || name.starts_with("PyString_")
        || name.starts_with("PyInt_");
}

void wordSymbols(const RuleContext& context, FailureGroup& group, Finding& finding)
{
    constexpr std::size_t mostExplained = 3;
    for (const auto& failure : take(group, [&](const Failure& one) { return isCApi(context, one); })) {
        finding.symbols.push_back({.name = failure.name, .neededBy = context.path(group.file)});
        const auto exports = pythonsExporting(withoutUnderscore(context, failure));
        if (!exports.minors.empty() && finding.evidence.size() < mostExplained)
            finding.evidence.push_back(
                fmt::format("{} is in Python {}.", withoutUnderscore(context, failure), exports.text()));
    }
    finding.summary = fmt::format("{} is built for another Python: it uses {} of the C API that {} lacks.",
                                  context.describeFile(group.file), counted(finding.symbols.size(), "name"),
                                  thisPython(context.environment()));
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto& environment = context.environment();
    const auto& first = group.failures.front();
    // On Windows, Python also refuses a module that did find another Python's DLL.
    const bool conflicts = first.kind == Failure::Kind::ForeignAbiTag && first.requester != BinaryId::None;
    const auto linked = first.kind == Failure::Kind::LibraryMissing || conflicts ? pythonOfLibrary(first.name) : "";
    Finding finding{.kind = FindingKind::PythonAbiMismatch};
    if (group.file == BinaryId::None || group.program)
        return std::nullopt;
    if (first.kind == Failure::Kind::ForeignAbiTag && !conflicts)
        wordForeignTag(context, group, finding);
    else if (!linked.empty() && !isThisPython(environment, linked))
        finding.summary = fmt::format("{} is linked to {}, not to {}.", context.describeFile(group.file), linked,
                                      thisPython(environment));
    else if (std::ranges::any_of(group.failures, [&](const Failure& failure) { return isCApi(context, failure); }))
        wordSymbols(context, group, finding);
    else
        return std::nullopt;
    finding.cause = context.ownerKey(group.file);
    finding.fix = fmt::format("Install or build {} with this environment's own Python.", context.label(group.file));
    addCommand(finding, reinstallCommand(environment, context.owner(group.file)));
    return finding;
}

} // namespace

Rule pythonAbiRule()
{
    return {Precedence::Runtime, explain};
}

} // namespace ldscope
