#include "core/diagnosis/clues.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/facts/table.h"
#include "core/loader/elf/system_libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope {

BinaryId refusedFile(const FailureGroup& group)
{
    const auto& failure = group.failures.front();
    if (failure.kind == Failure::Kind::FileRejected || failure.kind == Failure::Kind::ForeignAbiTag)
        return failure.file;
    for (const auto& candidate : failure.edge.candidates)
        if (candidate.outcome == Candidate::Outcome::Skipped && candidate.binary != BinaryId::None)
            return candidate.binary;
    return BinaryId::None;
}

PackageId packageOfModule(const RuleContext& context, ModuleId module)
{
    auto& simulation = context.simulation();
    for (; module != ModuleId::None; module = simulation.modules().at(module).parent)
        if (const auto& file = simulation.modules().at(module).file; !file.empty())
            return simulation.ownership().ownerOf(file);
    return PackageId::None;
}

std::string askerOf(const RuleContext& context, const FailureGroup& group)
{
    if (group.file != BinaryId::None)
        return context.label(group.file);
    const auto module = group.attempt.origin.module;
    return module == ModuleId::None ? "Python" : context.simulation().modules().at(module).name;
}

std::string describeChain(const RuleContext& context, const FailureGroup& group)
{
    const auto& load = *group.attempt.load;
    Strings files;
    for (auto object = load.find(group.file); object && files.size() < load.group.size();
         object = object->binary == group.attempt.binary ? nullptr : load.find(object->loadedBy))
        files.insert(files.begin(), context.name(object->binary));
    auto& modules = context.simulation().modules();
    const auto& attempt = group.attempt;
    std::string start;
    if (attempt.origin.module != ModuleId::None)
        start = modules.at(attempt.origin.module).name
            + (attempt.origin.line == 0 ? "" : fmt::format(" (line {})", attempt.origin.line));
    else if (attempt.imported != ModuleId::None)
        start = "Importing " + modules.at(attempt.imported).name;
    if (start.empty())
        return files.size() < 2
            ? ""
            : fmt::format("{} needs {}.", files.front(), join({files.begin() + 1, files.end()}, ", which needs "));
    if (files.empty() && load.request.name.empty())
        return "";
    if (files.empty())
        files = {std::string(fileName(load.request.name))};
    const auto* how = group.need == Need::Always || attempt.origin.module == ModuleId::None
        ? ""
        : " It does so under a try or a condition, so the import may go on without it.";
    return fmt::format("{} loads {}.{}", start, join(files, ", which needs "), how);
}

std::string describeSearch(const RuleContext& context, const Edge& edge)
{
    constexpr std::size_t mostPlaces = 6;
    Strings places;
    for (const auto& candidate : edge.candidates) {
        const bool isSystem = candidate.rule == SearchRule::SystemFolder || candidate.rule == SearchRule::Cache;
        addUnique(places,
                  isSystem ? "the system's folders"
                           : fmt::format("{} ({})",
                                         context.analysis().display(normalPath(joinPath(
                                             context.environment().workingDirectory, parentPath(candidate.path)))),
                                         nameOf(candidate.rule)));
    }
    return places.empty() ? "The loader had no folder to search."
                          : fmt::format("The loader tried {}.", listInWords(places, mostPlaces));
}

const Edge* firstRequestFor(const Load& load, BinaryId library)
{
    const auto object = load.find(library);
    const auto asker = object ? load.find(object->loadedBy) : nullptr;
    if (!asker)
        return nullptr;
    const auto edge = std::ranges::find(asker->edges, library, &Edge::target);
    return edge == asker->edges.end() || edge->candidates.empty() ? nullptr : &*edge;
}

bool comesFromVariable(SearchRule rule)
{
    using enum SearchRule;
    return std::ranges::contains(std::array{LibraryPath, Preload, DyldLibraryPath, DyldFrameworkPath, PathVariable},
                                 rule);
}

std::string whyChosen(const RuleContext& context, const Load& load, BinaryId library)
{
    const auto* edge = firstRequestFor(load, library);
    if (edge == nullptr)
        return "it was loaded earlier, by its path";
    const auto& chosen = edge->candidates.back();
    auto reason = fmt::format("found through {}", nameOf(chosen.rule));
    if (chosen.ruleFrom != BinaryId::None)
        reason = fmt::format("found through the {} of {}", nameOf(chosen.rule), context.name(chosen.ruleFrom));
    if (std::ranges::contains(load.before, library, &LoadedObject::binary))
        return fmt::format("{} had loaded it earlier, {}", context.describeFile(load.find(library)->loadedBy), reason);
    return "it is " + reason;
}

std::string_view outsideSupplierOf(std::string_view library)
{
    static const auto table = factTable("outside_libraries");
    const auto name = lowercase(fileName(library));
    const auto row =
        std::ranges::find_if(table, [&](const auto& one) { return name.starts_with(lowercase(one.front())); });
    return row == table.end() ? std::string_view() : row->back();
}

Severity severityOfAbsence(const RuleContext& context, const FailureGroup& group)
{
    if (group.need == Need::Always)
        return Severity::Error;
    const auto& name = group.failures.front().name;
    const bool isExpected = group.attempt.origin.module != ModuleId::None || !outsideSupplierOf(name).empty()
        || findSystemLibrary(name) != nullptr;
    if (isExpected || group.imports.empty())
        return Severity::Warning;
    // No module is optional in a package that has no other.
    const auto start = context.simulation().modules().at(group.imports.front()).name + '.';
    const auto owner = context.owner(group.attempt.binary);
    const auto works = [&](const BinaryResult& binary) {
        return binary.verdict != Verdict::Fails && (binary.role == Role::Extension || binary.role == Role::Plugin)
            && (binary.module.starts_with(start) || (owner != PackageId::None && binary.package == owner));
    };
    return std::ranges::any_of(context.analysis().binaries, works) ? Severity::Warning : Severity::Error;
}

std::string describeWheelTags(const RuleContext& context, BinaryId file)
{
    if (context.owner(file) == PackageId::None)
        return {};
    const auto& package = context.environment().package(context.owner(file));
    if (package.wheelTags.empty())
        return {};
    const bool claimsAny = package.wheelTags.front().ends_with("-any");
    return fmt::format("The wheel of {} is tagged {}{}.", package.label(), listInWords(package.wheelTags),
                       claimsAny ? ", which claims that it runs on any platform" : "");
}

bool hasNativeTwin(const RuleContext& context, BinaryId file)
{
    const auto& platform = context.environment().platform;
    const auto name = context.name(file);
    return context.owner(file) != PackageId::None
        && std::ranges::any_of(context.analysis().binaries, [&](const BinaryResult& other) {
               return other.package == context.owner(file) && stemOf(fileName(other.path)) == stemOf(name)
                   && other.facts->format == platform.format() && other.facts->machine == platform.machine
                   && other.verdict != Verdict::Fails;
           });
}

} // namespace ldscope
