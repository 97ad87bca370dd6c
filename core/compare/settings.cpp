#include "core/compare/settings.h"

#include "core/base/paths.h"
#include "core/binary/runtime_release.h"
#include "core/compare/portable.h"
#include "core/facts/releases.h"

#include <algorithm>
#include <set>

namespace ldscope {
namespace {

PropertyPair settingOf(PropertyPair::Kind kind, std::string name, std::string good, std::string broken,
                       bool same = false)
{
    auto change = Change::Changed;
    if (same || good == broken)
        change = Change::Same;
    else if (good.empty())
        change = Change::Added;
    else if (broken.empty())
        change = Change::Removed;
    return {kind, std::move(name), std::move(good), std::move(broken), change};
}

std::string pythonOf(const Analysis& side)
{
    const auto& python = side.environment.interpreter;
    return python ? python->version + (python->freeThreaded ? " (free-threaded)" : "") : "";
}

// A runtime is known by what it exports, whatever it was renamed to.
struct RuntimeKind {
    const char* name;
    std::vector<std::string> exports;
};

// What is shown, and the same without what a rebuild changes.
std::pair<std::string, Strings> copiesOf(const RuntimeKind& runtime, const Analysis& side)
{
    Strings shown;
    Strings families;
    for (const auto id : side.ids()) {
        const auto& file = side.binary(id);
        const std::string underscore = file.facts->format == Format::MachO ? "_" : "";
        const auto defines = [&](const std::string& name) {
            const auto* symbol = file.facts->findExport(underscore + name);
            return symbol != nullptr && symbol->forward == 0;
        };
        if (file.role != Role::Library || file.need == Need::Unused || std::ranges::none_of(runtime.exports, defines))
            continue;
        const auto gcc = gccOfLibstdcxx(*file.facts);
        const auto owner = gcc.empty() ? std::string(side.packageName(id)) : "GCC " + gcc;
        shown.push_back(std::string(fileName(file.path)) + (owner.empty() ? "" : " (" + owner + ")"));
        families.push_back(familyOf(file) + gcc);
    }
    std::ranges::sort(families);
    return {join(shown, ", "), families};
}

} // namespace

std::vector<PropertyPair> compareSettings(const Analysis& good, const Analysis& broken)
{
    using enum PropertyPair::Kind;
    std::vector<PropertyPair> settings{
        settingOf(Interpreter, "Python", pythonOf(good), pythonOf(broken)),
        settingOf(Platform, "Platform", describe(good.environment.platform), describe(broken.environment.platform))};

    std::set<std::string> names;
    for (const auto* side : {&good, &broken})
        for (const auto& variable : side->environment.variables)
            names.insert(variable.first);
    const Places goodPlaces(good.environment);
    const Places brokenPlaces(broken.environment);
    for (const auto& name : names) {
        const auto valueIn = [&](const Analysis& side) {
            const auto found = side.environment.variables.find(name);
            return found == side.environment.variables.end() ? std::string() : found->second;
        };
        settings.push_back(settingOf(Variable, name, valueIn(good), valueIn(broken),
                                     goodPlaces.portable(valueIn(good)) == brokenPlaces.portable(valueIn(broken))));
    }

    static const std::array<RuntimeKind, 3> runtimes{{
        {"C++ runtime", {"_ZNSt8ios_base4InitC1Ev", "_ZNSt3__18ios_base4InitC1Ev", "?_Xlength_error@std@@YAXPEBD@Z"}},
        {"BLAS", {"dgemm_", "cblas_dgemm", "dgemm_64_", "scipy_dgemm_", "scipy_dgemm_64_"}},
        {"OpenMP", {"omp_get_max_threads", "GOMP_parallel", "__kmpc_fork_call"}},
    }};
    for (const auto& runtime : runtimes) {
        auto [was, goodFamilies] = copiesOf(runtime, good);
        auto [is, brokenFamilies] = copiesOf(runtime, broken);
        settings.push_back(
            settingOf(Runtime, runtime.name, std::move(was), std::move(is), goodFamilies == brokenFamilies));
    }
    std::erase_if(settings, [](const PropertyPair& setting) { return setting.good.empty() && setting.broken.empty(); });
    return settings;
}

} // namespace ldscope
