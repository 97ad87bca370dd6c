#include "core/diagnosis/wording.h"

#include "core/base/paths.h"
#include "core/diagnosis/commands/rebuild.h"
#include "core/diagnosis/commands/remedy.h"
#include "core/diagnosis/commands/shell.h"
#include "core/diagnosis/rule_context.h"
#include "core/names/demangle.h"
#include "core/names/signature.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_set>

namespace ldscope {
namespace {

// A function's name without its parameters, and without its scope too if that is long.
std::string briefName(const std::string& symbol)
{
    constexpr std::size_t longest = 100;
    const auto signature = names::parseSignature(symbol);
    auto name = signature ? signature->special + signature->name() : symbol;
    return name.size() <= longest || !signature ? name : signature->base.substr(0, signature->base.find('<'));
}

Fact filteredText(const std::string& text, std::string_view filter)
{
    if (filter == "shell")
        return shellWord(text);
    if (filter == "owned")
        return text;
    if (filter == "leaf")
        return leafOf(text);
    if (filter == "short")
        return shortPath(text);
    if (filter == "readable")
        return readableName(text);
    if (filter == "demangled")
        return demangle(text);
    if (filter == "brief")
        return briefName(text);
    throw std::logic_error("the catalogue uses an unknown filter: " + std::string(filter));
}

Fact filteredPackage(const Environment& environment, PackageId package, std::string_view filter)
{
    return filter == "name" ? environment.package(package).name
                            : filteredText(environment.package(package).label(), filter);
}

Fact filteredFile(const RuleContext& files, BinaryId file, std::string_view filter)
{
    if (filter == "name")
        return files.name(file);
    if (filter == "path")
        return files.path(file);
    if (filter == "owned")
        return files.owner(file) == PackageId::None
            ? files.path(file)
            : files.environment().package(files.owner(file)).label() + "'s " + files.name(file);
    if (filter == "label")
        return files.owner(file) == PackageId::None ? Fact(files.name(file)) : Fact(files.owner(file));
    return filter == "owner" ? Fact(files.owner(file)) : filteredText(files.realPath(file), filter);
}

std::vector<PackageId> packagesIn(const Fact& fact)
{
    std::vector<PackageId> packages;
    packages.reserve(fact.items.size());
    for (const auto& item : fact.items)
        if (!std::ranges::contains(packages, std::get<PackageId>(item)))
            packages.push_back(std::get<PackageId>(item));
    return packages;
}

// A number counts as itself, and a list as its length.
std::size_t quantityOf(const Fact& fact)
{
    const auto* number = std::get_if<std::uint64_t>(&fact.items.front());
    return number == nullptr ? fact.items.size() : *number;
}

void listIds(Finding& finding, const Diagnosis& diagnosis, const RuleContext& files)
{
    // A rule's own experiment may have met files that the analysis does not list. Those have a path, and no id.
    const auto list = [&](const std::vector<BinaryId>& ids, Strings& paths, std::vector<BinaryId>& known) {
        std::unordered_set<BinaryId> seen{BinaryId::None};
        for (const auto id : ids) {
            if (!seen.insert(id).second)
                continue;
            paths.push_back(files.path(id));
            if (static_cast<std::size_t>(id) < files.binaries().size())
                known.push_back(id);
        }
    };
    list(diagnosis.binaries, finding.binaries, finding.binaryIds);
    list(diagnosis.related, finding.related, finding.relatedIds);
    for (const auto& path : diagnosis.relatedPaths)
        addUnique(finding.related, files.display(path));
    for (const auto id : diagnosis.packages) {
        if (id == PackageId::None || std::ranges::contains(finding.packageIds, id))
            continue;
        const auto& package = files.environment().package(id);
        finding.packageIds.push_back(id);
        finding.packages.push_back({package.name, package.version, files.whyInstalled(id)});
    }
}

// The rules name a library's package for every system. A cell may hold several, with spaces between.
Strings systemPackagesIn(const Facts& facts, SystemInstaller system)
{
    static constexpr std::array byInstaller{"", "debian", "fedora", "fedora", "alpine", "arch", "formula"};
    Strings names;
    for (const auto& item : facts[byInstaller.at(std::to_underlying(system))].items)
        for (const auto name : split(std::get<std::string>(item), ' '))
            addUnique(names, std::string(name));
    return names;
}

void addMoves(Finding& finding, const Wording& wording, const Strings& guesses, const Environment& environment)
{
    auto& moves = finding.moves;
    moves = {.toReinstall = wording.packages("toReinstall"),
             .atFault = wording.packages("atFault"),
             .otherSide = wording.packages("otherSide"),
             .toInstall = wording.sentences("toInstall"),
             .commandsForOtherReleases = guesses,
             .linkAsCxx = finding.facts.has("isCxxRuntime")};
    finding.forWindows = Shell(environment).isWindows();
    std::vector<Install> changed;
    for (const auto* side : {&moves.atFault, &moves.toReinstall, &moves.otherSide})
        for (const auto id : *side)
            changed.push_back(
                {environment.package(id).name, "", environment.package(id).installer == Installer::Conda});
    const auto canMove = [&](PackageId id) { return isFromIndex(environment, environment.package(id)); };
    moves.hasOtherReleases = moves.toReinstall.empty() && std::ranges::any_of(moves.atFault, canMove);
    // A reinstall changes no line of a list of requirements.
    finding.notes = notesOnChanging(environment, changed, moves.toReinstall.empty());
    // If the same release is just as bad, it was published so.
    if (moves.atFault.empty())
        moves.atFault = moves.toReinstall;
}

} // namespace

Wording::Wording(const CatalogueEntry& entry, const Facts& facts, const RuleContext* files)
    : m_entry(entry)
    , m_facts(facts)
    , m_files(files)
{
}

bool Wording::holds(const CatalogueLine& line) const
{
    return std::ranges::all_of(line.conditions, [&](std::string_view condition) {
        return condition.starts_with('!') ? !m_facts.has(condition.substr(1)) : m_facts.has(condition);
    });
}

// A fact if there is one of that name, else a phrase.
Fact Wording::valueOf(std::string_view name) const
{
    if (m_facts.has(name))
        return m_facts[name];
    for (const auto& line : m_entry.lines)
        if (line.phrase == name && holds(line))
            if (auto value = expand(line.text); !value.items.empty())
                return value;
    return {};
}

Strings Wording::names(const Fact& fact) const
{
    Strings all;
    for (const auto& item : fact.items) {
        if (const auto* text = std::get_if<std::string>(&item))
            all.push_back(*text);
        else if (const auto* number = std::get_if<std::uint64_t>(&item))
            all.push_back(std::to_string(*number));
        else if (const auto* package = std::get_if<PackageId>(&item))
            all.push_back(m_files->environment().package(*package).label());
        else if (const auto* file = std::get_if<BinaryId>(&item))
            all.push_back(m_files->describeFile(*file));
    }
    return all;
}

Fact Wording::filteredItem(const Fact::Item& item, std::string_view filter) const
{
    if (const auto* row = std::get_if<Fact::Row>(&item))
        return Wording(row->cause ? entryFor(*row->cause) : m_entry, *row->facts, m_files).valueOf(filter);
    if (const auto* file = std::get_if<BinaryId>(&item))
        return filteredFile(*m_files, *file, filter);
    if (const auto* package = std::get_if<PackageId>(&item))
        return filteredPackage(m_files->environment(), *package, filter);
    if (filter == "native")
        return Shell(m_files->environment()).path(std::get<std::string>(item));
    if (filter == "shown")
        return m_files->display(std::get<std::string>(item));
    return filteredText(std::get<std::string>(item), filter);
}

// Nothing if the filter is not one that makes commands. `argument` names another fact or phrase.
std::optional<Strings> Wording::commandsFor(const Fact& input, std::string_view filter, std::string_view argument) const
{
    if (m_files == nullptr)
        return std::nullopt;
    const auto& environment = m_files->environment();
    if (filter == "reinstall")
        return reinstallCommands(environment, packagesIn(input));
    if (filter == "rebuild" || filter == "fromSource") {
        const auto& package = environment.package(packagesIn(input).front());
        if (filter == "fromSource" && !seemsBuiltHere(package))
            return Strings();
        return rebuildCommands(environment, package,
                               {.version = filter == "rebuild" ? "" : package.version,
                                .againstInstalled = !packages("otherSide").empty(),
                                .linkAsCxx = m_facts.has("isCxxRuntime")});
    }
    if (filter == "newer" || filter == "another")
        return otherReleaseCommands(environment, packagesIn(input),
                                    filter == "newer" ? ">" : "!=", packages("otherSide"));
    if (filter == "install") {
        const auto like = packagesIn(m_facts[argument]);
        return requirementCommands(environment, like.empty() ? PackageId::None : like.front(), names(input));
    }
    if (filter == "fromSystem")
        return systemInstallCommands(environment, systemPackagesIn(m_facts, environment.installation.system));
    if (filter == "delete") {
        const Shell shell(environment);
        const auto path = shell.path(m_files->realPath(std::get<BinaryId>(input.items.front())));
        return Strings{shell.line(shell.isWindows() ? Strings{"del", path} : Strings{"rm", "--", path})};
    }
    return std::nullopt;
}

std::vector<PackageId> Wording::packages(std::string_view phrase) const
{
    return packagesIn(valueOf(phrase));
}

// The filters that take a list as a whole come first. Any other is applied to each item.
Fact Wording::filtered(const Fact& input, std::string_view filter) const
{
    const auto name = filter.substr(0, filter.find(' '));
    const auto argument = filter.substr(std::min(filter.size(), name.size() + 1));
    const auto forms = split(argument, '/');
    if (name == "count")
        return counted(quantityOf(input), forms.front(), forms.size() > 1 ? forms.back() : "");
    if (name == "one")
        return quantityOf(input) == 1 ? forms.front() : forms.back();
    if (name == "join")
        return join(names(input), argument);
    if (name == "list")
        return listInWords(names(input), parseNumber(argument).value_or(input.items.size()));
    if (const auto commands = commandsFor(input, name, argument))
        return Shell(m_files->environment()).inTurn(*commands);
    Fact output;
    if (name == "first")
        output.items = {input.items.front()};
    else if (name == "rest")
        output.items = {input.items.begin() + 1, input.items.end()};
    else
        for (const auto& item : input.items)
            output.append(filteredItem(item, filter));
    return output;
}

// What stands between braces: "file|owner|reinstall".
Fact Wording::placeholder(std::string_view text) const
{
    const auto steps = split(text, '|');
    auto value = valueOf(steps.front());
    for (std::size_t i = 1; i < steps.size() && !value.items.empty(); ++i)
        value = filtered(value, steps[i]);
    return value;
}

// Nothing if a fact outside square brackets is unknown. A text that is just one placeholder keeps its items apart.
Fact Wording::expand(std::string_view text, bool withGaps) const
{
    if (text.starts_with('{') && text.find('}') == text.size() - 1)
        return placeholder(text.substr(1, text.size() - 2));
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '{' && text[at] != '[') {
            result += text[text[at] == '\\' ? ++at : at];
            continue;
        }
        const bool optional = text[at] == '[';
        const auto inner = text.substr(at + 1, text.find(optional ? ']' : '}', at) - at - 1);
        const auto value = optional ? expand(inner) : placeholder(inner);
        if (value.items.empty() && !optional && !withGaps)
            return {};
        result += listInWords(names(value));
        at += inner.size() + 1;
    }
    return result;
}

