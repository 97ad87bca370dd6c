#include "core/diagnosis/trial.h"

#include "core/simulation/startup.h"

#include <algorithm>

namespace ldscope {
namespace {

std::optional<Attempt> firstCertainFailure(const PythonProcess& process)
{
    const auto certain = process.certainModules();
    const auto found = std::ranges::find_if(process.attempts(), [&](const Attempt& attempt) {
        return !attempt.load->failures.empty() && isCertain(attempt, certain);
    });
    return found == process.attempts().end() ? std::nullopt : std::optional(*found);
}

Trial retry(const Inquiry& inquiry, const Incident& incident, const std::vector<ModuleId>& imports,
            PythonProcess& process)
{
    for (const auto module : imports)
        process.import(module);
    const auto& attempt = incident.attempt;
    const auto again = std::ranges::find(process.attempts(), attempt.binary, &Attempt::binary);
    const bool importsWork = !firstCertainFailure(process);
    if (attempt.binary != BinaryId::None && again != process.attempts().end())
        return {again->load, importsWork};
    const auto& name = attempt.load->request.name;
    return {process.open(name.empty() ? inquiry.realPath(attempt.binary) : name, attempt.imported), importsWork};
}

} // namespace

Trial retryWithImports(const Inquiry& inquiry, const Incident& incident, const std::vector<ModuleId>& imports)
{
    PythonProcess process(inquiry.simulation());
    return retry(inquiry, incident, imports, process);
}

BinaryId copyThatWouldWork(const Inquiry& inquiry, const Incident& incident, BinaryId winner)
{
    auto& simulation = inquiry.simulation();
    auto& catalog = simulation.catalog();
    catalog.hide(winner);
    auto started = makeProcess(catalog);
    LoadPtr load =
        std::make_shared<Load>(started->start(incident.program ? incident.attempt.binary : simulation.interpreter()));
    if (!incident.program) {
        addStartupFolders(simulation, *started);
        PythonProcess process(simulation, std::move(started));
        load = retry(inquiry, incident, incident.imports, process).load;
    }
    catalog.hide(BinaryId::None);
    if (!load->failures.empty())
        return BinaryId::None;

    Strings names;
    for (const auto& object : incident.attempt.load->group)
        for (const auto& edge : object->edges)
            if (edge.target == winner)
                addUnique(names, edge.name);
    for (const auto& object : load->group)
        for (const auto& edge : object->edges)
            if (edge.target != BinaryId::None && std::ranges::contains(names, edge.name))
                return edge.target;
    return BinaryId::None;
}

std::optional<Attempt> firstFailureOf(const Inquiry& inquiry, const std::vector<ModuleId>& imports)
{
    PythonProcess process(inquiry.simulation());
    for (const auto module : imports)
        process.import(module);
    return firstCertainFailure(process);
}

} // namespace ldscope
