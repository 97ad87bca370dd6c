#include "app/gui/graph/graph_location.h"

#include "core/graph/scope.h"

namespace ldscope::gui {
namespace {

// A module, if the finding breaks one: the graph from there down also shows the library at fault.
std::string firstFileOf(const Analysis& analysis, const Finding& finding)
{
    std::string first;
    for (const auto& path : finding.binaries) {
        const auto id = analysis.find(path);
        if (id == BinaryId::None)
            continue;
        if (const auto role = analysis.binary(id).role; role == Role::Extension || role == Role::Plugin)
            return analysis.display(id);
        if (first.empty())
            first = analysis.display(id);
    }
    return first;
}

} // namespace

std::string openingFocus(const Analysis& analysis)
{
    if (!analysis.environment.focus.empty())
        return analysis.display(analysis.environment.focus);
    for (const auto& finding : analysis.findings) {
        if (auto file = firstFileOf(analysis, finding); finding.severity == Severity::Error && !file.empty())
            return file;
    }
    return {};
}

std::string keyOf(const Analysis& analysis, const Location& location)
{
    if (location.kind == Location::Kind::Finding) {
        const auto index = parseNumber(location.subject);
        return index && *index < analysis.findings.size() ? firstFileOf(analysis, analysis.findings[*index]) : "";
    }
    if (location.kind == Location::Kind::Package) {
        const auto package = analysis.environment.findPackage(location.subject);
        return packageKey(package == PackageId::None ? location.subject
                                                     : analysis.environment.package(package).label());
    }
    const auto& path = location.kind == Location::Kind::Symbol ? location.detail : location.subject;
    const auto id = path.empty() ? BinaryId::None : analysis.find(path);
    return id == BinaryId::None ? path : analysis.display(id);
}

Location locationOfKey(const Analysis& analysis, const std::string& key)
{
    if (const auto group = groupOfKey(key); !group.empty()) {
        const auto package = packageLocation(analysis, group);
        return (package.isValid() ? package : Location::ofPackage(group)).on("graph");
    }
    const bool isFile = !key.empty() && analysis.find(key) != BinaryId::None;
    return isFile ? Location::ofFile(key).on("graph") : Location::ofText("graph", key);
}

Location packageLocation(const Analysis& analysis, std::string_view group)
{
    for (const auto& package : analysis.environment.packages) {
        if (package.label() == group)
            return Location::ofPackage(package.name);
    }
    return {};
}

} // namespace ldscope::gui
