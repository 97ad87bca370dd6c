#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/file_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

struct Listed {
    PackageId package;
    std::string path;
};

// By module name: the extensions that a manifest lists and that are not there.
std::map<std::string, Listed> listedAndGone(const RuleContext& context)
{
    const auto& environment = context.environment();
    auto& modules = context.simulation().modules();
    std::map<std::string, Listed> gone;
    for (std::size_t i = 0; i < environment.packages.size(); ++i) {
        for (const auto& path : environment.packages[i].nativeFiles) {
            const auto name = fileName(path);
            if (!modules.isExtensionSuffix(name.substr(stemOf(name).size()))
                || std::ranges::binary_search(environment.files, path) || (name.starts_with("lib") && !hasAbiTag(name))
                || environment.source->isFile(path))
                continue;
            if (const auto module = modules.nameOfFile(path);
                !module.empty() && modules.at(modules.find(module)).kind == Module::Kind::Absent)
                gone.emplace(module, Listed{static_cast<PackageId>(i), path});
        }
    }
    return gone;
}

// Python is built without these when the library's headers are missing at the time.
std::string_view optionalStandardLibrary(const RuleContext& context, const std::string& module)
{
    static const std::map<std::string, std::string_view> needs{
        {"_ssl", "OpenSSL"}, {"_bz2", "bzip2"}, {"_lzma", "xz"}, {"_sqlite3", "SQLite"}, {"_ctypes", "libffi"}};
    const auto found = needs.find(module);
    if (found == needs.end() || context.environment().platform.os != Os::Linux
        || context.simulation().interpreter() == BinaryId::None)
        return {};
    // Only a Python that exports its built-in modules' init functions shows which it has.
    bool showsBuiltins = false;
    for (const auto& object : context.simulation().interpreterLoad()->group) {
        if (hasInitFunction(context.facts(object->binary), module))
            return {};
        showsBuiltins = showsBuiltins || hasInitFunction(context.facts(object->binary), "_io");
    }
    auto& modules = context.simulation().modules();
    return showsBuiltins && modules.at(modules.find("_json")).native ? found->second : "";
}

// In `from package import name`, the name may be no module at all, but something that the package takes from one.
bool mayBeAnAttribute(Modules& modules, const Absence& absence, std::string_view name)
{
    if (absence.certain)
        return false;
    const auto& module = modules.at(absence.module);
    const auto& steps = modules.steps(module.parent);
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const auto& imported = modules.importedBy(module.parent, i);
        if (!imported.empty() && imported.front().module != module.parent
            && (std::ranges::contains(steps[i].words, name)
                || (name[0] != '_' && std::ranges::contains(steps[i].words, "*"))))
            return true;
    }
    return modules.at(absence.origin.module).top != module.top;
}

// Whether an absent module is meant to be a compiled one. A missing Python file is none of ldscope's business.
bool isMeantToBeNative(const RuleContext& context, const Absence& absence)
{
    auto& modules = context.simulation().modules();
    const auto& module = modules.at(absence.module);
    const auto leaf = module.name.substr(module.name.rfind('.') + 1);
    const auto isSource = [](const std::string& path) {
        return std::ranges::any_of(std::array{".pyx", ".c", ".cc", ".cpp", ".cu", ".rs"},
                                   [&](const char* ending) { return path.ends_with(ending); });
    };
    if (mayBeAnAttribute(modules, absence, leaf))
        return false;
    const auto siblings = modules.filesNamedLike(absence.module);
    if (std::ranges::any_of(siblings, isSource))
        return true;
    const auto owner = packageOfModule(context, absence.origin.module);
    if (module.parent == ModuleId::None)
        return owner != PackageId::None && std::ranges::contains(context.environment().package(owner).topLevel, leaf);
    if (modules.at(module.parent).kind != Module::Kind::Package || packageOfModule(context, module.parent) != owner)
        return false;
    const auto endsWith = [&](const char* ending) { return leaf.ends_with(ending); };
    const bool soundsNative = (leaf.starts_with('_') && !leaf.starts_with("__") && !leaf.contains("version"))
        || leaf.starts_with("lib")
        || std::ranges::any_of(std::array{"_ext", "_cuda", "_cpp", "_C", "_native"}, endsWith);
    return leaf == "_C" || ((absence.certain || absence.origin.module == module.parent) && soundsNative);
}

