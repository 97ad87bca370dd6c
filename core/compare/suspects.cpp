#include "core/compare/suspects.h"

#include "core/base/paths.h"
#include "core/compare/lineup.h"
#include "core/compare/pairing.h"
#include "core/compare/portable.h"
#include "core/compare/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

// Each failure is held against the load of the same file on the good side. If that file did not ask for the
// missing thing there, the file is what changed. If it did, the good side shows who provided it, and what became
// of that provider is the cause.
namespace ldscope {
namespace {

// How a file first got into a process: who asked for it, and the candidate that won.
struct Arrival {
    BinaryId askedBy = BinaryId::None;
    const Candidate* candidate = nullptr;
};

Arrival arrivalOf(const Load& load, BinaryId file)
{
    for (const auto* objects : {&load.before, &load.group})
        for (const auto& object : *objects)
            for (const auto& edge : object->edges)
                if (edge.target == file && !edge.candidates.empty()
                    && edge.candidates.back().rule != SearchRule::AlreadyLoaded)
                    return {object->binary, &edge.candidates.back()};
    return {};
}

class Investigation {
public:
    explicit Investigation(const Comparison& comparison)
        : m_comparison(comparison)
        , m_good(*comparison.good)
        , m_broken(*comparison.broken)
        , m_lineup(comparison)
    {
    }

    std::vector<Suspect> run() &&
    {
        for (std::size_t i = 0; i < m_comparison.newFindings.size(); ++i) {
            const auto& finding = m_comparison.newFindings[i];
            if (finding.severity == Severity::Note)
                continue;
            m_lineup.beginFinding(i);
            traceFailures(finding);
            accuseThoseNamed(finding);
        }
        return std::move(m_lineup).ranked();
    }

private:
    // A failure on the broken side, and the same file's load on the good one.
    struct Scene {
        const Load& load;
        const Load* goodLoad;
        std::size_t requester;
        std::string name; // of the requester's file
    };

    std::size_t settingNamed(std::string_view name) const
    {
        const auto& settings = m_comparison.properties;
        const auto found = std::ranges::find(settings, name, &PropertyPair::name);
        return found == settings.end() || found->change == Change::Same
            ? noPair
            : static_cast<std::size_t>(found - settings.begin());
    }

    // The changed variable that brought `file` into this process, if one did.
    std::size_t variableBehind(const Analysis& side, const Load& load, BinaryId file) const
    {
        if (const auto* candidate = arrivalOf(load, file).candidate)
            return settingNamed(variableOf(candidate->rule));
        // A preloaded file is there without anything asking for it.
        for (const auto* name : {"LD_PRELOAD", "DYLD_INSERT_LIBRARIES"})
            if (const auto value = side.environment.variables.find(name); value != side.environment.variables.end()
                && lowercase(value->second).contains(familyOf(side.binary(file))))
                return settingNamed(name);
        return noPair;
    }

    void traceFailures(const Finding& finding)
    {
        constexpr std::size_t mostTraced = 200; // thousands of symbols of one finding all tell the same story
        const auto rankOf = [&](const Failure& failure) {
            return std::ranges::find(finding.symbols, failure.name, &FindingSymbol::name) - finding.symbols.begin();
        };
        // One file's symbols may be shared out among several findings.
        const auto isPartOfIt = [&](const Failure& failure) {
            return failure.kind != Failure::Kind::SymbolMissing || finding.symbols.empty()
                || rankOf(failure) < std::ssize(finding.symbols);
        };
        std::set<std::pair<BinaryId, std::string_view>> seen;
        for (const auto& path : finding.binaries) {
            const auto id = m_broken.find(path);
            if (id == BinaryId::None || !m_broken.binary(id).load)
                continue;
            const auto& load = *m_broken.binary(id).load;
            std::vector<std::pair<std::ptrdiff_t, const Failure*>> failures;
            for (const auto& failure : load.failures)
                if (seen.size() < mostTraced && isPartOfIt(failure)
                    && seen.emplace(failure.requester, failure.name).second)
                    failures.emplace_back(rankOf(failure), &failure);
            std::ranges::stable_sort(failures, {}, [](const auto& failure) { return failure.first; });
            for (const auto& [rank, failure] : failures)
                trace(finding, load, *failure);
        }
    }

