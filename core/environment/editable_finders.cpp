#include "core/environment/editable_finders.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/windows_paths.h"
#include "core/python/lexer.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace ldscope {
namespace {

using ModulePaths = std::map<std::string, std::string>; // a module's name, and its file or folder

// meson-python names only the build folder. There, Meson's plan gives each file's place in an installed package.
void readMesonPlan(const Source& source, const std::string& buildFolder, ModulePaths& modules)
{
    const auto text = source.readText(joinPath(buildFolder, "meson-info/intro-install_plan.json")).value_or("");
    auto plan = nlohmann::json::parse(text, nullptr, false);
    for (auto& section : plan) {
        if (!section.is_object())
            continue;
        for (auto entry = section.begin(); entry != section.end(); ++entry) {
            if (!entry->is_object() || !(*entry)["destination"].is_string())
                continue;
            const auto destination = replaceAll((*entry)["destination"].get<std::string>(), "\\", "/");
            const auto leaf = fileName(destination);
            if ((!destination.starts_with("{py_platlib}/") && !destination.starts_with("{py_purelib}/"))
                || (leaf.contains('.') && !leaf.ends_with(".py") && !isLibraryName(leaf)))
                continue;
            const auto start = destination.find('/') + 1;
            const auto end = destination.size() - leaf.size() + stemOf(leaf).size();
            auto name = replaceAll(destination.substr(start, end - start), "/", ".");
            if (name.ends_with(".__init__"))
                name.resize(name.rfind('.'));
            modules.emplace(name, entry.key());
        }
    }
}

// setuptools writes `MAPPING = {'name': '/folder'}`, and scikit-build-core `install({'name': 'file'}, …)`.
ModulePaths modulesNamedIn(const Source& source, std::string_view settings)
{
    ModulePaths modules;
    python::LineReader reader(settings);
    while (const auto line = reader.next()) {
        const auto tokens = python::tokenize(line->text);
        for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
            if (!tokens[i].isString())
                continue;
            if (i + 2 < tokens.size() && tokens[i + 1].is(":") && tokens[i + 2].isString())
                modules.emplace(tokens[i].text, tokens[i + 2].text);
            else if (const auto path = fromWindowsPath(tokens[i].text); tokens[i - 1].is(",") && path.starts_with('/'))
                readMesonPlan(source, path, modules);
        }
    }
    return modules;
}

// The path from which Python would find the module, if it added the suffix: a package's folder, or a file's stem.
std::string placeOfModule(const std::string& path)
{
    const auto name = fileName(path);
    if (!name.ends_with(".py") && !isLibraryName(name))
        return path;
    return stemOf(name) == "__init__" ? std::string(parentPath(path)) : joinPath(parentPath(path), stemOf(name));
}

} // namespace

bool isEditableFinder(std::string_view name)
{
    static constexpr std::array patterns{"__editable__*_finder.py", "_*_editable.py", "_editable_skbc_*.py",
                                         "_*_editable_loader.py"};
    return name.starts_with('_')
        && std::ranges::any_of(patterns, [&](std::string_view pattern) { return matchesGlob(pattern, name); });
}

std::string finderSettings(std::string_view code)
{
    static constexpr std::array starts{"MAPPING", "install", "finder"};
    std::string settings;
    python::LineReader reader(code);
    while (const auto line = reader.next())
        if (std::ranges::contains(starts, python::leadingName(line->text)))
            settings.append(trim(line->text)).append("\n");
    return settings;
}

Strings addEditableModules(Environment& environment, const std::string& siteFolder, std::string_view code)
{
    const auto& source = *environment.source;
    Strings folders;
    // A package comes before its modules, and those that lie in its folder need no entry.
    for (const auto& [name, written] : modulesNamedIn(source, finderSettings(code))) {
        const auto given = normalPath(joinPath(siteFolder, fromWindowsPath(written)));
        const auto path = source.realPath(given).value_or(given);
        const auto place = placeOfModule(path);
        const auto top = environment.editableModules.find(name.substr(0, name.find('.')));
        if (top != environment.editableModules.end()
            && place == top->second + replaceAll(name.substr(top->first.size()), ".", "/"))
            continue;
        environment.editableModules.emplace(name, place);
        if (source.isDirectory(place))
            addUnique(folders, place);
        else if (isLibraryName(fileName(path)) && source.isFile(path))
            environment.files.push_back(path);
    }
    return folders;
}

} // namespace ldscope
