#include "tests/support/shapes.h"

#include <fmt/format.h>

#include <filesystem>

namespace ldscope::test {
namespace {

void uninstall(const PythonEnv& env, const std::string& name)
{
    const std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(env.site()), {});
    for (const auto& entry : entries)
        if (entry.filename() == name || entry.filename().string().starts_with(name + "-"))
            std::filesystem::remove_all(entry);
}

// In C, which compiles several times as fast, under the name that C++ would give it.
std::string areaSymbol(const std::string& parameter)
{
    return "_ZN3geo4areaE" + parameter.substr(0, 1);
}

} // namespace

void installGeometry(const PythonEnv& env, const std::string& version, const std::string& parameter)
{
    uninstall(env, "geometry");
    env.library(env.site("geometry/libgeo.so"),
                fmt::format("int {}({} side) {{ return side * side; }}", areaSymbol(parameter), parameter));
    env.package("geometry");
    env.install("geometry", version);
}

void installShapes(const PythonEnv& env, const std::string& version, const std::string& parameter)
{
    uninstall(env, "shapes");
    env.extension("shapes._core",
                  fmt::format("int {0}({1}); int run(void) {{ return {0}(1); }}", areaSymbol(parameter), parameter),
                  {env.site("geometry/libgeo.so"), "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../geometry"});
    env.package("shapes", "from . import _core");
    env.install("shapes", version, {"geometry"});
}

ShapesEnv::ShapesEnv(State state)
{
    installGeometry(*this, "1.0", "int");
    installShapes(*this, "1.0", "int");
    if (state == State::Drifted)
        installGeometry(*this, "2.0", "long");
}

} // namespace ldscope::test