    void trace(const Finding& finding, const Load& load, const Failure& failure)
    {
        using enum Failure::Kind;
        if (failure.requester == BinaryId::None)
            return;
        const auto requester = m_comparison.brokenPair(failure.requester);
        const auto twinId = m_comparison.files[requester].good;
        const auto* twin = twinId != BinaryId::None && m_good.binary(twinId).object ? &m_good.binary(twinId) : nullptr;
        const Scene scene{load, twin != nullptr ? twin->load.get() : nullptr, requester,
                          std::string(fileName(m_broken.binary(failure.requester).path))};
        if (failure.kind == SymbolMissing)
            traceSymbol(scene, twin, finding, failure);
        else if (failure.kind == VersionMissing && failure.file != BinaryId::None)
            traceVersion(scene, twin, failure);
        else if (failure.kind == LibraryMissing || failure.kind == FileRejected)
            traceLibrary(scene, twin, failure);
    }

    void traceSymbol(const Scene& scene, const BinaryResult* twin, const Finding& finding, const Failure& failure)
    {
        const auto symbol = shortSymbolName(failure.name);
        if (twin != nullptr) {
            const auto& imports = twin->facts->imports;
            const auto at =
                static_cast<std::size_t>(std::ranges::find(imports, failure.name, &Import::name) - imports.begin());
            if (at < twin->object->bindings.size()) {
                if (const auto& binding = twin->object->bindings[at]; binding.state == Binding::State::Bound)
                    traceProvider(scene, binding.provider, fmt::format("{} no longer binds in {}", symbol, scene.name));
                return;
            }
        }
        const auto known = std::ranges::find(finding.symbols, failure.name, &FindingSymbol::name);
        const auto nearestIn = known == finding.symbols.end() || known->nearestIn.empty()
            ? BinaryId::None
            : m_broken.find(known->nearestIn);
        const auto effect = nearestIn == BinaryId::None
            ? fmt::format("it needs {}, which nothing that is loaded provides", symbol)
            : fmt::format("it needs {} in a form that {} does not have", symbol, fileName(known->nearestIn));
        m_lineup.accuseFile(scene.requester, Weight::Certain, {effect});

        // Both may have changed, and the old provider may have had what the new file needs.
        const Strings unmet{fmt::format("{} does not get {}", scene.name, symbol)};
        for (const auto provider : {nearestIn, failure.file})
            if (provider != BinaryId::None)
                m_lineup.accuseFile(m_comparison.brokenPair(provider), Weight::AtFault, unmet);
        for (const auto provider : scene.goodLoad != nullptr ? scene.goodLoad->scope : std::vector<BinaryId>())
            if (m_good.binary(provider).facts->findExport(failure.name) != nullptr)
                m_lineup.accuseFile(m_comparison.goodPair(provider), Weight::Likely, unmet);
    }

    void traceVersion(const Scene& scene, const BinaryResult* twin, const Failure& failure)
    {
        const auto version = failure.version.empty() ? failure.name : failure.version;
        const auto library = m_broken.binary(failure.file).path;
        const auto unmet = fmt::format("{} does not get version {}", scene.name, version);
        if (twin == nullptr || !std::ranges::contains(twin->facts->versions, version, &Version::name)) {
            m_lineup.accuseFile(
                scene.requester, Weight::Certain,
                {fmt::format("it needs version {}, which {} does not define", version, fileName(library))});
            m_lineup.accuseFile(m_comparison.brokenPair(failure.file), Weight::AtFault, {unmet});
            return;
        }
        for (const auto& edge : twin->object->edges)
            if (edge.target != BinaryId::None && m_good.binary(edge.target).facts->definesVersion(version))
                traceProvider(scene, edge.target, unmet);
    }

