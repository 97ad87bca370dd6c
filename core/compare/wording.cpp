#include "core/compare/wording.h"

#include "core/base/paths.h"
#include "core/binary/runtime_release.h"
#include "core/compare/portable.h"
#include "core/facts/table.h"
#include "core/names/demangle.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// The first of several descriptions that tells the two sides apart, else the first that says anything.
std::pair<std::string, std::string> firstThatDiffers(const Strings& good, const Strings& broken)
{
    const auto at = [](const Strings& texts, std::size_t i) { return i < texts.size() ? texts[i] : std::string(); };
    const auto count = std::max(good.size(), broken.size());
    for (const bool mustDiffer : {true, false})
        for (std::size_t i = 0; i < count; ++i)
            if ((good.empty() || !good[i].empty()) && (broken.empty() || !broken[i].empty())
                && (!mustDiffer || at(good, i) != at(broken, i)))
                return {at(good, i), at(broken, i)};
    return {};
}

Strings descriptionsOf(const Package* package)
{
    if (package == nullptr)
        return {};
    const auto version = package->version.empty() ? "(no version)" : package->version;
    const auto with = [&](std::string_view detail) {
        return detail.empty() ? version : fmt::format("{} ({})", version, detail);
    };
    auto tags = package->wheelTags;
    std::ranges::sort(tags);
    return {version, with(package->installer == Installer::Conda ? "conda" : "wheel"), with(package->build),
            with(package->editableRoot.empty() ? "" : "editable"), with(join(tags, ", "))};
}

std::string releaseOf(const BinaryResult& file)
{
    const auto family = libraryFamily(file);
    if (const auto gcc = family == "libstdc++" ? gccOfLibstdcxx(*file.facts) : ""; !gcc.empty())
        return "GCC " + gcc;
    if (const auto glibc = family == "libc" ? glibcOf(*file.facts, file.path) : ""; !glibc.empty())
        return "glibc " + glibc;
    return file.facts->pe.fileVersion;
}

Strings descriptionsOf(const Analysis& side, BinaryId id)
{
    if (id == BinaryId::None)
        return {};
    const auto& file = side.binary(id);
    const auto name = fileName(file.path);
    const auto ending = name.find(".so.");
    return {releaseOf(file),
            file.package == PackageId::None ? "" : side.environment.package(file.package).version,
            std::string(ending == std::string_view::npos ? "" : name.substr(ending + 4)),
            file.facts->buildId.empty() ? "" : "build " + file.facts->buildId.substr(0, 8),
            counted(file.facts->fileSize, "byte"),
            counted(file.facts->exports.size(), "export")};
}

} // namespace

std::string shortSymbolName(std::string_view symbol)
{
    auto name = readableName(symbol);
    // The parameters are the last brackets: earlier ones belong to operator() or to a template's arguments.
    int depth = 0;
    for (auto at = name.rfind(')'); at != std::string::npos && at > 0; --at) {
        depth += (name[at] == ')' ? 1 : 0) - (name[at] == '(' ? 1 : 0);
        if (depth == 0)
            return name.find("::", name.rfind(')')) == std::string::npos ? name.substr(0, at) : name;
    }
    return name;
}

std::pair<std::string, std::string> versionsOf(const PackagePair& package)
{
    return firstThatDiffers(descriptionsOf(package.good), descriptionsOf(package.broken));
}

std::pair<std::string, std::string> versionsOf(const Comparison& comparison, const FilePair& file)
{
    return firstThatDiffers(descriptionsOf(*comparison.good, file.good),
                            descriptionsOf(*comparison.broken, file.broken));
}

std::string changeInWords(std::string_view phrase, std::string_view name, std::string_view good,
                          std::string_view broken)
{
    static const auto table = factTable("change_phrases");
    const auto& row = *rowMatching(table, fmt::format("{} {}", phrase, nameOf(changeOf(good, broken))));
    return fmt::format(fmt::runtime(row.at(1)), fmt::arg("name", name), fmt::arg("good", good),
                       fmt::arg("broken", broken));
}

std::string changeInWords(std::string_view phrase, const PropertyPair& property)
{
    return changeInWords(phrase, property.name, property.good, property.broken);
}

std::string whereEdgeEnds(const Analysis& side, const Edge& edge)
{
    if (edge.state == Edge::State::Rejected)
        return "rejected";
    if (edge.target == BinaryId::None)
        return edge.state == Edge::State::Assumed ? "assumed to be there" : "not found";
    const auto path = side.display(edge.target);
    return edge.candidates.empty() ? path : fmt::format("{} ({})", path, nameOf(edge.candidates.back().rule));
}

std::string providerName(const Analysis& side, BinaryId provider)
{
    return provider == BinaryId::None ? "nothing" : side.display(provider);
}

Strings differencesOf(const Comparison& comparison, const FilePair& file)
{
    Strings phrases;
    if (file.verdictDiffers) {
        static constexpr std::array words{"now loads", "now fails", "now unknown"};
        phrases.emplace_back(words.at(std::to_underlying(comparison.broken->binary(file.broken).verdict)));
    } else if (file.change == Change::Added && comparison.broken->binary(file.broken).verdict == Verdict::Fails) {
        phrases.emplace_back("fails");
    }
    phrases.insert(phrases.end(), file.differences.begin(), file.differences.end());
    Strings rerouted;
    for (const auto& reroute : file.reroutes)
        rerouted.push_back(reroute.broken->name);
    if (!rerouted.empty())
        phrases.push_back(listInWords(rerouted) + (rerouted.size() == 1 ? " resolves" : " resolve") + " differently");
    if (!file.rebindings.empty())
        phrases.push_back(counted(file.rebindings.size(), "symbol binds", "symbols bind") + " differently");
    return phrases;
}

std::string headline(const Comparison& comparison)
{
    if (!comparison.hasDifferences())
        return "No differences.";
    const auto errors = countOf(comparison.newFindings, Severity::Error);
    if (errors > 0 && comparison.suspects.empty())
        return counted(errors, "new error") + ", which no difference that ldscope can see explains.";
    if (errors > 0)
        return fmt::format("{}. The likeliest cause: {}.", counted(errors, "new error"),
                           comparison.suspects.front().chain.front());
    Strings parts;
    if (const auto fixed = countOf(comparison.fixedFindings, Severity::Error))
        parts.push_back(counted(fixed, "error") + " fixed");
    if (const auto warnings = countOf(comparison.newFindings, Severity::Warning))
        parts.push_back(counted(warnings, "new warning"));
    if (!comparison.silentChanges.empty())
        parts.push_back(counted(comparison.silentChanges.size(), "silent change"));
    return parts.empty() ? "No new errors." : fmt::format("No new errors; {}.", listInWords(parts));
}

} // namespace ldscope
