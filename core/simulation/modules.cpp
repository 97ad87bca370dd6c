#include "core/simulation/modules.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/packages/requirements.h"
#include "core/facts/table.h"
#include "core/simulation/python_abi.h"
#include "core/source/entries_starting_with.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace ldscope {
namespace {

bool isStandardName(std::string_view name)
{
    static const auto table = factTable("python_modules");
    return std::ranges::binary_search(table, name, {}, [](const auto& row) { return row.front(); });
}

bool hasSubmodules(const Module& module)
{
    return module.kind == Module::Kind::Package || module.kind == Module::Kind::Namespace;
}

// "..b" in the module a.x.y is "a.b". Empty if it climbs too far.
std::string absoluteName(const Module& from, std::string_view name)
{
    const auto dots = std::min(name.find_first_not_of('.'), name.size());
    if (dots == 0)
        return std::string(name);
    std::string_view base = from.name;
    for (std::size_t level = from.kind == Module::Kind::Package ? 1 : 0; level < dots; ++level) {
        if (!base.contains('.'))
            return {};
        base = base.substr(0, base.rfind('.'));
    }
    return std::string(base) + (dots == name.size() ? "" : ".") + std::string(name.substr(dots));
}

} // namespace

bool ModuleSet::insert(ModuleId id)
{
    if (contains(id))
        return false;
    m_bits.resize(std::max(m_bits.size(), indexOf(id) + 1));
    m_bits[indexOf(id)] = true;
    return true;
}

Modules::Modules(const Environment& environment)
    : Modules(environment, std::make_shared<Scans>(environment))
{
}

Modules::Modules(const Environment& environment, std::shared_ptr<Scans> scans)
    : m_environment(environment)
    , m_scans(std::move(scans))
{
    for (const auto& folder : environment.importPath)
        addToImportPath(folder);
}

void Modules::addToImportPath(const std::string& folder)
{
    m_importPath.push_back(folder);
    for (const auto& entry : m_environment.source->entries(folder))
        if (auto& folders = m_foldersByStem[entry.name.substr(0, entry.name.find('.'))];
            folders.empty() || folders.back() != folder)
            folders.push_back(folder);
}

std::span<const Entry> Modules::entriesNamedLike(const std::string& folder, std::string_view stem)
{
    return entriesStartingWith(*m_environment.source, folder, std::string(stem) + '.');
}

bool Modules::isExtensionSuffix(std::string_view suffix) const
{
    if (m_environment.interpreter)
        return std::ranges::contains(m_environment.interpreter->extensionSuffixes, suffix);
    const auto plain = m_environment.platform.traits().extensionSuffix;
    return suffix == plain || (hasAbiTag(suffix) && suffix.ends_with(plain));
}

bool Modules::isStandardFolder(const std::string& folder)
{
    const auto name = fileName(folder);
    const auto isOs = [](const Entry& entry) { return entry.name == "os.py" || entry.name == "os.pyc"; };
    return name == "lib-dynload" || name == "DLLs" || std::ranges::any_of(entriesNamedLike(folder, "os"), isOs);
}

// An extension beats a source file, and among extensions the most specific suffix wins.
bool Modules::findFile(Module& module, const std::string& folder, std::string_view stem)
{
    const Entry* best = nullptr;
    std::size_t bestRank = 0;
    for (const auto& entry : entriesNamedLike(folder, stem)) {
        const auto suffix = std::string_view(entry.name).substr(stem.size());
        std::size_t rank = suffix == ".py" ? 2 : static_cast<std::size_t>(suffix == ".pyc");
        if (isExtensionSuffix(suffix))
            rank = 2 + suffix.size();
        const bool isFile = entry.kind == EntryKind::File
            || (rank > 0 && entry.kind == EntryKind::Symlink
                && m_environment.source->isFile(joinPath(folder, entry.name)));
        if (rank > bestRank && isFile) {
            best = &entry;
            bestRank = rank;
        }
    }
    if (best != nullptr) {
        module.file = joinPath(folder, best->name);
        module.native = bestRank > 2;
    }
    return best != nullptr;
}