Finding startFinding(const RuleContext& context, const std::string& module, PackageId package)
{
    Finding finding{
        .kind = FindingKind::ExtensionMissing,
        .loaderMessage = fmt::format("No module named '{}'", module),
        .cause = package == PackageId::None ? module : normalPackageName(context.environment().package(package).name)};
    context.addPackage(finding, package);
    return finding;
}

Finding goneFinding(const RuleContext& context, const std::string& module, const Listed& listed)
{
    const auto& environment = context.environment();
    const auto label = environment.package(listed.package).label();
    auto finding = startFinding(context, module, listed.package);
    finding.summary = fmt::format("{} installed the native module {}, but the file is gone.", label, module);
    finding.fix = fmt::format("Reinstall {}.", label);
    finding.related = {context.analysis().display(listed.path)};
    addCommand(finding, reinstallCommand(environment, listed.package));
    return finding;
}

Finding neverBuiltFinding(const RuleContext& context, const Absence& absence)
{
    const auto& environment = context.environment();
    auto& modules = context.simulation().modules();
    const auto& module = modules.at(absence.module);
    const auto owner =
        packageOfModule(context, absence.origin.module == ModuleId::None ? module.parent : absence.origin.module);
    const auto label = owner == PackageId::None ? modules.at(module.top).name : environment.package(owner).label();
    auto finding = startFinding(context, module.name, owner);
    finding.summary = fmt::format("{} imports the native module {}, which was never built.", label, module.name);
    finding.evidence = {"The real failure came earlier, in the build, or the sources are imported without one."};
    finding.fix =
        "Build the package again with verbose output, and mend the first error there. `ldscope explain` reads the log.";
    addCommand(finding, rebuildCommand(environment, owner));
    return finding;
}

void surveyImports(RuleContext& context, std::map<std::string, Listed>& gone)
{
    auto& modules = context.simulation().modules();
    std::set<std::string> seen;
    for (const auto& [absence, always] : context.simulated().missingModules) {
        const auto& module = modules.at(absence.module);
        const auto listed = gone.find(module.name);
        seen.insert(module.name);
        // A build for another Python has its own finding.
        if (!always || std::ranges::any_of(modules.filesNamedLike(absence.module), [](const std::string& path) {
                return isLibraryName(fileName(path));
            }))
            continue;
        Finding finding;
        if (const auto library = optionalStandardLibrary(context, module.name); !library.empty()) {
            finding = startFinding(context, module.name, PackageId::None);
            finding.summary = fmt::format(
                "This Python was built without {}, which an installed package always imports.", module.name);
            finding.fix =
                fmt::format("Install the development files of {}, then build or install Python again.", library);
        } else if (listed != gone.end()) {
            finding = goneFinding(context, module.name, listed->second);
        } else if (!module.standard && isMeantToBeNative(context, absence)) {
            finding = neverBuiltFinding(context, absence);
        } else {
            continue;
        }
        if (absence.origin.module != ModuleId::None)
            finding.evidence.insert(finding.evidence.begin(),
                                    fmt::format("{} imports it on line {}.",
                                                context.analysis().display(modules.at(absence.origin.module).file),
                                                absence.origin.line));
        if (!absence.certain)
            finding.loaderMessage =
                fmt::format("cannot import name '{}' from {}'{}'", module.name.substr(module.name.rfind('.') + 1),
                            absence.origin.module == module.parent ? "partially initialized module " : "",
                            modules.at(module.parent).name);
        context.add(std::move(finding));
    }
    std::erase_if(gone, [&](const auto& entry) { return seen.contains(entry.first); });
}

void survey(RuleContext& context)
{
    if (!context.environment().focus.empty())
        return;
    auto gone = listedAndGone(context);
    surveyImports(context, gone);
    for (const auto& [module, listed] : gone) {
        auto finding = goneFinding(context, module, listed);
        // People delete whole folders of tests to slim an image.
        if (!context.environment().source->isDirectory(parentPath(listed.path)))
            finding.severity = Severity::Warning;
        context.add(std::move(finding));
    }
}

} // namespace

Rule extensionMissingRule()
{
    return {Precedence::Runtime, nullptr, survey};
}

} // namespace ldscope
