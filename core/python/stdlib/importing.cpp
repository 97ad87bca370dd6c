#include "core/base/paths.h"
#include "core/python/stdlib/stdlib.h"

// importlib, with its metadata and resources, and sys.modules.
namespace ldscope::python {
namespace {

bool isNativeFile(std::string_view path)
{
    return path.ends_with(".so") || path.ends_with(".pyd") || path.ends_with(".dylib") || path.ends_with(".dll");
}

Value makeSpec(Evaluator& evaluator, const Value& name, const Value& file, const Value& folders = Value::none())
{
    return evaluator.record("spec",
                            {{"name", name},
                             {"origin", file},
                             {"submodule_search_locations", folders},
                             {"loader", evaluator.record("loader", {{"path", file}})}});
}

// The name that import_module or find_spec means; empty if it is not known.
std::string nameAskedFor(Evaluator& evaluator, const Arguments& arguments)
{
    const auto name = arguments.get(0, "name", {});
    const auto package = arguments.get(1, "package");
    if (!name.isString() || (name.text.starts_with('.') && !package.isString()))
        return {};
    return evaluator.absoluteName(name.text, package.text);
}

Value findSpec(Evaluator& e, const Arguments& a)
{
    const auto name = nameAskedFor(e, a);
    if (name.empty() || (name.contains('.') && e.importModule(name.substr(0, name.rfind('.'))).isUnknown()))
        return {};
    return e.canFind(name) ? specOf(e, name) : Value::none();
}

Value loadFile(Evaluator& e, const Value& file)
{
    return e.forEach(file, [&](const Value& path) {
        if (!path.isPathLike())
            return e.skipCall("", true);
        auto failure = isNativeFile(path.text) ? e.load({.name = path.text, .asModule = true}) : nullptr;
        return failure && failure->isSure ? e.raise(std::move(failure)) : Value();
    });
}

Value findInFolder(Evaluator& e, const Arguments& a)
{
    const auto folder = e.attribute(a[0], "path");
    if (!folder.isPathLike() || !a[1].isString() || e.system().extensionSuffixes.empty())
        return {};
    for (const auto& suffix : e.system().extensionSuffixes)
        if (const auto path = joinPath(e.system().locate(folder.text).found, a[1].text + suffix);
            e.system().source->isFile(path))
            return makeSpec(e, a[1], Value::string(path));
    e.addClue(
        {.kind = Clue::Kind::File, .name = joinPath(folder.text, a[1].text + e.system().extensionSuffixes.back())});
    return Value::none();
}

// The packages and Python files in the folders. Each counts only as possible, since code that loops over them mostly
// looks for plugins, and does without those that fail.
Value listModules(Evaluator& e, const Arguments& a)
{
    auto& system = e.system();
    const auto prefix = a.get(1, "prefix", Value::string(""));
    Object all{.isVague = true, .isOpen = true};
    for (const auto& folder : e.itemsOf(a.get(0, "path")).items) {
        if (!folder.isPathLike() || !prefix.isString())
            continue;
        const auto path = system.locate(folder.text).found;
        const auto finder = e.record("SourceFinder", {{"path", Value::string(path)}});
        for (const auto& entry : system.source->entries(path)) {
            const bool isPackage = system.source->isFile(joinPath(path, entry.name + "/__init__.py"));
            const auto name = entry.name.substr(0, entry.name.find('.'));
            if (e.spend() && name != "__init__" && entry.name == name + (isPackage ? "" : ".py"))
                all.items.push_back(
                    e.list({finder, Value::string(prefix.text + name), Value::truth(isPackage)}, Object::Kind::Tuple));
        }
    }
    return e.make(std::move(all));
}

// Running such a file by hand does to the process what importing it by its full name would.
Value findListedModule(Evaluator& e, const Arguments& a)
{
    const auto folder = e.attribute(a[0], "path").text;
    for (const auto& root : e.system().importPath) {
        if (!a[1].isString() || folder == root || !isInside(folder, root))
            continue;
        const auto name =
            replaceAll(relativeTo(folder, root), "/", ".") + '.' + a[1].text.substr(a[1].text.rfind('.') + 1);
        if (const auto info = e.system().findModule(name); info.kind == ModuleInfo::Kind::Present)
            return e.record("spec",
                            {{"name", a[1]},
                             {"origin", Value::string(info.file)},
                             {"loader", e.record("SourceLoader", {{"name", Value::string(name)}})}});
    }
    return {};
}

Value versionOfDistribution(Evaluator& e, const Arguments& a)
{
    const auto [version, isSure] =
        a[0].isString() ? e.system().versionOfDistribution(a[0].text) : Lookup{.isSure = false};
    if (!isSure)
        return {};
    if (version.empty())
        return e.raise("PackageNotFoundError", a[0]);
    e.addClue({.kind = Clue::Kind::Version, .name = a[0].text, .detail = version});
    return Value::string(version);
}

Value folderOfPackage(Evaluator& e, const Arguments& a)
{
    if (!a[0].isString() && !a[0].is(Value::Kind::Module))
        return {};
    const auto info = e.system().findModule(a[0].text);
    if (info.folders.size() == 1)
        return Value::string(info.folders.front(), Value::Kind::Path);
    return info.file.empty() ? Value() : Value::string(parentPath(info.file), Value::Kind::Path);
}

Value fileOfObject(Evaluator& e, const Arguments& a)
{
    if (a[0].is(Value::Kind::Module))
        return e.attribute(a[0], "__file__");
    const auto* scope = e.heap().find(a[0], Object::Kind::Function);
    while (scope != nullptr && scope->name.empty())
        scope = e.heap().find(scope->parent);
    return scope == nullptr ? Value() : e.attribute(Value::string(scope->name, Value::Kind::Module), "__file__");
}

} // namespace

Value specOf(Evaluator& evaluator, const std::string& module)
{
    const auto info = evaluator.system().findModule(module);
    if (info.kind != ModuleInfo::Kind::Present)
        return info.kind == ModuleInfo::Kind::Absent ? Value::none() : Value();
    return makeSpec(evaluator, Value::string(module), info.file.empty() ? Value::none() : Value::string(info.file),
                    info.folders.empty() ? Value::none() : evaluator.list(stringValues(info.folders)));
}

// Which standard modules are there depends on imports that are not followed, but for those that start Python.
Value importedModule(Evaluator& evaluator, const Value& name)
{
    if (!name.isString())
        return {};
    if (name.text == "site" || name.text == "os" || name.text == "sys")
        return Value::builtin(name.text);
    const auto kind = evaluator.system().findModule(name.text).kind;
    const auto isImported = evaluator.effects().isImported(name.text);
    if (kind == ModuleInfo::Kind::Standard || !isImported || (*isImported && kind != ModuleInfo::Kind::Present))
        return {};
    return *isImported ? Value::string(name.text, Value::Kind::Module) : Value::none();
}

void addImportedModule(Evaluator& evaluator, const Value& name)
{
    if (evaluator.isQuiet())
        return;
    for (const auto& one : evaluator.heap().alternatives(name))
        if (one.isString())
            evaluator.effects().addModule(one.text);
        else
            evaluator.effects().hideImports(false);
}

Models importingModels()
{
    return {
        {"importlib.import_module",
         [](Evaluator& e, const Arguments& a) {
             const auto name = nameAskedFor(e, a);
             return name.empty() ? e.skipCall("", false) : e.importModule(name);
         }},
        {"__import__",
         [](Evaluator& e, const Arguments& a) {
             if (!a[0].isString() || e.heap().truthOf(a.get(4, "level")) != false)
                 return e.skipCall("", false);
             auto module = e.importModule(a[0].text);
             const auto wantsLeaf = e.heap().truthOf(a.get(3, "fromlist"));
             if (wantsLeaf != false)
                 return wantsLeaf ? module : Value();
             return e.importModule(a[0].text.substr(0, a[0].text.find('.')));
         }},
        {"importlib.util.find_spec pkgutil.find_loader", findSpec},
        {"importlib.util.spec_from_file_location",
         [](Evaluator& e, const Arguments& a) { return makeSpec(e, a[0], e.heap().textOf(a.get(1, "location", {}))); }},
        {"importlib.util.module_from_spec",
         [](Evaluator& e, const Arguments& a) { return loadFile(e, e.attribute(a[0], "origin")); }},
        {"imp.load_dynamic", [](Evaluator& e, const Arguments& a) { return loadFile(e, a[1]); }},
        {"importlib.machinery.ExtensionFileLoader",
         [](Evaluator& e, const Arguments& a) { return e.record("loader", {{"path", a.get(1, "path", {})}}); }},
        {"importlib.util.spec_from_loader",
         [](Evaluator& e, const Arguments& a) { return makeSpec(e, a[0], e.attribute(a.get(1, "loader"), "path")); }},
        {"loader.load_module", [](Evaluator& e, const Arguments& a) { return loadFile(e, e.attribute(a[0], "path")); }},
        {"importlib.machinery.FileFinder",
         [](Evaluator& e, const Arguments& a) { return e.record("FileFinder", {{"path", a[0]}}); }},
        {"FileFinder.find_spec", findInFolder},
        {"pkgutil.iter_modules", listModules},
        {"pkgutil.extend_path",
         [](Evaluator& e, const Arguments& a) { return e.make({.items = e.itemsOf(a[0]).items, .isOpen = true}); }},
        {"SourceFinder.find_spec", findListedModule},
        {"SourceLoader.exec_module",
         [](Evaluator& e, const Arguments& a) {
             e.importModule(e.attribute(a[0], "name").text);
             return Value::none();
         }},
        {"importlib.metadata.version", versionOfDistribution},
        {"importlib.metadata.files",
         [](Evaluator& e, const Arguments& a) {
             const auto listed = e.system().filesOfDistribution(a[0].text);
             return e.make({.items = stringValues(listed.paths, Value::Kind::Path), .isOpen = !listed.areAll});
         }},
        {"importlib.resources.files", folderOfPackage},
        {"importlib.resources.path pkg_resources.resource_filename",
         [](Evaluator& e, const Arguments& a) {
             return joinPaths(e, {{folderOfPackage(e, a), a[1]}}, Value::Kind::Path);
         }},
        {"inspect.currentframe", [](Evaluator& e, const Arguments&) { return e.call(Value::builtin("globals"), {}); }},
        {"inspect.getfile inspect.getabsfile inspect.getsourcefile", fileOfObject},
        {"sys.modules.keys", [](Evaluator&, const Arguments&) { return Value::builtin("sys.modules"); }},
        {"sys.modules.get",
         [](Evaluator& e, const Arguments& a) {
             auto module = importedModule(e, a[0]);
             return module.is(Value::Kind::None) ? a.get(1, "default") : module;
         }},
        {"sys.modules.setdefault sys.modules.update",
         [](Evaluator& e, const Arguments& a) {
             addImportedModule(e, a[0]);
             return Value();
         }},
    };
}

} // namespace ldscope::python