bool Modules::findIn(Module& module, const std::string& folder, std::string_view leaf)
{
    const auto& entries = m_environment.source->entries(folder);
    const auto entry = std::ranges::lower_bound(entries, leaf, {}, &Entry::name);
    const auto below = joinPath(folder, leaf);
    const bool isFolder = entry != entries.end() && entry->name == leaf
        && (entry->kind == EntryKind::Directory || m_environment.source->isDirectory(below));
    if (isFolder && findFile(module, below, "__init__")) {
        module.kind = Module::Kind::Package;
        module.folders = {below};
    } else if (findFile(module, folder, leaf)) {
        module.kind = module.native ? Module::Kind::Extension : Module::Kind::Source;
        module.folders.clear();
    } else if (isFolder) {
        module.kind = Module::Kind::Namespace;
        module.folders.push_back(below);
    }
    return !module.file.empty();
}

const Strings& Modules::foldersThatMayHold(ModuleId parent, std::string_view leaf) const
{
    static const Strings none;
    if (parent != ModuleId::None)
        return at(parent).folders;
    const auto found = m_foldersByStem.find(leaf);
    return found == m_foldersByStem.end() ? none : found->second;
}

ModuleId Modules::child(ModuleId parent, std::string_view leaf)
{
    const auto id = static_cast<ModuleId>(m_modules.size());
    const bool isTop = parent == ModuleId::None;
    const auto [known, isNew] = m_byName.try_emplace((isTop ? "" : at(parent).name + '.') + std::string(leaf), id);
    if (!isNew)
        return known->second;

    Module module{.name = known->first, .parent = parent, .top = isTop ? id : at(parent).top};
    module.standard = !isTop && at(parent).standard;
    for (const auto& folder : foldersThatMayHold(parent, leaf)) {
        if (findIn(module, folder, leaf)) {
            module.standard = module.standard || (isTop && isStandardFolder(folder));
            break;
        }
    }
    const auto editable = m_environment.editableModules.find(module.name);
    if (module.file.empty() && editable != m_environment.editableModules.end())
        findIn(module, std::string(parentPath(editable->second)), fileName(editable->second));
    if (isTop && module.file.empty() && isStandardName(leaf))
        module = {.name = module.name, .kind = Module::Kind::Builtin, .top = id, .standard = true};
    else if (!isTop && !hasSubmodules(at(parent)))
        module.kind = at(parent).kind == Module::Kind::Absent ? Module::Kind::Absent : Module::Kind::Builtin;
    m_modules.push_back(std::move(module));
    return id;
}

ModuleId Modules::find(std::string_view name)
{
    if (const auto known = m_byName.find(name); known != m_byName.end())
        return known->second;
    constexpr std::size_t deepest = 64;
    auto id = ModuleId::None;
    for (const auto part : split(name, '.') | std::views::take(deepest))
        id = child(id, part);
    return id;
}

void Modules::addFolder(ModuleId package, const std::string& folder)
{
    auto& folders = package == ModuleId::None ? m_importPath : edit(package).folders;
    if (std::ranges::contains(folders, folder) || !m_environment.source->isDirectory(folder))
        return;
    if (package == ModuleId::None) {
        addToImportPath(folder);
        m_addedToPath.insert(folder);
    } else {
        folders.push_back(folder);
    }
    // A module comes after its parent here, so one pass also finds those below a package that has just appeared.
    for (auto& module : m_modules) {
        if (module.kind != Module::Kind::Absent)
            continue;
        for (const auto& place : foldersThatMayHold(module.parent, lastPartOf(module.name)))
            if (findIn(module, place, lastPartOf(module.name)))
                break;
        if (module.kind != Module::Kind::Absent) {
            module.source = nullptr;
            module.stepIndex.reset();
        }
    }
}

bool Modules::isOnlyOnOthersPath(ModuleId module, const Strings& added) const
{
    const auto& top = at(at(module).top);
    if (m_addedToPath.empty() || top.standard || m_environment.editableModules.contains(top.name))
        return false;
    const auto& folders = foldersThatMayHold(ModuleId::None, top.name);
    return !folders.empty() && std::ranges::all_of(folders, [&](const std::string& folder) {
        return m_addedToPath.contains(folder) && !std::ranges::contains(added, folder);
    });
}

ModuleId Modules::script(const std::string& path, std::string_view name)
{
    const auto& source = *m_environment.source;
    if (const auto id = name.empty() ? ModuleId::None : find(name);
        id != ModuleId::None && source.realPath(at(id).file).value_or("") == source.realPath(path).value_or(path))
        return id;
    const auto id = static_cast<ModuleId>(m_modules.size());
    m_modules.push_back({.name = "__main__", .kind = Module::Kind::Source, .top = id, .file = path});
    return id;
}

