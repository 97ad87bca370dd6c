#include "core/report/diff_json.h"

#include "core/compare/export_changes.h"
#include "core/compare/wording.h"

#include <nlohmann/json.hpp>

namespace ldscope {
namespace {

Json sideJson(const Analysis& side)
{
    const auto& environment = side.environment;
    return {{"label", environment.label}, {"kind", nameOf(environment.kind)}, {"root", environment.root}};
}

Json suspectsJson(const Comparison& comparison)
{
    auto list = Json::array();
    for (const auto& suspect : comparison.suspects)
        list.push_back({{"package", suspect.name},
                        {"good", stringOrNull(suspect.good)},
                        {"broken", stringOrNull(suspect.broken)},
                        {"reason", suspect.reason()},
                        {"kind", nameOf(suspect.subject.kind)},
                        {"chain", suspect.chain},
                        {"findings", suspect.findings},
                        {"confirmed", suspect.confirmed}});
    return list;
}

Json packagesJson(const Comparison& comparison)
{
    const auto field = [](const Analysis& side, PackageId id, std::string Package::* member) {
        return id == PackageId::None ? Json() : stringOrNull(side.environment.package(id).*member);
    };
    auto list = Json::array();
    for (const auto& pair : comparison.packages)
        if (pair.change != Change::Same)
            list.push_back({{"name", pair.name},
                            {"change", nameOf(pair.change)},
                            {"good", field(*comparison.good, pair.good, &Package::version)},
                            {"broken", field(*comparison.broken, pair.broken, &Package::version)},
                            {"good_build", field(*comparison.good, pair.good, &Package::build)},
                            {"broken_build", field(*comparison.broken, pair.broken, &Package::build)}});
    return list;
}

Json fileJson(const Comparison& comparison, const FilePair& file, const Job& job)
{
    const auto& good = *comparison.good;
    const auto& broken = *comparison.broken;
    auto dependencies = Json::array();
    for (const auto& reroute : file.reroutes)
        dependencies.push_back({{"name", reroute.broken->name},
                                {"good", pathOrNull(good, reroute.good->target)},
                                {"broken", pathOrNull(broken, reroute.broken->target)}});
    auto bindings = Json::array();
    for (const auto& rebinding : file.rebindings)
        bindings.push_back({{"name", rebinding.symbol},
                            {"good", pathOrNull(good, rebinding.good)},
                            {"broken", pathOrNull(broken, rebinding.broken)}});
    auto exports = Json::array();
    for (const auto& change : exportChanges(comparison, file, job)) {
        Strings neededBy;
        for (const auto id : change.neededBy)
            neededBy.push_back(broken.display(id));
        exports.push_back({{"change", nameOf(change.change())},
                           {"good", stringOrNull(change.good)},
                           {"broken", stringOrNull(change.broken)},
                           {"needed_by", neededBy}});
    }
    return {{"path", comparison.pathOf(file)},
            {"change", nameOf(file.change)},
            {"good", pathOrNull(good, file.good)},
            {"broken", pathOrNull(broken, file.broken)},
            {"package", file.package == noPair ? Json() : Json(comparison.packages[file.package].name)},
            {"differences", differencesOf(comparison, file)},
            {"dependencies", std::move(dependencies)},
            {"bindings", std::move(bindings)},
            {"exports", std::move(exports)}};
}

Json silentJson(const Comparison& comparison)
{
    auto list = Json::array();
    for (const auto& change : comparison.silentChanges)
        list.push_back({{"kind", nameOf(change.kind)},
                        {"summary", change.summary},
                        {"binaries", comparison.pathsOf(change.files)},
                        {"symbols", change.symbols}});
    return list;
}

} // namespace

Json diffReport(const Comparison& comparison, const Job& job)
{
    auto report = newReport();
    report["good"] = sideJson(*comparison.good);
    report["broken"] = sideJson(*comparison.broken);
    report["suspects"] = suspectsJson(comparison);
    const auto& repair = comparison.repair;
    report["repair"] = repair.status == Repair::Status::NotTried
        ? Json()
        : Json{{"works", repair.status == Repair::Status::Works},
               {"steps", repair.steps},
               {"commands", repair.commands},
               {"note", repair.note}};
    report["new_findings"] = toJson(comparison.newFindings);
    report["fixed_findings"] = toJson(comparison.fixedFindings);
    report["silent_changes"] = silentJson(comparison);
    auto settings = Json::array();
    for (const auto& property : comparison.properties)
        if (property.change != Change::Same)
            settings.push_back({{"name", property.name},
                                {"good", stringOrNull(property.good)},
                                {"broken", stringOrNull(property.broken)}});
    report["settings"] = std::move(settings);
    report["packages"] = packagesJson(comparison);
    auto libraries = Json::array();
    for (const auto& file : comparison.files)
        if (file.differs())
            libraries.push_back(fileJson(comparison, file, job));
    report["libraries"] = std::move(libraries);
    return report;
}

} // namespace ldscope