    void traceLibrary(const Scene& scene, const BinaryResult* twin, const Failure& failure)
    {
        const auto& name = failure.edge.name.empty() ? failure.name : failure.edge.name;
        const bool rejected = failure.kind == Failure::Kind::FileRejected && failure.file != BinaryId::None;
        const auto unmet = fmt::format("{} {} {}", scene.name, rejected ? "cannot load" : "does not find", name);
        if (twin != nullptr) {
            const auto& edges = twin->object->edges;
            if (const auto edge = std::ranges::find(edges, name, &Edge::name); edge != edges.end()) {
                if (rejected) {
                    m_lineup.accuseFile(m_comparison.brokenPair(failure.file), Weight::Certain, {unmet});
                    if (!failure.edge.candidates.empty())
                        m_lineup.accuseSetting(settingNamed(variableOf(failure.edge.candidates.back().rule)),
                                               Weight::Likely, {unmet});
                } else if (edge->target != BinaryId::None) {
                    traceProvider(scene, edge->target, unmet);
                }
                return;
            }
        }
        m_lineup.accuseFile(
            scene.requester, Weight::Certain,
            {fmt::format("it needs {}, which {}", name, rejected ? "cannot be loaded" : "is not found")});
        for (const auto id : m_good.ids())
            if (const auto& file = m_good.binary(id); file.facts->soname == name || fileName(file.path) == name)
                m_lineup.accuseFile(m_comparison.goodPair(id), Weight::Likely, {unmet});
    }

    // What stands in the broken process where `provider` stood in the good one.
    BinaryId standIn(const Load& load, BinaryId provider) const
    {
        const auto twin = m_comparison.files[m_comparison.goodPair(provider)].broken;
        if (twin != BinaryId::None && load.find(twin))
            return twin;
        const auto family = familyOf(m_good.binary(provider));
        for (const auto* objects : {&load.group, &load.before})
            for (const auto& object : *objects)
                if (familyOf(m_broken.binary(object->binary)) == family)
                    return object->binary;
        return BinaryId::None;
    }

    void traceProvider(const Scene& scene, BinaryId provider, const std::string& effect)
    {
        const auto pair = m_comparison.goodPair(provider);
        const auto& file = m_comparison.files[pair];
        const auto used = standIn(scene.load, provider);
        const bool isSameCopy = used != BinaryId::None && used == file.broken && !file.moved;
        if (isSameCopy && file.change == Change::Changed) {
            m_lineup.accuseFile(pair, Weight::Certain, {effect});
            return;
        }
        auto variable = used == BinaryId::None ? noPair : variableBehind(m_broken, scene.load, used);
        if (variable == noPair && scene.goodLoad != nullptr)
            variable = variableBehind(m_good, *scene.goodLoad, provider);
        if (variable != noPair && !isSameCopy) {
            if (used == BinaryId::None)
                m_lineup.accuseSetting(variable, Weight::Certain, {effect});
            else
                m_lineup.accuseCopy(pair, m_comparison.brokenPair(used), variable, {effect});
            return;
        }

        // Another copy wins, or none is loaded: a file came or went, or what led the loader there changed.
        if (used != BinaryId::None && used != file.broken)
            m_lineup.accuseFile(m_comparison.brokenPair(used), Weight::Certain,
                                {"it is loaded instead of " + m_good.display(provider), effect});
        const auto arrival = scene.goodLoad != nullptr ? arrivalOf(*scene.goodLoad, provider) : Arrival();
        const auto guide = arrival.candidate != nullptr ? arrival.candidate->ruleFrom : BinaryId::None;
        // A system library that is no longer reached looks as if it were gone.
        const bool stillThere = file.change == Change::Removed
            && m_broken.environment.source->isFile(m_good.binary(provider).path) && !m_good.binary(provider).inTarget;
        if (!stillThere)
            m_lineup.accuseFile(pair, Weight::Certain, {effect});
        const Strings lost{fmt::format("{} is no longer what gets loaded", m_good.display(provider)), effect};
        for (const auto helper : {guide, arrival.askedBy})
            if (helper != BinaryId::None && (stillThere || file.change == Change::Same))
                m_lineup.accuseFile(m_comparison.goodPair(helper), Weight::Likely, lost);
        if (const auto way = used == BinaryId::None || isSameCopy ? Arrival() : arrivalOf(scene.load, used);
            way.askedBy != BinaryId::None)
            m_lineup.accuseFile(m_comparison.brokenPair(way.askedBy), Weight::Likely, lost);
        // Python code may have preloaded it.
        if (file.change == Change::Same)
            m_lineup.accusePackage(file.package, Weight::Involved, lost);
    }

