#include "core/environment/import_path.h"

#include "core/base/paths.h"
#include "core/environment/editable_finders.h"
#include "core/environment/file_names.h"
#include "core/environment/windows_paths.h"

#include <algorithm>
#include <re2/re2.h>

namespace ldscope {
namespace {

// Returns the folders that the file adds to the import path.
Strings addPathFile(Environment& environment, const std::string& path, std::string_view text)
{
    const auto& source = *environment.source;
    const auto file = source.realPath(path).value_or(path);
    const std::string site(parentPath(path));
    Strings added;
    for (const auto line : lines(text)) {
        if (line.starts_with("import ") || line.starts_with("import\t")) {
            environment.startupCode.push_back({file, std::string(line), environment.importPath.size()});
        } else if (!trim(line).empty() && !line.starts_with('#')) {
            const auto folder =
                source.realPath(trim(line).contains('\\') ? WindowsPaths(source).find(trim(line), site)
                                                          : normalPath(joinPath(site, fromWindowsPath(trim(line)))));
            if (folder && source.isDirectory(*folder))
                addUnique(added, *folder);
        }
    }
    if (const auto byCode = environment.addedByCode.find(file); byCode != environment.addedByCode.end())
        added.insert(added.end(), byCode->second.begin(), byCode->second.end());
    for (const auto& folder : added)
        addUnique(environment.importPath, folder);
    return added;
}

} // namespace

Strings pythonPathFolders(const Environment& environment)
{
    Strings folders;
    if (const auto extra = environment.variables.find("PYTHONPATH"); extra != environment.variables.end())
        for (const auto& entry : splitPathList(extra->second))
            if (const auto real = environment.source->realPath(joinPath(environment.workingDirectory, entry)))
                addUnique(folders, *real);
    return folders;
}

// The folder may be a whole project or the user's home, so only what Python can import from it is scanned.
void addPythonPathFolder(Environment& environment, const std::string& folder)
{
    const auto& source = *environment.source;
    addUnique(environment.importPath, folder);
    for (const auto& entry : source.entries(folder)) {
        const auto path = joinPath(folder, entry.name);
        if (entry.name.ends_with(".libs") || (isIdentifier(entry.name) && source.isFile(joinPath(path, "__init__.py"))))
            environment.scanRoots.push_back(path);
        else if (isLibraryName(entry.name) && isIdentifier(stemOf(entry.name)))
            environment.files.push_back(path);
    }
}

std::string_view startupImportOf(std::string_view line)
{
    static const RE2 bareImport(R"(import [\w.]+\s*)");
    return RE2::FullMatch(line, bareImport) ? trim(line.substr(line.find(' '))) : "";
}

Strings addSiteFolder(Environment& environment, const std::string& folder)
{
    const auto& source = *environment.source;
    addUnique(environment.importPath, folder);
    addUnique(environment.sitePackages, folder);
    Strings added;
    for (const auto& entry : source.entries(folder)) {
        const bool isFinder = isEditableFinder(entry.name);
        if (!isFinder && (!entry.name.ends_with(".pth") || entry.name.starts_with('.')))
            continue;
        const auto text = source.readText(joinPath(folder, entry.name));
        if (!text) {
            environment.unreadable.push_back(text.error().message);
        } else if (isFinder) {
            std::ranges::move(addEditableModules(environment, folder, *text), std::back_inserter(added));
        } else {
            std::ranges::move(addPathFile(environment, joinPath(folder, entry.name), *text), std::back_inserter(added));
        }
    }
    return added;
}

} // namespace ldscope
