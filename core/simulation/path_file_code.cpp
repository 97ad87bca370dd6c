#include "core/simulation/path_file_code.h"

#include "core/base/paths.h"
#include "core/environment/import_path.h"
#include "core/python/evaluator.h"
#include "core/simulation/target_system.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

namespace ldscope {
namespace {

using python::Site;
using Lines = std::span<const StartupLine>;

// Each starts from a copy of sys.path, so thousands would take quadratic time.
constexpr std::size_t mostFilesEvaluated = 50;

bool mayEditSysPath(std::string_view code)
{
    static const RE2 words(R"(sys\.path\b|addsitedir)", RE2::Latin1);
    return RE2::PartialMatch(code, words);
}

// The evaluator keeps what is taken out of sys.path, since an import may have used it in between.
bool mayTakeFolderAway(std::string_view code)
{
    static const RE2 removal(R"(sys\.path(\.(pop|remove|clear)\b|(\[[^]]*\])? *=[^=])|\bdel +sys\.path)", RE2::Latin1);
    return RE2::PartialMatch(code, removal);
}

// Nothing is loaded or imported for this code. So where the rest of it depends on that working, it proves nothing.
class StartupEffects final : public python::Effects {
public:
    explicit StartupEffects(python::System& system)
        : m_system(system)
    {
    }

    bool mayHaveStopped() const { return m_mayHaveStopped; }

    python::ExceptionPtr import(std::string_view module, bool mustExist, const Site& site) override
    {
        using enum python::ModuleInfo::Kind;
        const auto kind = m_system.findModule(module).kind;
        if (mustExist && kind != Standard && (kind != Present || site.caught))
            m_mayHaveStopped = true;
        return nullptr;
    }
    python::ExceptionPtr load(const python::LoadCall& /*call*/, const Site& /*site*/) override
    {
        m_mayHaveStopped = true;
        return nullptr;
    }
    void skipCall(std::string_view /*name*/, bool isLoad, const Site& site) override
    {
        m_mayHaveStopped = m_mayHaveStopped || isLoad || site.caught;
    }

    void addDllDirectory(const std::string& /*folder*/, const Site& /*site*/) override {}
    void setDlopenFlags(bool /*global*/, bool /*lazy*/) override {}
    python::Answer hasSymbol(std::string_view /*library*/, std::string_view /*symbol*/) override { return {}; }
    python::Answer isImported(std::string_view /*module*/) override { return {}; }
    python::ExceptionPtr failureOf(std::string_view /*module*/) override { return nullptr; }
    bool isOffPath(std::string_view /*module*/) override { return false; }
    void addImportFolder(std::string_view /*package*/, const std::string& /*folder*/) override {}
    void addModule(std::string_view /*name*/) override {}
    void hideImports(bool /*atTopLevel*/) override {}
    void setAside(std::span<const python::Clue> /*failures*/) override {}
    void fail(const python::Exception& /*exception*/, std::span<const python::Clue> /*clues*/,
              const Site& /*site*/) override
    {
    }

private:
    python::System& m_system;
    bool m_mayHaveStopped = false;
};

class PathFileCode {
public:
    explicit PathFileCode(const Environment& environment)
        : m_environment(environment)
    {
    }

    // The line itself, or the module that it only imports.
    std::string textOf(const StartupLine& line)
    {
        const auto id = moduleOf(line);
        return id == ModuleId::None ? line.code : m_environment.source->readText(modules().at(id).file).value_or("");
    }

