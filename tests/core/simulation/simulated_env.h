#pragma once

#include "core/base/paths.h"
#include "core/environment/target.h"
#include "core/simulation/simulate.h"
#include "core/source/folder_source.h"
#include "tests/support/python_env.h"

#include <algorithm>
#include <stdexcept>

namespace ldscope::test {

// The simulation of a PythonEnv as it is now, with no diagnosis.
struct SimulatedEnv {
    explicit SimulatedEnv(const PythonEnv& env, const Strings& imports = {}, const Variables& variables = {})
        : environment(readEnvironment({.source = openFolder(), .path = env.root(), .variables = variables}).value())
        , simulation(environment, {})
        , result(simulate(simulation, imports).value())
    {
    }

    // By its module's name, or the end of its path.
    const BinaryResult& binary(std::string_view name) const
    {
        const auto found = std::ranges::find_if(
            result.binaries, [&](const BinaryResult& one) { return one.module == name || one.path.ends_with(name); });
        if (found == result.binaries.end())
            throw std::runtime_error("no binary is called " + std::string(name));
        return *found;
    }

    BinaryId id(std::string_view name) const { return static_cast<BinaryId>(&binary(name) - result.binaries.data()); }
    ModuleId module(std::string_view name) { return simulation.modules().find(name); }

    Environment environment;
    Simulation simulation;
    SimulationResult result;
};

inline constexpr std::string_view definesF = "int f(void) { return 0; }";
inline constexpr std::string_view callsF = "int f(void); int use(void) { return f(); }";

// A package whose import loads NAME._ext, which needs the libshared.so in the package's own folder.
inline void packageWithCopy(const PythonEnv& env, const std::string& name, std::string_view library,
                            std::string_view extension)
{
    env.package(name, "from . import _ext\n");
    env.library(env.site(name + "/libshared.so"), library);
    env.extension(name + "._ext", extension, {"-L" + env.site(name), "-lshared", "-Wl,-rpath,$ORIGIN"});
}

// Python code that loads a library from the folder of the file that holds the code.
inline std::string ctypesLoad(const std::string& library, const std::string& mode = "RTLD_LOCAL")
{
    return "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), '" + library + "'), mode=ctypes."
        + mode + ")\n";
}

} // namespace ldscope::test
