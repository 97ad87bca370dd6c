#include "core/environment/installation/projects.h"

#include "core/base/paths.h"
#include "core/environment/installation/toml.h"
#include "core/environment/windows_paths.h"
#include "core/source/sha256.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace ldscope {
namespace {

using TomlView = toml::node_view<const toml::node>;

// A file that its own tool could not read says nothing.
toml::table parseToml(std::string_view text)
{
    auto parsed = toml::parse(text);
    return parsed ? std::move(parsed).table() : toml::table();
}

toml::table readToml(const Source& source, const std::string& path)
{
    return parseToml(source.readText(path).value_or(""));
}

Strings stringsIn(TomlView list)
{
    Strings all;
    if (const auto* items = list.as_array())
        for (const auto& item : *items)
            if (const auto text = item.value<std::string>())
                all.push_back(*text);
    return all;
}

void forEachKey(TomlView table, const auto& use)
{
    if (const auto* entries = table.as_table())
        for (const auto& [key, value] : *entries)
            use(std::string(key.str()), TomlView(value));
}

// Lists of requirements, as the standards have them.
void addStandardDependencies(std::vector<Declared>& all, const toml::table& manifest)
{
    const auto add = [&](TomlView list, const Strings& options) {
        for (auto& text : stringsIn(list))
            all.push_back({.text = std::move(text), .options = options});
    };
    add(manifest["project"]["dependencies"], {});
    add(manifest["tool"]["uv"]["dev-dependencies"], {"--dev"});
    forEachKey(manifest["project"]["optional-dependencies"],
               [&](const std::string& extra, TomlView list) { add(list, {"--optional", extra}); });
    for (const auto groups : {manifest["dependency-groups"], manifest["tool"]["pdm"]["dev-dependencies"]})
        forEachKey(groups, [&](const std::string& group, TomlView list) { add(list, {"--group", group}); });
}

// Poetry's and pixi's own tables, in which each key is a package. A bare version means just that one.
void addDependencyTable(std::vector<Declared>& all, TomlView table, bool conda, const Strings& options)
{
    forEachKey(table, [&](const std::string& name, TomlView value) {
        auto range = (value.is_table() ? value["version"] : value).value_or(std::string());
        if (range == "*")
            range.clear();
        const bool hasOperator = range.empty() || range.find_first_of("<>=!") == 0 || range.starts_with("~=");
        const auto* glue = hasOperator ? "" : range.find_first_of("^~") == 0 ? "@" : "==";
        if (name != "python")
            all.push_back({.text = name + glue + range, .conda = conda, .options = options});
    });
}

std::vector<Declared> dependenciesIn(const toml::table& manifest)
{
    std::vector<Declared> all;
    addStandardDependencies(all, manifest);
    const auto poetry = manifest["tool"]["poetry"];
    addDependencyTable(all, poetry["dependencies"], false, {});
    forEachKey(poetry["group"], [&](const std::string& group, TomlView table) {
        addDependencyTable(all, table["dependencies"], false, {"--group", group});
    });
    const auto addFeature = [&](TomlView feature, const Strings& options) {
        addDependencyTable(all, feature["dependencies"], true, options);
        addDependencyTable(all, feature["pypi-dependencies"], false, options);
    };
    for (const auto pixi : {TomlView(manifest), manifest["tool"]["pixi"]}) {
        addFeature(pixi, {});
        forEachKey(pixi["feature"],
                   [&](const std::string& name, TomlView feature) { addFeature(feature, {"--feature", name}); });
    }
    return all;
}

// Poetry names an environment PROJECT-HASH-pyX.Y, by the first six bytes of the SHA-256 of the project's folder.
bool isPoetrysNameFor(std::string_view name, const std::string& folder)
{
    const auto hex =
        sha256Of(MemoryFile(isOnDrive(folder) ? replaceAll(lowercase(folder.substr(1)), "/", "\\") : folder));
    std::array<char, 6> bytes{};
    for (std::size_t i = 0; hex && i < bytes.size(); ++i) {
        unsigned char byte = 0;
        std::from_chars(&(*hex)[2 * i], &(*hex)[(2 * i) + 2], byte, 16);
        bytes.at(i) = static_cast<char>(byte);
    }
    std::string encoded(8, '\0');
    simdutf::binary_to_base64(bytes.data(), bytes.size(), encoded.data(), simdutf::base64_url);
    return name.contains("-" + encoded + "-py");
}

// Only the .venv in a project is uv's. Poetry and PDM may keep the environment elsewhere.
std::optional<Project::Tool> toolOf(const Environment& environment, const std::string& folder)
{
    using enum Project::Tool;
    const auto& source = *environment.source;
    const bool isInProject = source.realPath(joinPath(folder, ".venv")) == environment.root;
    const auto namesIt = [&](const std::string& python) {
        return source.realPath(parentPath(parentPath(fromWindowsPath(trim(python))))) == environment.root;
    };
    std::vector<Project::Tool> tools;
    for (const auto tool : {Uv, Poetry, Pdm}) {
        if (!source.isFile(fmt::format("{}/{}.lock", folder, nameOf(tool))))
            continue;
        if (isInProject || (tool == Poetry && isPoetrysNameFor(fileName(environment.root), folder))
            || (tool == Pdm && source.readText(joinPath(folder, ".pdm-python")).transform(namesIt) == true))
            tools.push_back(tool);
    }
    if (tools.empty())
        return std::nullopt;
    // A project that has changed tools may still have the old lock.
    return std::ranges::max(tools, {}, [&](Project::Tool tool) {
        return std::ranges::count(environment.packages, nameOf(tool), &Package::installedBy);
    });
}

std::optional<Project> findPythonProject(const Environment& environment)
{
    Strings folders{std::string(parentPath(environment.root))};
    for (std::string_view above = environment.workingDirectory; above.size() > 1; above = parentPath(above))
        addUnique(folders, std::string(above));
    for (const auto& package : environment.packages)
        if (!package.editableRoot.empty())
            addUnique(folders, package.editableRoot);
    for (const auto& folder : folders)
        if (const auto tool = toolOf(environment, folder))
            return Project{*tool, joinPath(folder, "pyproject.toml"), fmt::format("{}/{}.lock", folder, nameOf(*tool))};
    return std::nullopt;
}

// Its environments are PROJECT/.pixi/envs/NAME. One that lies elsewhere is linked from there.
std::optional<Project> findPixiProject(const Environment& environment)
{
    const auto& source = *environment.source;
    const std::string name(fileName(environment.root));
    Strings folders{normalPath(joinPath(environment.root, "../../.."))};
    for (std::string_view above = environment.workingDirectory; above.size() > 1; above = parentPath(above))
        folders.emplace_back(above);
    for (const auto& folder : folders) {
        if (source.realPath(joinPath(folder, ".pixi/envs/" + name)) != environment.root)
            continue;
        const auto own = joinPath(folder, "pixi.toml");
        return Project{Project::Tool::Pixi, source.isFile(own) ? own : joinPath(folder, "pyproject.toml"),
                       joinPath(folder, "pixi.lock"), name};
    }
    return std::nullopt;
}

// Drops all but the tables and lists that hold dependencies, and any value that could be an address or a path.
bool keepOnlyDependencies(toml::node& node, bool isInsideOne)
{
    if (auto* items = node.as_array()) {
        for (auto item = items->begin(); item != items->end();)
            item = keepOnlyDependencies(*item, isInsideOne) ? std::next(item) : items->erase(item);
        return isInsideOne;
    }
    auto* table = node.as_table();
    if (table == nullptr)
        return isInsideOne && node.is_string() && !node.value_or(std::string_view()).contains('/');
    for (auto entry = table->begin(); entry != table->end();) {
        const auto key = entry->first.str();
        const bool kept = keepOnlyDependencies(entry->second,
                                               isInsideOne || key.contains("dependenc") || key.starts_with("requires"));
        entry = kept || (key == "project" && entry->second.is_table()) ? std::next(entry) : table->erase(entry);
    }
    return isInsideOne || !table->empty();
}

} // namespace

