#include "core/base/paths.h"
#include "core/compare/export_changes.h"
#include "core/compare/portable.h"
#include "core/compare/stages.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace ldscope {
namespace {

Strings onlyIn(Strings one, const Strings& other)
{
    std::erase_if(one, [&](const std::string& name) { return std::ranges::contains(other, name); });
    return one;
}

Strings dependenciesOf(const Binary& binary, const PortablePaths& places)
{
    const auto portableName = [&](const auto& dependency) { return places.portable(dependency.name); };
    return binary.dependencies | std::views::transform(portableName) | std::ranges::to<Strings>();
}

Strings definedVersions(const Binary& binary)
{
    Strings names;
    for (const auto& version : binary.versions)
        if (version.file.empty() && !version.name.empty() && version.name != binary.soname)
            names.push_back(version.name);
    return names;
}

std::string searchPathOf(const Binary& binary)
{
    if (binary.runpath)
        return "RUNPATH " + join(*binary.runpath, ":");
    return binary.rpath.empty() ? "no search path" : "RPATH " + join(binary.rpath, ":");
}

std::string builtFor(const Binary& binary)
{
    if (binary.defect != Defect::None)
        return "unusable (" + binary.defectDetail + ")";
    return fmt::format("{} for {}", nameOf(binary.format), nameOf(binary.machine));
}

class FileComparer {
public:
    explicit FileComparer(const Comparison& comparison)
        : m_comparison(comparison)
        , m_goodPaths(comparison.good->environment)
        , m_brokenPaths(comparison.broken->environment)
    {
    }

    void fill(FilePair& pair) const
    {
        const auto& good = m_comparison.good->binary(pair.good);
        const auto& broken = m_comparison.broken->binary(pair.broken);
        if (pair.moved)
            pair.differences.push_back("was " + m_comparison.good->display(pair.good));
        else if (fileName(good.path) != fileName(broken.path))
            pair.differences.push_back(fmt::format("was named {}", fileName(good.path)));
        compareFacts(pair, *good.facts, *broken.facts);
        if (!pair.differences.empty())
            pair.change = Change::Changed;
        pair.verdictDiffers = good.verdict != broken.verdict;
        if (good.object && broken.object && isSameContext(good, broken)) {
            compareEdges(pair, *good.object, *broken.object);
            compareBindings(pair, good, broken);
        }
    }

private:
    void compareFacts(FilePair& pair, const Binary& good, const Binary& broken) const
    {
        auto& differences = pair.differences;
        const auto noteValue = [&](std::string_view what, const std::string& was, const std::string& is) {
            if (was != is && m_goodPaths.portable(was) != m_brokenPaths.portable(is))
                differences.push_back(
                    fmt::format("{}{}, was {}", what, is.empty() ? "none" : is, was.empty() ? "none" : was));
        };
        const auto noteNames = [&](std::string_view what, const Strings& names) {
            if (!names.empty())
                differences.push_back(fmt::format("{} {}", what, listInWords(names)));
        };
        const auto noteCount = [&](std::size_t count, std::string_view noun, std::string_view what) {
            if (count > 0)
                differences.push_back(fmt::format("{} {}", counted(count, noun), what));
        };
        noteValue("", builtFor(good), builtFor(broken));
        if (good.defect != broken.defect)
            return;
        noteValue("calls itself ", good.soname, broken.soname);
        if (good.dependencies != broken.dependencies) {
            const auto needed = dependenciesOf(good, m_goodPaths);
            const auto needs = dependenciesOf(broken, m_brokenPaths);
            noteNames("now needs", onlyIn(needs, needed));
            noteNames("no longer needs", onlyIn(needed, needs));
        }
        noteValue("", searchPathOf(good), searchPathOf(broken));
        noteValue("minimum OS ", good.machO.minimumOs, broken.machO.minimumOs);
        if (good.elf.executableStack != broken.elf.executableStack)
            differences.emplace_back(broken.elf.executableStack ? "now needs an executable stack"
                                                                : "no longer needs an executable stack");
        if (good.versions != broken.versions) {
            noteNames("no longer defines", onlyIn(definedVersions(good), definedVersions(broken)));
            noteNames("now defines", onlyIn(definedVersions(broken), definedVersions(good)));
        }
        if (good.exports != broken.exports) {
            pair.exportsRemoved = exportsOnlyIn(good, broken).size();
            pair.exportsAdded = exportsOnlyIn(broken, good).size();
            noteCount(pair.exportsRemoved, "export", "gone");
            noteCount(pair.exportsAdded, "export", "new");
        }
        if (good.imports != broken.imports) {
            const auto before = good.imports | std::views::transform(&Import::name) | std::ranges::to<std::set>();
            const auto isNew = [&](const Import& symbol) { return !before.contains(symbol.name); };
            noteCount(static_cast<std::size_t>(std::ranges::count_if(broken.imports, isNew)), "import", "new");
        }
        // A prefix that is written into a file changes its size and its build ID too.
        const bool holdsPrefix = searchPathOf(good) != searchPathOf(broken) || good.soname != broken.soname
            || good.dependencies != broken.dependencies;
        if (differences.empty() && !holdsPrefix && (good.buildId != broken.buildId || good.fileSize != broken.fileSize))
            differences.emplace_back("another build with the same interface");
    }

