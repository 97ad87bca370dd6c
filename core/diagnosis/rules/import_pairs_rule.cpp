#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/retry.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

#include <algorithm>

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

// Two packages that each work alone can collide only over a library's name or over static TLS.
struct Footprint {
    const PackageImport* import = nullptr;
    std::map<std::string, BinaryId> libraries; // by the name that they were asked for
    std::set<BinaryId> staticTls;
};

Footprint footprintOf(const RuleContext& context, const PackageImport& import)
{
    Footprint footprint{&import};
    const bool ignoresCase = context.environment().platform.os == Os::Windows;
    for (const auto& object : import.objects) {
        const auto& facts = context.facts(object->binary);
        if (!facts.soname.empty() && context.analysis().binary(object->binary).role != Role::Extension)
            footprint.libraries.emplace(ignoresCase ? lowercase(facts.soname) : facts.soname, object->binary);
        for (const auto& edge : object->edges)
            if (edge.target != BinaryId::None)
                footprint.libraries.emplace(ignoresCase ? lowercase(edge.name) : edge.name, edge.target);
        if (facts.elf.ownStaticTls)
            footprint.staticTls.insert(object->binary);
    }
    return footprint;
}

// The files over which the two could collide. Many packages share one such set, and one trial serves them all.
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

bool isReported(const RuleContext& context, const Failure& failure)
{
    return std::ranges::any_of(context.simulated().failureGroups, [&](const FailureGroup& group) {
        return group.requested && std::ranges::contains(group.failures, failure.message, &Failure::message);
    });
}

void tryPair(RuleContext& context, ModuleId first, ModuleId second)
{
    auto failed = firstFailureOf(context, {first, second});
    const auto reversed = firstFailureOf(context, {second, first});
    const bool neverWorks = failed && reversed;
    if (!failed) {
        failed = reversed;
        std::swap(first, second);
    }
    if (!failed || failed->binary == BinaryId::None || isReported(context, failed->load->failures.front())
        || (reversed && isReported(context, reversed->load->failures.front())))
        return;
    const auto& failure = failed->load->failures.front();
    const auto& early = context.simulation().modules().at(first).name;
    const auto& late = context.simulation().modules().at(second).name;
    Finding finding{
        .kind = FindingKind::LoadOrder,
        .severity = Severity::Warning,
        .summary = neverWorks
            ? fmt::format("{} and {} each work alone, but cannot be imported into one process.", early, late)
            : fmt::format("import {0} fails after import {1}, though {0} before {1} works.", late, early),
        .fix = neverWorks ? "Use them in separate processes, or install releases that agree on their libraries."
                          : fmt::format("Import {} before {}.", late, early),
        .loaderMessage = failure.message,
        .binaries = {context.path(failed->binary)},
        .cause = fmt::format("{} and {}", std::min(early, late), std::max(early, late))};
    context.addPackage(finding, packageOfModule(context, first));
    context.addPackage(finding, packageOfModule(context, second));
    if (failure.kind == Failure::Kind::StaticTls) {
        finding.kind = FindingKind::StaticTlsExhausted;
        finding.evidence = {"Together they need more static thread-local storage than glibc sets aside."};
    }
    const auto& own = std::ranges::find(context.simulated().imports, second, &PackageImport::module)->objects;
    for (const auto& object : failed->load->group) {
        const auto isReplaced = [&](const ObjectPtr& mine) {
            return mine->binary != object->binary && !context.facts(mine->binary).soname.empty()
                && context.facts(mine->binary).soname == context.facts(object->binary).soname;
        };
        if (const auto mine = std::ranges::find_if(own, isReplaced); mine != own.end()) {
            finding.evidence.push_back(fmt::format("{} loads {}, which then serves {} in place of {}.", early,
                                                   context.path(object->binary), late, context.path((*mine)->binary)));
            finding.related.insert(finding.related.end(),
                                   {context.path(object->binary), context.path((*mine)->binary)});
        }
    }
    if (failure.kind == Failure::Kind::SymbolMissing)
        finding.symbols = {{.name = failure.name, .neededBy = context.path(failure.requester)}};
    context.add(std::move(finding));
}

void survey(RuleContext& context)
{
    std::vector<Footprint> footprints;
    for (const auto& import : context.simulated().imports)
        if (import.works)
            footprints.push_back(footprintOf(context, import));
    // The smallest package that loads a library is the one that it belongs to.
    std::ranges::stable_sort(footprints, {},
                             [](const Footprint& footprint) { return footprint.import->objects.size(); });
    std::set<std::set<BinaryId>> tried;
    std::map<BinaryId, std::size_t> fingerprints;
    for (std::size_t i = 0; i < footprints.size(); ++i)
        for (std::size_t j = 0; j < i && !context.simulation().job().stopped(); ++j)
            if (auto files = disputedFiles(context, footprints[j], footprints[i], fingerprints);
                !files.empty() && tried.insert(std::move(files)).second)
                tryPair(context, footprints[j].import->module, footprints[i].import->module);
}

} // namespace

Rule importPairsRule()
{
    return {.survey = survey};
}

} // namespace ldscope