std::optional<Project> findProject(const Environment& environment)
{
    auto project = environment.kind == TargetKind::Conda ? findPixiProject(environment)
        : environment.kind == TargetKind::Venv           ? findPythonProject(environment)
                                                         : std::nullopt;
    if (!project || !environment.source->isFile(project->manifest))
        return std::nullopt;
    const auto manifest = readToml(*environment.source, project->manifest);
    // The root of a uv workspace may be no project itself, and then `uv add` has nothing to add to.
    if (project->tool == Project::Tool::Uv && !manifest.contains("project"))
        return std::nullopt;
    project->dependencies = dependenciesIn(manifest);
    project->python = manifest["project"]["requires-python"].value_or(
        manifest["tool"]["poetry"]["dependencies"]["python"].value_or(std::string()));
    return project;
}

StringMap<Locked> readLock(const Source& source, const Project& project)
{
    StringMap<Locked> all;
    const auto lock = project.tool == Project::Tool::Pixi ? toml::table() : readToml(source, project.lock);
    if (const auto* packages = lock["package"].as_array()) {
        for (const auto& node : *packages) {
            const TomlView package(node);
            auto& locked = all[normalPackageName(package["name"].value_or(std::string()))];
            locked.versions.push_back(package["version"].value_or(std::string()));
            const auto from = package["source"];
            const auto index = (from["type"] == "legacy" ? from["url"] : from["registry"]).value_or(std::string());
            if (index.contains("://"))
                locked.index = index;
        }
    }
    return all;
}

Strings pdmIndexes(const Source& source, const Project& project)
{
    Strings addresses;
    const auto manifest = readToml(source, project.manifest);
    if (const auto* sources = manifest["tool"]["pdm"]["source"].as_array())
        for (const auto& one : *sources)
            if (const auto url = TomlView(one)["url"].value<std::string>();
                url && !TomlView(one)["type"].value_or(std::string()).starts_with("find"))
                addresses.push_back(*url);
    return addresses;
}

std::optional<Strings> buildRequirements(const Source& source, const std::string& folder)
{
    const auto manifest = readToml(source, joinPath(folder, "pyproject.toml"));
    const auto list = manifest["build-system"]["requires"];
    return list.is_array() ? std::optional(stringsIn(list)) : std::nullopt;
}

std::string manifestInBrief(std::string_view text)
{
    auto manifest = parseToml(text);
    keepOnlyDependencies(manifest, false);
    std::ostringstream brief;
    brief << manifest;
    return brief.str();
}

} // namespace ldscope
