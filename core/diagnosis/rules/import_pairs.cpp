#include "core/diagnosis/rule.h"
#include "core/simulation/retry.h"

// Two packages that each work alone can collide only over a library's name or over static TLS. Pairs that could are
// imported together, in both orders.
namespace ldscope {
namespace {

// Wheels often bundle the very same library, and then it does not matter whose copy is loaded.
std::size_t fingerprintOf(const Binary& library)
{
    std::size_t sum = library.fileSize;
    const auto mix = [&](std::string_view text) { sum = (sum * 31) + std::hash<std::string_view>()(text); };
    for (const auto& symbol : library.exports)
        mix(symbol.name);
    for (const auto& version : library.versions)
        mix(version.name);
    for (const auto& dependency : library.dependencies)
        mix(dependency.name);
    return sum;
}

struct Footprint {
    const PackageImport* import = nullptr;
    std::map<std::string, BinaryId> libraries; // by the name that they were asked for
    std::set<BinaryId> staticTls;
};

Footprint footprintOf(const RuleContext& context, const PackageImport& import)
{
    Footprint footprint{&import};
    const bool ignoresCase = context.platform().traits().namesIgnoreCase;
    for (const auto& object : import.objects) {
        const auto& facts = context.facts(object->binary);
        if (!facts.soname.empty() && context.binary(object->binary).role != Role::Extension)
            footprint.libraries.emplace(ignoresCase ? lowercase(facts.soname) : facts.soname, object->binary);
        for (const auto& edge : object->edges)
            if (edge.target != BinaryId::None)
                footprint.libraries.emplace(ignoresCase ? lowercase(edge.name) : edge.name, edge.target);
        if (facts.elf.ownStaticTls)
            footprint.staticTls.insert(object->binary);
    }
    return footprint;
}

// The files over which the two could collide. Many pairs share one such set, and one retry serves them all.
std::set<BinaryId> disputedFiles(const RuleContext& context, const Footprint& one, const Footprint& other,
                                 std::map<BinaryId, std::size_t>& fingerprints)
{
    std::set<BinaryId> files;
    const auto fingerprint = [&](BinaryId file) {
        const auto [known, isNew] = fingerprints.try_emplace(file);
        return isNew ? known->second = fingerprintOf(context.facts(file)) : known->second;
    };
    for (const auto& [name, file] : one.libraries)
        if (const auto same = other.libraries.find(name);
            same != other.libraries.end() && same->second != file && fingerprint(same->second) != fingerprint(file))
            files.insert({file, same->second});
    auto tls = one.staticTls;
    tls.insert(other.staticTls.begin(), other.staticTls.end());
    std::uint64_t bytes = 0;
    for (const auto file : tls)
        bytes += std::min<std::uint64_t>(context.facts(file).elf.tlsSize, UINT32_MAX);
    constexpr std::uint64_t alwaysFits = 1000;
    if (bytes > alwaysFits && tls.size() > std::max(one.staticTls.size(), other.staticTls.size()))
        files.merge(tls);
    return files;
}

// Then the user's --import has met this very failure, and it has a finding already.
bool wasRequested(const RuleContext& context, const Attempt& attempt)
{
    const auto isIt = [&](const Failure& failure) { return failure.sameAs(attempt.load->failures.front()); };
    return std::ranges::any_of(context.simulated().failureGroups, [&](const FailureGroup& group) {
        return group.requested && std::ranges::any_of(group.failures, isIt);
    });
}

// Adds each library of the failed load that stands in for the copy which `late` gets when it is imported alone.
void addReplacedCopies(Diagnosis& found, const RuleContext& context, const Load& load, ModuleId late,
                       const Facts& order)
{
    const auto& alone = std::ranges::find(context.simulated().imports, late, &PackageImport::module)->objects;
    for (const auto& object : load.group) {
        const auto& soname = context.facts(object->binary).soname;
        const auto own = std::ranges::find_if(alone, [&](const ObjectPtr& copy) {
            return copy->binary != object->binary && !soname.empty() && context.facts(copy->binary).soname == soname;
        });
        if (own == alone.end())
            continue;
        auto row = order;
        row.add({{"winner", object->binary}, {"better", (*own)->binary}});
        found.facts.add("replaced", row);
        found.related.insert(found.related.end(), {object->binary, (*own)->binary});
    }
}

Found tryPair(RuleContext& context, ModuleId first, ModuleId second)
{
    auto failed = firstFailureOf(context.simulation(), {first, second});
    const auto reversed = firstFailureOf(context.simulation(), {second, first});
    const bool neverWorks = failed && reversed;
    if (!failed) {
        failed = reversed;
        std::swap(first, second);
    }
    if (!failed || failed->binary == BinaryId::None || wasRequested(context, *failed)
        || (reversed && wasRequested(context, *reversed)))
        return std::nullopt;
    const auto& failure = failed->load->failures.front();
    const auto& early = context.modules().at(first).name;
    const auto& late = context.modules().at(second).name;
    const Facts order{{"early", early}, {"late", late}, {"neverWorks", neverWorks}};
    Diagnosis found{.cause =
                        failure.kind == Failure::Kind::StaticTls ? Cause::PairExhaustsStaticTls : Cause::PairCollides,
                    .key = std::min(early, late) + " and " + std::max(early, late),
                    .facts = order,
                    .severity = Severity::Warning,
                    .binaries = {failed->binary},
                    .packages = {packageOfModule(context, first), packageOfModule(context, second)},
                    .symbols = symbolsOf(context, {failure}),
                    .failures = {failure}};
    addReplacedCopies(found, context, *failed->load, second, order);
    return found;
}

} // namespace

Diagnoses importPairs(RuleContext& context)
{
    std::vector<Footprint> footprints;
    for (const auto& import : context.simulated().imports)
        if (import.works)
            footprints.push_back(footprintOf(context, import));
    // Of the packages that load a library, the smallest is the one that it belongs to, and should be the one named.
    std::ranges::stable_sort(footprints, {},
                             [](const Footprint& footprint) { return footprint.import->objects.size(); });
    Diagnoses all;
    std::set<std::set<BinaryId>> tried;
    std::map<BinaryId, std::size_t> fingerprints;
    for (std::size_t i = 0; i < footprints.size(); ++i) {
        for (std::size_t j = 0; j < i && !context.simulation().job().stopped(); ++j) {
            auto files = disputedFiles(context, footprints[j], footprints[i], fingerprints);
            if (files.empty() || !tried.insert(std::move(files)).second)
                continue;
            if (auto found = tryPair(context, footprints[j].import->module, footprints[i].import->module))
                all.push_back(*std::move(found));
        }
    }
    return all;
}

} // namespace ldscope
