#include "core/explain/confirm.h"

#include "core/explain/reading.h"
#include "core/names/nearest.h"

#include <fmt/format.h>

#include <algorithm>

// The text may come from another machine, so files are matched by their place in site-packages, or by name.
namespace ldscope {
namespace {

bool sameFile(std::string_view inText, std::string_view inTarget)
{
    const auto inside = pathInSitePackages(inText);
    const auto tail = inside.empty() ? leafOf(inText) : inside;
    return !tail.empty() && ("/" + lowercase(inTarget)).ends_with("/" + lowercase(tail));
}

bool hasWord(std::string_view text, std::string_view word)
{
    const auto joins = [&](std::size_t at) {
        return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    for (auto at = text.find(word); at != std::string_view::npos && !word.empty(); at = text.find(word, at + 1))
        if (!joins(at - 1) && !joins(at + word.size()))
            return true;
    return false;
}

bool mentions(const Finding& finding, std::string_view word)
{
    return hasWord(finding.loaderMessage, word) || hasWord(finding.summary, word)
        || std::ranges::any_of(finding.evidence, [&](const std::string& line) { return hasWord(line, word); });
}

bool breaks(const Finding& finding, std::string_view file)
{
    return std::ranges::any_of(finding.binaries, [&](const std::string& path) { return sameFile(file, path); });
}

bool involves(const Finding& finding, std::string_view file)
{
    return breaks(finding, file)
        || std::ranges::any_of(finding.related, [&](const std::string& path) { return sameFile(file, path); });
}

bool isOfPackage(const Finding& finding, const std::string& folder)
{
    return !folder.empty() && std::ranges::any_of(finding.binaries, [&](const std::string& path) {
        return path.starts_with(folder + "/") || pathInSitePackages(path).starts_with(folder + "/");
    });
}

// Windows gives only the last part of a module's name.
bool breaksModule(const Finding& finding, const LogMessage& message)
{
    if (message.module.empty())
        return isOfPackage(finding, message.package);
    return std::ranges::any_of(finding.binaries,
                               [&](const std::string& path) { return leafOf(path).starts_with(message.module + "."); });
}

// 0 if the finding is about something else. Higher is closer.
int likeness(const LogMessage& message, const Guess* guess, const Finding& finding)
{
    const int near = 1 + (breaks(finding, message.file) ? 2 : 0) + (isOfPackage(finding, message.package) ? 1 : 0);
    const auto when = [&](bool matches) { return matches ? near : 0; };
    const bool sameKind = guess != nullptr && guess->finding.kind == finding.kind;
    switch (message.symptom) {
    case Symptom::UndefinedSymbol:
        return when(std::ranges::contains(finding.symbols, message.symbol, &FindingSymbol::name)
                    || hasWord(finding.loaderMessage, message.symbol));
    case Symptom::VersionNotFound:
        return when(mentions(finding, message.version) || (sameKind && breaks(finding, message.file)));
    case Symptom::LibraryNotFound:
        return when(finding.symbols.empty() && mentions(finding, leafOf(message.library)));
    case Symptom::DependencyNotFound:
    case Symptom::ProcedureNotFound:
    case Symptom::DllFailed:
        return when(!finding.loaderMessage.empty()
                    && (message.file.empty() ? breaksModule(finding, message) : breaks(finding, message.file)))
            * (sameKind ? 2 : 1);
    case Symptom::NotThisFormat:
    case Symptom::WrongCpu:
    case Symptom::Damaged:
        return when((sameKind || finding.kind == FindingKind::CorruptFile || finding.kind == FindingKind::WrongFormat
                     || finding.kind == FindingKind::StaleFile || finding.kind == FindingKind::LibraryShadowed)
                    && (message.library.empty() ? breaksModule(finding, message) : involves(finding, message.library)));
    case Symptom::NoInitFunction:
        return when(mentions(finding, message.symbol));
    case Symptom::NoModule:
        return when((finding.kind == FindingKind::ExtensionMissing || finding.kind == FindingKind::PythonAbiMismatch)
                    && mentions(finding, missingModuleOf(message))
                    && !mentions(finding, missingModuleOf(message) + "._"));
    case Symptom::NotBuilt:
        return when(sameKind && mentions(finding, leafOf(message.file).substr(0, leafOf(message.file).find('.'))));
    case Symptom::OperatorsNotLoaded:
        return when(finding.severity == Severity::Error
                    && isOfPackage(finding, message.module.empty() ? message.package : message.module));
    case Symptom::QtPlugin:
        return when(std::ranges::any_of(finding.binaries, [&](const std::string& path) {
            return path.contains("platforms/") && leafOf(path).contains(message.detail);
        }));
    case Symptom::ExecutableStack:
    case Symptom::BadSignature:
    case Symptom::OsTooOld:
    case Symptom::StaticTls:
        return when(sameKind
                    && (message.library.empty() || involves(finding, message.library)
                        || mentions(finding, leafOf(message.library))));
    case Symptom::OtherPython:
    case Symptom::NumpyAbi:
    case Symptom::NumpyImport:
    case Symptom::MixedCuda:
    case Symptom::CpuBuild:
    case Symptom::NoCudaToolkit:
        return when(sameKind);
    case Symptom::TwoOpenMp:
        return when(sameKind && mentions(finding, "OpenMP"));
    case Symptom::HeaderNotFound:
        return when(sameKind && finding.kind == FindingKind::CudaToolkitIncomplete);
    default:
        return 0;
    }
}

BinaryId fileIn(const Analysis& target, std::string_view path)
{
    for (const auto id : target.ids()) {
        const auto& binary = target.binary(id);
        if (sameFile(path, binary.path) || (!path.empty() && binary.facts->soname == path))
            return id;
    }
    return BinaryId::None;
}

// What the target has of a symbol that none of its own files misses.
std::string lookUpSymbol(Guess& guess, const std::string& symbol, const Analysis& target)
{
    std::vector<std::string_view> exports;
    std::vector<BinaryId> owners;
    for (const auto id : target.ids()) {
        const auto& facts = *target.binary(id).facts;
        if (facts.findExport(symbol) != nullptr) {
            guess.finding.related = {target.display(id)};
            return fmt::format("{} exports the symbol.", target.display(id));
        }
        for (const auto& exported : facts.exports)
            exports.push_back(exported.name);
        owners.resize(exports.size(), id);
    }
    const auto nearest = findNearest(symbol, exports);
    if (!nearest)
        return "Nothing there exports the symbol.";
    auto& wanted = guess.finding.symbols.front();
    wanted.nearest = exports[nearest->index];
    wanted.nearestIn = target.display(owners[nearest->index]);
    return fmt::format("Nothing there exports the symbol, but {} comes close: {}.", wanted.nearestIn,
                       describeDifference(symbol, wanted.nearest));
}

} // namespace

const Finding* findingBehind(const LogMessage& message, const Guess* guess, const Analysis& target)
{
    const Finding* best = nullptr;
    int closest = 0;
    for (const auto& finding : target.findings) {
        if (const int score = message.probe ? 0 : likeness(message, guess, finding); score > closest) {
            closest = score;
            best = &finding;
        }
    }
    return best;
}

void weighAgainst(Guess& guess, const LogMessage& message, const Analysis& target)
{
    if (message.probe)
        return;
    Strings said{"The target's files do not show this failure."};
    const bool ofLoader = message.symptom < Symptom::NoInitFunction;
    const bool sought = message.symptom == Symptom::LibraryNotFound;
    const auto& named = message.file.empty() && !sought ? message.library : message.file;
    if (const auto id = fileIn(target, named); ofLoader && id != BinaryId::None) {
        const auto& binary = target.binary(id);
        if (binary.verdict == Verdict::Loads) {
            said.push_back(
                fmt::format("{} loads there, so the text comes from another environment or an earlier state, or "
                            "from a run with other variables or imports.",
                            target.display(id)));
            guess.confidence = std::max(guess.confidence, Confidence::Likely);
        } else {
            said.push_back(
                fmt::format("{} {}: {}", target.display(id),
                            binary.verdict == Verdict::Fails ? "fails there for another reason" : "cannot be judged",
                            binary.reason));
        }
    } else if (ofLoader && !named.empty()) {
        said.push_back(fmt::format("It has no {}.", Clue{{.file = named}, {}}.subject()));
    }
    if (sought) {
        const auto copy = fileIn(target, leafOf(message.library));
        said.push_back(copy == BinaryId::None ? fmt::format("Nothing there is named {}.", leafOf(message.library))
                                              : fmt::format("It has the library as {}.", target.display(copy)));
    }
    if (!guess.finding.symbols.empty() && message.symptom == Symptom::UndefinedSymbol)
        said.push_back(lookUpSymbol(guess, message.symbol, target));
    guess.inTarget = join(said, " ");
}

} // namespace ldscope
