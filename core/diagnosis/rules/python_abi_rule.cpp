#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/releases.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/wheel_tags.h"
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

void wordForeignTag(const Inquiry& inquiry, const Incident& incident, Finding& finding)
{
    const auto& environment = inquiry.environment();
    const auto named = pythonNamedIn(inquiry.name(incident.file));
    finding.summary = named.empty() || isThisPython(environment, named)
        ? fmt::format("{} is built for another kind of Python, so {} does not see it.", inquiry.within(incident.file),
                      thisPython(environment))
        : fmt::format("{} is built for {}, so {} does not see it.", inquiry.within(incident.file), named,
                      thisPython(environment));
    if (environment.interpreter)
        finding.evidence.push_back(fmt::format("This Python looks only for names that end in {}.",
                                               join(environment.interpreter->extensionSuffixes, ", ")));
    finding.evidence.push_back(describeWheelTags(inquiry, incident.file));

    // A wheel that suits this Python may carry speed-ups for others, and do without them.
    const auto owner = inquiry.owner(incident.file);
    const bool suits = owner != PackageId::None && environment.interpreter
        && !environment.package(owner).wheelTags.empty()
        && fitsPython(parseWheelTags(environment.package(owner).wheelTags), environment.interpreter->minor,
                      environment.interpreter->freeThreaded);
    const bool hasSource = inquiry.simulation().modules().at(incident.attempt.imported).kind == Module::Kind::Source;
    if (hasSource)
        finding.evidence.emplace_back("Python takes the source file of the same name instead.");
    if (hasSource || (suits && incident.need != Need::Always))
        finding.severity = Severity::Warning;
}

std::string_view withoutUnderscore(const Inquiry& inquiry, const Failure& failure)
{
    return std::string_view(failure.name)
        .substr(inquiry.environment().platform.os == Os::MacOs && failure.name.starts_with('_') ? 1 : 0);
}

// Other libraries use the prefix too: PyArray_API, PyTorch….
bool isCApi(const Inquiry& inquiry, const Failure& failure)
{
    if (failure.kind != Failure::Kind::SymbolMissing || !isPythonApi(withoutUnderscore(inquiry, failure)))
        return false;
    const auto name = withoutUnderscore(inquiry, failure);
    return !pythonsExporting(name).minors.empty() || name.starts_with("_Py") || name.starts_with("Py_")
        || name.starts_with("PyUnstable_") || name.starts_with("PyUnicodeUCS") || name.starts_with("PyString_")
        || name.starts_with("PyInt_");
}

void wordSymbols(const Inquiry& inquiry, Incident& incident, Finding& finding)
{
    constexpr std::size_t mostExplained = 3;
    for (const auto& failure : take(incident, [&](const Failure& one) { return isCApi(inquiry, one); })) {
        finding.symbols.push_back({.name = failure.name, .neededBy = inquiry.path(incident.file)});
        const auto exports = pythonsExporting(withoutUnderscore(inquiry, failure));
        if (!exports.minors.empty() && finding.evidence.size() < mostExplained)
            finding.evidence.push_back(
                fmt::format("{} is in Python {}.", withoutUnderscore(inquiry, failure), exports.text()));
    }
    finding.summary = fmt::format("{} is built for another Python: it uses {} of the C API that {} lacks.",
                                  inquiry.within(incident.file), counted(finding.symbols.size(), "name"),
                                  thisPython(inquiry.environment()));
}

std::optional<Finding> explain(Inquiry& inquiry, Incident& incident)
{
    const auto& environment = inquiry.environment();
    const auto& first = incident.failures.front();
    // On Windows, Python also refuses a module that did find another Python's DLL.
    const bool conflicts = first.kind == Failure::Kind::ForeignAbiTag && first.requester != BinaryId::None;
    const auto linked = first.kind == Failure::Kind::LibraryMissing || conflicts ? pythonOfLibrary(first.name) : "";
    Finding finding{.kind = FindingKind::PythonAbiMismatch};
    if (incident.file == BinaryId::None || incident.program)
        return std::nullopt;
    if (first.kind == Failure::Kind::ForeignAbiTag && !conflicts)
        wordForeignTag(inquiry, incident, finding);
    else if (!linked.empty() && !isThisPython(environment, linked))
        finding.summary = fmt::format("{} is linked to {}, not to {}.", inquiry.within(incident.file), linked,
                                      thisPython(environment));
    else if (std::ranges::any_of(incident.failures, [&](const Failure& failure) { return isCApi(inquiry, failure); }))
        wordSymbols(inquiry, incident, finding);
    else
        return std::nullopt;
    finding.cause = inquiry.party(incident.file);
    finding.fix = fmt::format("Install or build {} with this environment's own Python.", inquiry.label(incident.file));
    addCommand(finding, reinstallCommand(environment, inquiry.owner(incident.file)));
    return finding;
}

} // namespace

Rule pythonAbiRule()
{
    return {Precedence::Runtime, explain};
}

} // namespace ldscope
