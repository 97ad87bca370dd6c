#include "tests/support/shapes_releases.h"

#include "core/base/paths.h"
#include "tests/support/zip_files.h"

#include <fmt/format.h>

#include <stdexcept>

namespace ldscope::test {
namespace {

// One build for each source, whichever test asks.
const std::string& compiled(const std::string& source, const std::string& parameter)
{
    static Variables built;
    auto& bytes = built[source + parameter];
    if (!bytes.empty())
        return bytes;
    const Workshop scratch;
    const auto symbol = "_ZN3geo4areaE" + parameter.substr(0, 1);
    const auto library =
        scratch.library("libgeo.so", fmt::format("int {}({} side) {{ return side * side; }}", symbol, parameter));
    if (source == "geometry")
        return bytes = scratch.read(library);
    const auto code = fmt::format("int {0}({1}); int run(void) {{ return {0}(1); }}", symbol, parameter);
    return bytes = scratch.read(scratch.library("_core.so", code + initFunction("_core"),
                                                {library, "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../geometry"}));
}

std::string systemSitePackages()
{
    static const auto folder = normalPath(PythonEnv().shown(""));
    return folder;
}

} // namespace

ShapesReleases::ShapesReleases(const Workshop& dir, Form form)
    : m_dir(dir)
    , m_form(form)
{
}

std::string ShapesReleases::pack(const std::string& name, const std::string& version, const Variables& files,
                                 const Strings& requirements) const
{
    if (m_form == Form::Wheel)
        return buildWheel(m_dir, fmt::format("wheels/{}-{}-py3-none-manylinux_2_17_x86_64.whl", name, version), files,
                          requirements);
    Variables members;
    for (const auto& [path, content] : files)
        members[joinPath(systemSitePackages(), path)] = content;
    return buildCondaPackage(m_dir, fmt::format("channel/linux-64/{}-{}-cpu_0.tar.bz2", name, version), members,
                             requirements);
}

std::string ShapesReleases::geometry(const std::string& version, const std::string& parameter,
                                     const Strings& requirements) const
{
    return pack("geometry", version,
                {{"geometry/__init__.py", ""}, {"geometry/libgeo.so", compiled("geometry", parameter)}}, requirements);
}

std::string ShapesReleases::shapes(const std::string& version, const std::string& parameter,
                                   const Strings& requirements, const std::string& name) const
{
    if (parameter.empty())
        return plain(name, version, requirements);
    return pack(
        name, version,
        {{name + "/__init__.py", "from . import _core\n"}, {name + "/_core.abi3.so", compiled("shapes", parameter)}},
        requirements);
}

void ShapesReleases::numpy(const std::string& version) const
{
    const Workshop scratch;
    const std::string core = version.starts_with('2') ? "numpy/_core/" : "numpy/core/";
    pack("numpy", version,
         {{"numpy/__init__.py", ""},
          {core + "__init__.py", "from . import _multiarray_umath\n_multiarray_umath._ARRAY_API = 1"},
          {core + "_multiarray_umath.abi3.so",
           scratch.read(scratch.library("m.so", initFunction("_multiarray_umath")))}},
         {});
}

void ShapesReleases::numpyUser(const std::string& name, const std::string& version, int builtFor) const
{
    const Workshop scratch;
    Strings modules{"numpy.core._multiarray_umath"};
    if (builtFor == 2)
        modules.emplace_back("numpy._core._multiarray_umath");
    pack(name, version,
         {{name + "/__init__.py", "from . import _fast\n"},
          {name + "/_fast.abi3.so", scratch.read(scratch.library("m.so", numpyUserCode(modules)))}},
         {"numpy"});
}

std::string ShapesReleases::plain(const std::string& name, const std::string& version,
                                  const Strings& requirements) const
{
    return pack(name, version, {{name + "/__init__.py", ""}}, requirements);
}

void ShapesReleases::usualOnes() const
{
    geometry("1.0", "int");
    geometry("2.0", "long");
    shapes("1.0", "int");
    shapes("1.1", "");
    shapes("2.0", "long");
    shapes("3.0", "char");
}

std::string buildCondaPackage(const Workshop& dir, std::string_view name, const Variables& members,
                              const Strings& depends)
{
    const Workshop tree;
    for (const auto& [path, content] : members) {
        if (content.starts_with("-> "))
            tree.link(path, content.substr(3));
        else
            tree.write(path, content);
    }
    auto path = dir.write(name, "");
    Strings command{toolchainProgram("python"), "-IS",       sourcePath("tests/support/pack_conda.py"),
                    toolchainProgram("zstd"),   tree.path(), path};
    command.insert(command.end(), depends.begin(), depends.end());
    tree.mustRun(command);
    return path;
}

IndexServer::IndexServer(const Workshop& dir, const std::string& login)
    : m_dir(dir)
    , m_process(std::make_unique<QProcess>())
{
    dir.write("downloads.log", "");
    QStringList arguments{"-IS"};
    for (const auto& word : {sourcePath("tests/support/serve_index.py"), dir.path(), login})
        arguments << QString::fromStdString(word);
    m_process->start(QString::fromStdString(toolchainProgram("python")), arguments);
    while (!m_process->canReadLine())
        if (!m_process->waitForReadyRead())
            throw std::runtime_error("the index server did not start");
    m_port = m_process->readLine().trimmed().toStdString();
}

IndexServer::~IndexServer()
{
    m_process->kill();
    m_process->waitForFinished();
}

std::string IndexServer::url(const std::string& login) const
{
    return fmt::format("http://{}127.0.0.1:{}/simple", login.empty() ? "" : login + "@", m_port);
}

Strings IndexServer::downloads() const
{
    const auto log = m_dir.read("downloads.log");
    const auto names = lines(log);
    return {names.begin(), names.end()};
}

} // namespace ldscope::test
