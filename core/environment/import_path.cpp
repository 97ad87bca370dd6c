#include "core/environment/import_path.h"

#include "core/base/paths.h"
#include "core/environment/windows_paths.h"
#include "core/python/lexer.h"

#include <re2/re2.h>

namespace ldscope {
namespace {

// setuptools writes `MAPPING = {'name': '/source/folder', …}` into the finder of an editable install.
void readEditableMapping(Environment& environment, std::string_view code, Strings& added)
{
    python::LineReader reader(code);
    while (const auto line = reader.next()) {
        if (python::leadingName(line->text) != "MAPPING")
            continue;
        const auto tokens = python::tokenize(line->text);
        for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
            if (!tokens[i].isString() || !tokens[i + 1].is(":") || !tokens[i + 2].isString())
                continue;
            const auto path = normalPath(fromWindowsPath(tokens[i + 2].text));
            const auto real = environment.source->realPath(path);
            environment.editableModules.emplace(tokens[i].text, real.value_or(path));
            if (environment.source->isDirectory(path))
                addUnique(added, real.value_or(path));
        }
        return;
    }
}

} // namespace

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
        const bool isFinder = entry.name.starts_with("__editable__") && entry.name.ends_with("_finder.py");
        if (!isFinder && (!entry.name.ends_with(".pth") || entry.name.starts_with('.')))
            continue;
        const auto text = source.readText(joinPath(folder, entry.name));
        if (!text) {
            environment.unreadable.push_back(text.error().message);
        } else if (isFinder) {
            readEditableMapping(environment, *text, added);
        } else {
            for (const auto line : lines(*text)) {
                if (trim(line).empty() || line.starts_with('#') || line.starts_with("import ")
                    || line.starts_with("import\t"))
                    continue;
                const auto path = source.realPath(trim(line).contains('\\')
                                                      ? WindowsPaths(source).find(trim(line), folder)
                                                      : normalPath(joinPath(folder, fromWindowsPath(trim(line)))));
                if (path && source.isDirectory(*path)) {
                    addUnique(environment.importPath, *path);
                    addUnique(added, *path);
                }
            }
        }
    }
    return added;
}

} // namespace ldscope