    // A library that many modules load is judged with one of them, which may be another on the other side.
    bool isSameContext(const BinaryResult& good, const BinaryResult& broken) const
    {
        return good.load && broken.load && areTwins(good.load->request.target, broken.load->request.target);
    }

    // Also true of no file on both sides.
    bool areTwins(BinaryId good, BinaryId broken) const
    {
        return m_comparison.goodPair(good) == m_comparison.brokenPair(broken);
    }

    void compareEdges(FilePair& pair, const LoadedObject& good, const LoadedObject& broken) const
    {
        const auto twins = pairEdges(good, broken);
        for (const auto& [twin, edge] : std::views::zip(twins, broken.edges)) {
            if (twin == nullptr)
                continue;
            const bool isOtherCopy = twin->target != BinaryId::None && edge.target != BinaryId::None
                && (!areTwins(twin->target, edge.target)
                    || m_comparison.files[m_comparison.goodPair(twin->target)].moved);
            if (twin->broken() != edge.broken() || isOtherCopy)
                pair.reroutes.push_back({twin, &edge});
        }
    }

    void compareBindings(FilePair& pair, const BinaryResult& good, const BinaryResult& broken) const
    {
        using enum Binding::State;
        const auto& imported = good.facts->imports;
        const auto& imports = broken.facts->imports;
        const bool aligned = imported == imports;
        std::unordered_map<std::string_view, std::size_t> places;
        for (std::size_t i = 0; i < imported.size() && !aligned; ++i)
            places.emplace(imported[i].name, i);
        for (std::size_t i = 0; i < std::min(imports.size(), broken.object->bindings.size()); ++i) {
            const auto place = places.find(imports[i].name);
            const auto twin = place != places.end() ? place->second : i;
            if ((!aligned && place == places.end()) || twin >= good.object->bindings.size())
                continue;
            const auto& was = good.object->bindings[twin];
            const auto& is = broken.object->bindings[i];
            const auto isKnown = [](const Binding& binding) {
                return binding.state != Assumed && binding.state != Unknown;
            };
            if (!isKnown(was) || !isKnown(is) || (was.state != Bound && is.state != Bound))
                continue;
            // Which copy of an inline function or a template wins changes nothing.
            if (was.state == Bound && is.state == Bound
                && (areTwins(was.provider, is.provider)
                    || (isMangled(imports[i].name) && isWeak(*m_comparison.good, was)
                        && isWeak(*m_comparison.broken, is))))
                continue;
            pair.rebindings.push_back({imports[i].name, was.state == Bound ? was.provider : BinaryId::None,
                                       is.state == Bound ? is.provider : BinaryId::None});
        }
    }

    static bool isWeak(const Analysis& side, const Binding& binding)
    {
        const auto& exports = side.binary(binding.provider).facts->exports;
        return binding.exportIndex < exports.size() && exports[binding.exportIndex].weak;
    }

    const Comparison& m_comparison;
    PortablePaths m_goodPaths;
    PortablePaths m_brokenPaths;
};

} // namespace

void compareFiles(Comparison& comparison, const Job& job)
{
    const FileComparer comparer(comparison);
    const auto fill = [&](std::size_t i) {
        if (comparison.files[i].change == Change::Same)
            comparer.fill(comparison.files[i]);
    };
    parallelFor(comparison.files.size(), fill, job.stop);
    for (auto& package : comparison.packages) {
        if (package.change != Change::Same)
            continue;
        // Only the files that are reached are known of a system package.
        const bool isSystem = package.good->installer == Installer::Dpkg;
        package.onlyFilesDiffer = std::ranges::any_of(package.files, [&](std::size_t i) {
            const auto& file = comparison.files[i];
            return !file.moved && (isSystem ? file.change == Change::Changed : file.change != Change::Same);
        });
        if (package.onlyFilesDiffer)
            package.change = Change::Changed;
    }
}

} // namespace ldscope