const PythonFile& Modules::sourceOf(ModuleId id)
{
    auto& module = edit(id);
    if (module.source != nullptr)
        return *module.source;
    // A package that checks the version of another does so at its top.
    const bool looksForVersions = !module.standard && module.kind == Module::Kind::Package
        && (module.parent == ModuleId::None || at(module.parent).kind == Module::Kind::Namespace);
    module.source = &m_scans->of(module.file, {.forEvaluation = !module.standard, .forVersions = looksForVersions});
    module.program = module.source->program;
    module.imported.resize(module.source->facts.steps.size());
    return *module.source;
}

const Module::StepIndex& Modules::stepIndexOf(ModuleId id)
{
    const auto& all = steps(id);
    auto& index = edit(id).stepIndex;
    if (index)
        return *index;
    index.emplace();
    for (std::uint32_t i = 0; i < all.size(); ++i) {
        index->byFunction[all[i].function].push_back(i);
        if (all[i].kind == PythonStep::Kind::Import)
            index->imports.push_back(i);
    }
    return *index;
}

std::span<const std::uint32_t> Modules::stepsIn(ModuleId id, std::string_view function)
{
    const auto& byFunction = stepIndexOf(id).byFunction;
    const auto found = byFunction.find(function);
    return found == byFunction.end() ? std::span<const std::uint32_t>() : found->second;
}

// A wrapper of a library is small or flat, lists a binary, or requires cffi. Any other package would be read at length
// for nothing.
int Modules::surfaceDepth(ModuleId module)
{
    constexpr std::size_t fewSteps = 12;
    auto& top = edit(at(module).top);
    if (top.surfaceDepth != 0)
        return top.surfaceDepth;
    const auto mayLoad = [&](const Package& package) {
        return std::ranges::contains(package.topLevel, top.name)
            && (!package.nativeFiles.empty() || std::ranges::contains(package.requiresDist, "cffi", requirementName));
    };
    const auto isFlat = [&](const std::string& folder) {
        return std::ranges::none_of(m_environment.source->entries(folder), [](const Entry& entry) {
            return entry.kind == EntryKind::Directory && entry.name != "__pycache__";
        });
    };
    const bool goesDeep = steps(top.top).size() <= fewSteps || std::ranges::all_of(top.folders, isFlat)
        || std::ranges::any_of(m_environment.packages, mayLoad);
    return top.surfaceDepth = goesDeep && !sourceOf(top.top).isStepsOnly ? 3 : 1;
}

const std::vector<Module::Imported>& Modules::importedBy(ModuleId id, std::size_t step)
{
    const auto& statement = steps(id)[step];
    auto& imported = edit(id).imported[step];
    if (imported)
        return *imported;
    imported.emplace();
    const auto name = statement.kind == PythonStep::Kind::Import ? absoluteName(at(id), statement.name) : "";
    if (name.empty())
        return *imported;
    const auto base = find(name);
    imported->push_back({base, true});
    if (!hasSubmodules(at(base)))
        return *imported;
    for (const auto& word : statement.words)
        if (mayBeSubmodule(base, word, id))
            imported->push_back({child(base, word), false});
    return *imported;
}

bool Modules::mayBeSubmodule(ModuleId package, std::string_view name, ModuleId importer)
{
    const auto hasEntry = [&](const std::string& folder) {
        return std::ranges::any_of(entriesStartingWith(*m_environment.source, folder, name), [&](const Entry& entry) {
            return entry.name.size() == name.size() || entry.name[name.size()] == '.';
        });
    };
    return isIdentifier(name)
        && (package == importer || name == "_C" || std::ranges::any_of(at(package).folders, hasEntry));
}

void Modules::prefetch(const std::vector<ModuleId>& roots, Reach reach, const Job& job, std::size_t spareCores)
{
    ModuleSet seen;
    std::size_t count = 0;
    std::vector<ModuleId> level;
    const auto add = [&](ModuleId id) {
        for (; id != ModuleId::None && seen.insert(id); id = at(id).parent)
            if (at(id).source == nullptr)
                level.push_back(id);
    };
    std::ranges::for_each(roots, add);
    for (int depth = 0; !level.empty(); ++depth) {
        job.report("Reading Python files", count += level.size());
        const auto current = std::exchange(level, {});
        parallelFor(current.size(), [&](std::size_t i) { sourceOf(current[i]); }, job.stop, spareCores);
        if (job.stopped())
            return;
        for (const auto id : current)
            for (std::size_t step = 0; step < steps(id).size(); ++step)
                if (steps(id)[step].function.empty() && steps(id)[step].handlerOf == 0)
                    for (const auto& imported : importedBy(id, step))
                        if (reach == Reach::Everything
                            || (at(imported.module).top == at(id).top && depth < surfaceDepth(id)))
                            add(imported.module);
    }
}

