#include "core/loader/windows/dll_search.h"

#include "core/base/paths.h"
#include "core/loader/windows/system_dlls.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

// Windows gives only an error code, so these words are ldscope's.
FileCheck checkForWindows(const Binary& binary, Machine machine)
{
    if (binary.defect == Defect::BeyondReader || binary.defect == Defect::Unreadable)
        if (binary.format == Format::Pe ? binary.machine == machine : binary.format == Format::Unknown)
            return {};
    if (binary.format == Format::Elf || binary.format == Format::MachO || binary.format == Format::Archive)
        return {Refusal::WrongFormat, fmt::format("its format is {}, not PE", nameOf(binary.format))};
    if (binary.format == Format::Pe && binary.machine != machine && !binary.pe.managed)
        return {Refusal::WrongMachine,
                fmt::format("it is built for {}, not {}", nameOf(binary.machine), nameOf(machine))};
    if (binary.defect == Defect::SymlinkAsText)
        return {Refusal::WrongFormat, "it is a symbolic link that was saved as text"};
    if (binary.defect != Defect::None)
        return {refusalFor(binary.defect), binary.defectDetail};
    return {};
}

} // namespace

DllSearch::DllSearch(Catalog& catalog, const Assumptions& assumptions)
    : m_catalog(catalog)
    , m_assumptions(assumptions)
    , m_paths(*catalog.environment().source)
{
}

Candidate DllSearch::examine(const DllFolder& folder, const std::string& name, Machine machine)
{
    Candidate candidate{.path = m_paths.find(name, folder.path), .rule = folder.rule, .ruleFrom = folder.from};
    const auto found = m_catalog.probe(candidate.path);
    if (found.kind != Catalog::Probe::Kind::File)
        return candidate;
    const auto& binary = m_catalog.binary(found.binary);
    // A pack lists most of the system's DLLs as empty files.
    if ((folder.rule == SearchRule::SystemFolder || folder.rule == SearchRule::PathVariable) && binary.fileSize == 0
        && !isInside(candidate.path, m_catalog.environment().root))
        return Candidate::assumed(candidate.path);
    candidate.binary = found.binary;
    auto check = checkForWindows(binary, machine);
    const bool searchesOn = check.refusal == Refusal::WrongMachine;
    candidate.apply(std::move(check), searchesOn ? Candidate::Outcome::Skipped : Candidate::Outcome::Fatal);
    return candidate;
}

void DllSearch::search(Edge& edge, const std::vector<DllFolder>& folders, Machine machine)
{
    const auto kind = findSystemDll(edge.name).kind;
    bool systemIsKnown = false;
    for (const auto& folder : folders) {
        if (folder.rule == SearchRule::SystemFolder) {
            systemIsKnown = m_catalog.environment().source->isDirectory(folder.path);
            if (kind == SystemDll::Kind::System || (kind == SystemDll::Kind::Runtime && !systemIsKnown)) {
                edge.add(Candidate::assumed(edge.name));
                return;
            }
        }
        if (edge.add(examine(folder, edge.name, machine)))
            return;
    }
    decideAbsence(edge, systemIsKnown);
}

void DllSearch::decideAbsence(Edge& edge, bool systemIsKnown) const
{
    if (listsFileNamed(m_catalog.environment().files, edge.name) || m_assumptions.isProgramLibrary(edge.name))
        return;
    const auto kind = findSystemDll(edge.name).kind;
    if (kind == SystemDll::Kind::None ? mayComeFromElsewhere(m_catalog, edge.name)
                                      : kind == SystemDll::Kind::Outside && !systemIsKnown)
        edge.state = Edge::State::Unknown;
}

void DllSearch::openPath(Edge& edge, Machine machine)
{
    auto candidate = examine({m_catalog.environment().workingDirectory, SearchRule::Path}, edge.name, machine);
    if (candidate.outcome == Candidate::Outcome::Skipped)
        candidate.outcome = Candidate::Outcome::Fatal;
    edge.add(std::move(candidate));
}

DllFolder DllSearch::systemFolder(Machine machine)
{
    const auto& environment = m_catalog.environment();
    const auto* const native = "/C:/Windows/System32";
    // Where Windows is not on C:, a pack says so.
    const auto root = environment.variables.find("SystemRoot");
    const auto folder = root == environment.variables.end() ? native : fromWindowsPath(root->second) + "/System32";
    if (auto narrow = m_paths.find(joinPath(parentPath(folder), "SysWOW64"));
        machine == Machine::X86 && environment.source->isDirectory(narrow))
        return {std::move(narrow)};
    return {m_paths.find(folder)};
}

} // namespace ldscope