std::string Wording::sentence(std::string_view phrase) const
{
    auto value = valueOf(phrase);
    for (auto line = m_entry.lines.rbegin(); line != m_entry.lines.rend() && value.items.empty(); ++line)
        if (line->phrase == phrase && holds(*line))
            value = expand(line->text, true);
    return listInWords(names(value));
}

Strings Wording::sentences(std::string_view phrase) const
{
    Strings all;
    std::unordered_set<std::string> seen;
    for (const auto& line : m_entry.lines)
        if (line.phrase == phrase && holds(line))
            for (auto& sentence : names(expand(line.text)))
                if (seen.insert(sentence).second)
                    all.push_back(std::move(sentence));
    return all;
}

Finding wordFinding(const Diagnosis& diagnosis, Witness witness, const RuleContext* files)
{
    const Wording wording(entryFor(diagnosis.cause, witness), diagnosis.facts, files);
    const auto guesses = wording.sentences("guess");
    Finding finding{.kind = diagnosis.kind(),
                    .severity = diagnosis.severity,
                    .summary = wording.sentence("summary"),
                    .fix = wording.sentence("fix"),
                    .commands = guesses,
                    .loaderMessage =
                        diagnosis.failures.empty() ? wording.sentence("message") : diagnosis.failures.front().message,
                    .evidence = wording.sentences("evidence"),
                    .symbols = diagnosis.symbols,
                    .key = diagnosis.key,
                    .facts = diagnosis.facts,
                    .failures = diagnosis.failures};
    std::ranges::move(wording.sentences("sourceGuess"), std::back_inserter(finding.commands));
    finding.guesses = finding.commands.size();
    std::ranges::move(wording.sentences("command"), std::back_inserter(finding.commands));
    if (files != nullptr) {
        listIds(finding, diagnosis, *files);
        addMoves(finding, wording, guesses, files->environment());
    }
    // cmd and PowerShell have no common way to set a variable, and Windows has no ln.
    if (!finding.forWindows)
        std::ranges::move(wording.sentences("posixCommand"), std::back_inserter(finding.commands));
    return finding;
}

} // namespace ldscope
