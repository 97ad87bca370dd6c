#include "core/environment/discovery.h"

#include "core/base/paths.h"
#include "core/environment/layout.h"
#include "core/source/folder_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace ldscope {
namespace {

class Finder {
public:
    explicit Finder(const Variables& caller)
        : m_caller(caller)
        , m_home(variable("HOME"))
    {
    }

    std::vector<FoundEnvironment> find()
    {
        addProject();
        addConda();
        const auto data = variable("XDG_DATA_HOME", m_home + "/.local/share");
        const auto cache = variable("XDG_CACHE_HOME", m_home + "/.cache");
        addEach(variable("WORKON_HOME", m_home + "/.virtualenvs"));
        for (const auto& folder :
             {m_home + "/.venvs", m_home + "/venvs", data + "/virtualenvs", cache + "/pypoetry/virtualenvs",
              data + "/uv/tools", data + "/pipx/venvs", m_home + "/.local/pipx/venvs", m_home + "/.pixi/envs"})
            addEach(folder);
        addEach(m_home, false);
        addEach(variable("PYENV_ROOT", m_home + "/.pyenv") + "/versions", true, "pyenv");
        addEach(data + "/uv/python", true, "uv");
        addEach(m_home + "/.rye/py", true, "rye");
        addSystem();
        return std::move(m_found);
    }

private:
    std::string variable(std::string_view name, const std::string& otherwise = {}) const
    {
        const auto found = m_caller.find(name);
        return found == m_caller.end() || found->second.empty() ? otherwise : found->second;
    }

    void addProject()
    {
        for (const auto* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
            const auto before = m_found.size();
            add(variable(name));
            if (m_found.size() > before)
                m_found.back().active = true;
        }
        std::error_code ignored;
        const auto here = std::filesystem::current_path(ignored).generic_string();
        addEach(here, false);
        for (std::string_view folder = here; folder.size() > 1; folder = parentPath(folder)) {
            add(joinPath(folder, ".venv"));
            addEach(joinPath(folder, ".pixi/envs"));
        }
    }

    void addConda()
    {
        Strings roots{variable("MAMBA_ROOT_PREFIX"), std::string(parentPath(parentPath(variable("CONDA_EXE")))),
                      "/opt/conda"};
        for (const auto* name :
             {"miniforge3", "mambaforge", "miniconda3", "anaconda3", "micromamba", ".conda", ".local/share/mamba"})
            roots.push_back(joinPath(m_home, name));
        for (const auto& root : roots) {
            add(root);
            addEach(root + "/envs");
        }
        const auto listed = m_source->readText(m_home + "/.conda/environments.txt").value_or("");
        for (const auto line : lines(listed))
            add(std::string(trim(line)));
        const auto extra = variable("CONDA_ENVS_PATH");
        for (const auto folder : split(extra, ':'))
            addEach(std::string(folder));
    }

    void addSystem()
    {
        for (const auto* folder : {"/usr/local/bin", "/usr/bin"}) {
            for (const auto& entry : m_source->entries(folder)) {
                const auto path = joinPath(folder, entry.name);
                if (entry.kind != EntryKind::File || pythonVersionIn(entry.name).empty())
                    continue;
                if (const auto layout = layoutOfProgram(*m_source, path))
                    record({entry.name, "system", path, layout->version});
            }
        }
    }

    void addEach(const std::string& folder, bool withInstallations = true, const std::string& manager = {})
    {
        for (const auto& entry : m_source->entries(folder)) {
            const auto path = joinPath(folder, entry.name);
            if (entry.kind != EntryKind::File
                && (withInstallations || m_source->isFile(path + "/pyvenv.cfg")
                    || m_source->isDirectory(path + "/conda-meta")))
                add(path, manager);
        }
    }

    void add(const std::string& path, const std::string& manager = {})
    {
        const auto real = m_source->realPath(path);
        if (!real || std::ranges::contains(m_found, *real, &FoundEnvironment::path))
            return;
        const auto layout = readLayout(*m_source, *real);
        if (!layout)
            return;
        std::string name(fileName(*real));
        if (name == ".venv" || name == "venv")
            name = fileName(parentPath(*real));
        const bool isPlain = layout->kind == TargetKind::Python && !manager.empty();
        record({isPlain && manager == "pyenv" ? "pyenv-" + name : name,
                isPlain ? manager : std::string(nameOf(layout->kind)), *real, layout->version});
    }

    void record(FoundEnvironment found)
    {
        const auto base = found.name;
        for (int number = 2; std::ranges::contains(m_found, found.name, &FoundEnvironment::name); ++number)
            found.name = fmt::format("{}-{}", base, number);
        m_found.push_back(std::move(found));
    }

    const Variables& m_caller;
    std::string m_home;
    SourcePtr m_source = openFolder();
    std::vector<FoundEnvironment> m_found;
};

} // namespace

std::vector<FoundEnvironment> findEnvironments(const Variables& caller)
{
    return Finder(caller).find();
}

} // namespace ldscope