    // For findings that no failed load stands behind, and as second opinions on those that one does.
    void accuseThoseNamed(const Finding& finding)
    {
        const Strings effect{fmt::format("there is a new {}: {}", nameOf(finding.severity), nameOf(finding.kind))};
        const bool isAboutPython = finding.kind == FindingKind::PythonAbiMismatch;
        const bool isAboutPlatform = finding.kind == FindingKind::WrongFormat || finding.kind == FindingKind::WrongLibc
            || finding.kind == FindingKind::WrongArchitecture || finding.kind == FindingKind::RejectedByOs;
        const auto culprit = finding.binaries.empty() ? BinaryId::None : m_broken.find(finding.binaries.front());
        const bool culpritChanged =
            culprit != BinaryId::None && m_comparison.files[m_comparison.brokenPair(culprit)].change != Change::Same;
        const auto weightOfSetting = culpritChanged ? Weight::Involved : Weight::Certain;
        if (isAboutPython)
            m_lineup.accuseSetting(settingNamed("Python"), weightOfSetting, effect);
        if (isAboutPlatform)
            m_lineup.accuseSetting(settingNamed("Platform"), weightOfSetting, effect);

        auto weight = Weight::AtFault;
        for (const auto* paths : {&finding.binaries, &finding.related})
            for (const auto& path : *paths)
                if (const auto id = m_broken.find(path); id != BinaryId::None)
                    m_lineup.accuseFile(m_comparison.brokenPair(id), std::exchange(weight, Weight::Involved), effect);
        weight = Weight::AtFault;
        for (const auto& package : finding.packages) {
            auto pair =
                findPackagePair(m_comparison, &PackagePair::broken, m_broken.environment.findPackage(package.name));
            if (pair == noPair)
                pair = findPackagePair(m_comparison, &PackagePair::good, m_good.environment.findPackage(package.name));
            m_lineup.accusePackage(pair, std::exchange(weight, Weight::Involved), effect);
        }
        if (finding.severity == Severity::Error)
            accuseBystanders(culprit, effect);
    }

    void accuseBystanders(BinaryId culprit, const Strings& effect)
    {
        for (std::size_t i = 0; i < m_comparison.properties.size(); ++i)
            if (m_comparison.properties[i].kind != PropertyPair::Kind::Runtime)
                m_lineup.accuseSetting(i, Weight::Near, effect);
        if (culprit == BinaryId::None)
            return;
        const auto accuseProcess = [&](const BinaryResult& file, const std::vector<std::size_t>& pairOf) {
            if (file.load)
                for (const auto* objects : {&file.load->group, &file.load->before})
                    for (const auto& object : *objects)
                        m_lineup.accuseFile(pairOf[std::to_underlying(object->binary)], Weight::Near, effect);
        };
        accuseProcess(m_broken.binary(culprit), m_comparison.pairOfBroken);
        if (const auto twin = m_comparison.files[m_comparison.brokenPair(culprit)].good; twin != BinaryId::None)
            accuseProcess(m_good.binary(twin), m_comparison.pairOfGood);
    }

    const Comparison& m_comparison;
    const Analysis& m_good;
    const Analysis& m_broken;
    Lineup m_lineup;
};

} // namespace

std::vector<Suspect> findSuspects(const Comparison& comparison)
{
    return Investigation(comparison).run();
}

} // namespace ldscope
