#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/rule.h"
#include "core/diagnosis/trial.h"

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

Footprint footprintOf(const Inquiry& inquiry, const PackageImport& import)
{
    Footprint footprint{&import};
    const bool ignoresCase = inquiry.environment().platform.os == Os::Windows;
    for (const auto& object : import.objects) {
        const auto& facts = inquiry.facts(object->binary);
        if (!facts.soname.empty() && inquiry.analysis().binary(object->binary).role != Role::Extension)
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
std::set<BinaryId> disputedFiles(const Inquiry& inquiry, const Footprint& one, const Footprint& other,
                                 std::map<BinaryId, std::size_t>& fingerprints)
{
    std::set<BinaryId> files;
    const auto fingerprint = [&](BinaryId file) {
        const auto [known, isNew] = fingerprints.try_emplace(file);
        return isNew ? known->second = fingerprintOf(inquiry.facts(file)) : known->second;
    };
    for (const auto& [name, file] : one.libraries)
        if (const auto same = other.libraries.find(name);
            same != other.libraries.end() && same->second != file && fingerprint(same->second) != fingerprint(file))
            files.insert({file, same->second});
    auto tls = one.staticTls;
    tls.insert(other.staticTls.begin(), other.staticTls.end());
    std::uint64_t bytes = 0;
    for (const auto file : tls)
        bytes += std::min<std::uint64_t>(inquiry.facts(file).elf.tlsSize, UINT32_MAX);
    constexpr std::uint64_t alwaysFits = 1000;
    if (bytes > alwaysFits && tls.size() > std::max(one.staticTls.size(), other.staticTls.size()))
        files.merge(tls);
    return files;
}

bool isReported(const Inquiry& inquiry, const Failure& failure)
{
    return std::ranges::any_of(inquiry.judgement().incidents, [&](const Incident& incident) {
        return incident.requested && std::ranges::contains(incident.failures, failure.message, &Failure::message);
    });
}

void tryPair(Inquiry& inquiry, ModuleId first, ModuleId second)
{
    auto failed = firstFailureOf(inquiry, {first, second});
    const auto reversed = firstFailureOf(inquiry, {second, first});
    const bool neverWorks = failed && reversed;
    if (!failed) {
        failed = reversed;
        std::swap(first, second);
    }
    if (!failed || failed->binary == BinaryId::None || isReported(inquiry, failed->load->failures.front())
        || (reversed && isReported(inquiry, reversed->load->failures.front())))
        return;
    const auto& failure = failed->load->failures.front();
    const auto& early = inquiry.simulation().modules().at(first).name;
    const auto& late = inquiry.simulation().modules().at(second).name;
    Finding finding{
        .kind = FindingKind::LoadOrder,
        .severity = Severity::Warning,
        .summary = neverWorks
            ? fmt::format("{} and {} each work alone, but cannot be imported into one process.", early, late)
            : fmt::format("import {0} fails after import {1}, though {0} before {1} works.", late, early),
        .fix = neverWorks ? "Use them in separate processes, or install releases that agree on their libraries."
                          : fmt::format("Import {} before {}.", late, early),
        .loaderMessage = failure.message,
        .binaries = {inquiry.path(failed->binary)},
        .cause = fmt::format("{} and {}", std::min(early, late), std::max(early, late))};
    inquiry.involve(finding, packageOfModule(inquiry, first));
    inquiry.involve(finding, packageOfModule(inquiry, second));
    if (failure.kind == Failure::Kind::StaticTls) {
        finding.kind = FindingKind::StaticTlsExhausted;
        finding.evidence = {"Together they need more static thread-local storage than glibc sets aside."};
    }
    const auto& own = std::ranges::find(inquiry.judgement().imports, second, &PackageImport::module)->objects;
    for (const auto& object : failed->load->group) {
        const auto isReplaced = [&](const ObjectPtr& mine) {
            return mine->binary != object->binary && !inquiry.facts(mine->binary).soname.empty()
                && inquiry.facts(mine->binary).soname == inquiry.facts(object->binary).soname;
        };
        if (const auto mine = std::ranges::find_if(own, isReplaced); mine != own.end()) {
            finding.evidence.push_back(fmt::format("{} loads {}, which then serves {} in place of {}.", early,
                                                   inquiry.path(object->binary), late, inquiry.path((*mine)->binary)));
            finding.related.insert(finding.related.end(),
                                   {inquiry.path(object->binary), inquiry.path((*mine)->binary)});
        }
    }
    if (failure.kind == Failure::Kind::SymbolMissing)
        finding.symbols = {{.name = failure.name, .neededBy = inquiry.path(failure.requester)}};
    inquiry.add(std::move(finding));
}

void survey(Inquiry& inquiry)
{
    std::vector<Footprint> footprints;
    for (const auto& import : inquiry.judgement().imports)
        if (import.works)
            footprints.push_back(footprintOf(inquiry, import));
    // The smallest package that loads a library is the one that it belongs to.
    std::ranges::stable_sort(footprints, {},
                             [](const Footprint& footprint) { return footprint.import->objects.size(); });
    std::set<std::set<BinaryId>> tried;
    std::map<BinaryId, std::size_t> fingerprints;
    for (std::size_t i = 0; i < footprints.size(); ++i)
        for (std::size_t j = 0; j < i && !inquiry.simulation().job().stopped(); ++j)
            if (auto files = disputedFiles(inquiry, footprints[j], footprints[i], fingerprints);
                !files.empty() && tried.insert(std::move(files)).second)
                tryPair(inquiry, footprints[j].import->module, footprints[i].import->module);
}

} // namespace

Rule importPairsRule()
{
    return {.survey = survey};
}

} // namespace ldscope
