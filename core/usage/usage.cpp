#include "core/usage/usage.h"

#include <algorithm>

namespace ldscope {
namespace {

std::vector<std::size_t> findingsWhere(const Analysis& analysis, const std::function<bool(const Finding&)>& matches)
{
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < analysis.findings.size(); ++index)
        if (matches(analysis.findings[index]))
            indices.push_back(index);
    return indices;
}

} // namespace

Usage usageOf(const Analysis& analysis, BinaryId file)
{
    Usage usage;
    for (const BinaryId id : analysis.ids()) {
        const ObjectPtr& object = analysis.binary(id).object;
        if (!object || id == file)
            continue;
        Dependent dependent{id};
        if (const auto edge = std::ranges::find(object->edges, file, &Edge::target); edge != object->edges.end())
            dependent.edge = &*edge;
        for (const Binding& binding : object->bindings) {
            if (binding.state == Binding::State::Bound && binding.provider == file) {
                usage.importers[binding.exportIndex].push_back(id);
                ++dependent.symbols;
            }
        }
        if (dependent.edge != nullptr || dependent.symbols > 0)
            usage.dependents.push_back(dependent);
    }
    return usage;
}

std::vector<std::size_t> findingsAbout(const Analysis& analysis, BinaryId file)
{
    const std::string path = analysis.display(file);
    return findingsWhere(analysis, [&](const Finding& finding) {
        return std::ranges::contains(finding.binaries, path) || std::ranges::contains(finding.related, path);
    });
}

std::vector<std::size_t> findingsAbout(const Analysis& analysis, PackageId package)
{
    const Package& wanted = analysis.environment.package(package);
    return findingsWhere(analysis, [&](const Finding& finding) {
        return std::ranges::any_of(finding.packages, [&](const FindingPackage& named) {
            return named.name == wanted.name || named.name == wanted.distribution;
        });
    });
}

} // namespace ldscope