    // For the lines of one file. Python leaves a file at the first line that raises.
    Strings foldersOf(Lines lines)
    {
        auto& path = system().importPath;
        path = m_environment.importPath | std::views::take(lines.front().foldersBefore) | std::ranges::to<Strings>();
        path.insert(path.end(), m_added.begin(), m_added.end());
        python::Memory memory;
        std::vector<python::ProgramPtr> programs; // the memory points into them
        for (const auto& line : lines) {
            const auto text = textOf(line);
            if (mayTakeFolderAway(text)
                || !run(*programs.emplace_back(python::Program::parse(line.code)), "__pth__", memory))
                return {};
            const auto id = mayEditSysPath(text) ? moduleOf(line) : ModuleId::None;
            if (const auto* program = id == ModuleId::None ? nullptr : modules().programOf(id);
                program != nullptr && !run(*program, modules().at(id).name, memory))
                return {};
        }
        const auto sysPath = memory.singletons.find("sys.path");
        const auto* list = sysPath == memory.singletons.end() ? nullptr : memory.heap.find(sysPath->second);
        if (list == nullptr || list->isVague)
            return {};
        Strings folders;
        for (const auto& item : list->items)
            if (auto folder = item.isString() ? newFolder(item.text) : ""; !folder.empty())
                folders.push_back(m_added.emplace_back(std::move(folder)));
        return folders;
    }

private:
    // Most environments need neither of these.
    Modules& modules() { return m_modules ? *m_modules : m_modules.emplace(m_environment); }
    TargetSystem& system()
    {
        return m_system ? *m_system : m_system.emplace(m_environment, modules(), m_ownership.emplace(m_environment));
    }

    // The Python file that a line imports, if that is all that the line does.
    ModuleId moduleOf(const StartupLine& line)
    {
        const auto name = startupImportOf(line.code);
        const auto id = name.empty() ? ModuleId::None : modules().find(name);
        return id != ModuleId::None && !modules().at(id).standard && modules().at(id).file.ends_with(".py")
            ? id
            : ModuleId::None;
    }

    // Returns whether the code runs to its end.
    bool run(const python::Program& program, const std::string& module, python::Memory& memory)
    {
        StartupEffects effects(system());
        const python::Names noLoaders;
        return !python::Evaluator(memory, system(), effects, module, true).run(program, noLoaders)
            && !effects.mayHaveStopped();
    }

    // Only a folder within a site folder counts. Any other may depend on where the user starts Python, and may hold
    // private files, which a snapshot would then list. It must also fit a line of a .pth file, as a snapshot keeps it.
    std::string newFolder(const std::string& entry)
    {
        const auto& source = *m_environment.source;
        const bool isAbsolute = entry.starts_with('/') || isOnDrive('/' + replaceAll(entry, "\\", "/"));
        auto real = isAbsolute ? source.realPath(system().locate(entry).found).value_or("") : "";
        const auto holdsIt = [&](const std::string& site) { return isInside(real, site); };
        const bool isNew =
            !std::ranges::contains(m_environment.importPath, real) && !std::ranges::contains(m_added, real);
        return isNew && std::ranges::any_of(m_environment.sitePackages, holdsIt) && source.isDirectory(real)
                && trim(printable(real)) == real
            ? real
            : "";
    }

    const Environment& m_environment;
    Strings m_added;
    std::optional<Modules> m_modules;
    std::optional<Ownership> m_ownership;
    std::optional<TargetSystem> m_system;
};

FoldersByPathFile foldersAddedByCode(const Environment& environment)
{
    PathFileCode code(environment);
    FoldersByPathFile added;
    std::size_t evaluated = 0;
    const auto isOneFile = [](const StartupLine& left, const StartupLine& right) { return left.file == right.file; };
    for (const Lines lines : environment.startupCode | std::views::chunk_by(isOneFile)) {
        if (std::ranges::none_of(lines, [&](const StartupLine& line) { return mayEditSysPath(code.textOf(line)); }))
            continue;
        if (auto folders = code.foldersOf(lines); !folders.empty())
            added.emplace(lines.front().file, std::move(folders));
        if (++evaluated == mostFilesEvaluated)
            break;
    }
    return added;
}

} // namespace

// The code can be evaluated only once the environment is known. Where it adds folders, which is rare, they may hold
// more packages and binaries, so the environment is read again.
Result<Environment> readStartedEnvironment(Target target, const Job& job)
{
    auto environment = readEnvironment(target, job);
    if (!environment)
        return environment;
    target.addedByCode = foldersAddedByCode(*environment);
    return target.addedByCode.empty() ? std::move(environment) : readEnvironment(target, job);
}

Strings pathFilesThatEditSysPath(const Environment& environment)
{
    PathFileCode code(environment);
    Strings files;
    for (const auto& line : environment.startupCode)
        if (mayEditSysPath(code.textOf(line)))
            addUnique(files, std::string(fileName(line.file)));
    return files;
}

} // namespace ldscope