// The background has a Modules of its own, and shares only the scans. So timing decides who scans a file, and nothing
// else.
std::future<void> Modules::readAhead(const std::stop_token& stop) const
{
    return std::async(std::launch::async, [&environment = m_environment, scans = m_scans, stop] {
        constexpr std::size_t forTheReplay = 1; // it takes longest, so it should never wait for a core
        Modules scout(environment, scans);
        scout.prefetch(scout.packagesWithLibraries(), Reach::Everything, {stop}, forTheReplay);
        if (environment.focus.empty())
            scout.prefetch(scout.topLevel(), Reach::Surface, {stop}, forTheReplay);
    });
}

// A guess from names alone, so that scanning can start before the binaries are read.
std::vector<ModuleId> Modules::packagesWithLibraries()
{
    std::set<std::string> names;
    const Strings focus{m_environment.focus};
    for (const auto& path : m_environment.focus.empty() ? m_environment.files : focus)
        if (const auto name = isLibraryName(fileName(path)) ? nameOfFile(path) : ""; name.contains('.'))
            names.emplace(name.substr(0, name.find('.')));
    std::vector<ModuleId> packages;
    for (const auto& name : names)
        if (const auto id = find(name); !at(id).standard)
            packages.push_back(id);
    return packages;
}

std::string Modules::nameOfFile(std::string_view path) const
{
    std::string best;
    const auto consider = [&](std::string_view relative, const std::string& prefix) {
        const auto stem = stemOf(fileName(relative));
        const auto dotted = relative.substr(0, relative.size() - fileName(relative).size() + stem.size());
        if (!std::ranges::all_of(split(dotted, '/'), isIdentifier))
            return;
        auto name = prefix + replaceAll(dotted, "/", ".");
        if (name.ends_with(".__init__"))
            name.resize(name.rfind('.'));
        if (best.empty() || name.size() < best.size())
            best = std::move(name);
    };
    for (const auto& folder : m_environment.importPath)
        if (isInside(path, folder))
            consider(relativeTo(path, folder), "");
    for (const auto& [name, folder] : m_environment.editableModules)
        if (isInside(path, folder))
            consider(relativeTo(path, folder), name + '.');
    return best;
}

std::string Modules::namesOf(const std::vector<ModuleId>& modules) const
{
    Strings names;
    for (const auto id : modules)
        names.push_back(at(id).name);
    return join(names, ", ");
}

std::vector<ModuleId> Modules::topLevel()
{
    std::set<std::string, std::less<>> names;
    for (const auto& folder : m_environment.importPath) {
        if (isStandardFolder(folder))
            continue;
        // Loose files in a project's folder are scripts, such as setup.py.
        const bool isSite = std::ranges::contains(m_environment.sitePackages, folder);
        for (const auto& entry : m_environment.source->entries(folder))
            if (!entry.name.contains('.') || (isSite && entry.name.ends_with(".py")))
                names.emplace(stemOf(entry.name));
    }
    for (const auto& [name, folder] : m_environment.editableModules)
        names.insert(name);
    std::vector<ModuleId> found;
    for (const auto& name : names)
        if (isIdentifier(name))
            if (const auto id = find(name); !at(id).file.empty() && !at(id).standard)
                found.push_back(id);
    return found;
}

std::vector<ModuleId> Modules::sourcesIn(ModuleId package)
{
    std::vector<ModuleId> found{package};
    for (const auto& folder : at(package).folders)
        for (const auto& entry : m_environment.source->entries(folder))
            if (entry.name.ends_with(".py") && !entry.name.starts_with("__") && isIdentifier(stemOf(entry.name)))
                found.push_back(child(package, stemOf(entry.name)));
    return found;
}

Strings Modules::filesNamedLike(ModuleId module)
{
    const auto leaf = lastPartOf(at(module).name);
    Strings files;
    for (const auto& folder : foldersThatMayHold(at(module).parent, leaf))
        for (const auto& entry : entriesNamedLike(folder, leaf))
            files.push_back(joinPath(folder, entry.name));
    return files;
}

} // namespace ldscope
