#include "core/base/paths.h"
#include "core/binary/runtime_release.h"
#include "core/compare/portable.h"
#include "core/compare/stages.h"
#include "core/facts/table.h"

#include <algorithm>
#include <set>

namespace ldscope {
namespace {

std::string pythonOf(const Analysis& side)
{
    const auto& python = side.environment.interpreter;
    return python ? python->version + (python->freeThreaded ? " (free-threaded)" : "") : "";
}

// The copies of one runtime that a side loads.
struct RuntimeCopies {
    Strings shown;
    Strings families; // the same without what a rebuild changes, sorted
};

RuntimeCopies copiesOf(const std::vector<std::string_view>& exports, const Analysis& side)
{
    RuntimeCopies copies;
    const std::string prefix(side.environment.platform.traits().symbolPrefix);
    for (const auto id : side.ids()) {
        const auto& file = side.binary(id);
        const auto defines = [&](std::string_view name) {
            const auto* symbol = file.facts->findExport(prefix + std::string(name));
            return symbol != nullptr && symbol->forward == 0;
        };
        if (file.role != Role::Library || file.need == Need::Unused || std::ranges::none_of(exports, defines))
            continue;
        const auto gcc = gccOfLibstdcxx(*file.facts);
        const auto owner = gcc.empty() ? std::string(side.packageName(id)) : "GCC " + gcc;
        copies.shown.push_back(std::string(fileName(file.path)) + (owner.empty() ? "" : " (" + owner + ")"));
        copies.families.push_back(libraryFamily(file) + gcc);
    }
    std::ranges::sort(copies.families);
    return copies;
}

} // namespace

std::vector<PropertyPair> compareProperties(const Analysis& good, const Analysis& broken)
{
    using enum Subject::Kind;
    std::vector<PropertyPair> properties;
    const auto add = [&](Subject::Kind kind, std::string_view name, const std::string& was, const std::string& is,
                         bool isSame = false) {
        properties.push_back({kind, std::string(name), was, is, isSame ? Change::Same : changeOf(was, is)});
    };
    add(Interpreter, "Python", pythonOf(good), pythonOf(broken));
    add(Platform, "Platform", describe(good.environment.platform), describe(broken.environment.platform));

    std::set<std::string> names;
    for (const auto* side : {&good, &broken})
        for (const auto& variable : side->environment.variables)
            names.insert(variable.first);
    const PortablePaths goodPaths(good.environment);
    const PortablePaths brokenPaths(broken.environment);
    for (const auto& name : names) {
        const auto was = valueOr(good.environment.variables, name);
        const auto is = valueOr(broken.environment.variables, name);
        add(Variable, name, was, is, goodPaths.portable(was) == brokenPaths.portable(is));
    }

    for (const auto& row : factTable("runtime_exports")) {
        const auto exports = split(row.at(1), ' ');
        const auto was = copiesOf(exports, good);
        const auto is = copiesOf(exports, broken);
        add(Runtime, row.at(0), join(was.shown, ", "), join(is.shown, ", "), was.families == is.families);
        properties.back().onlyGrew = std::ranges::all_of(
            was.shown, [&](const std::string& copy) { return std::ranges::contains(is.shown, copy); });
    }
    std::erase_if(properties,
                  [](const PropertyPair& property) { return property.good.empty() && property.broken.empty(); });
    return properties;
}

} // namespace ldscope
