#include "tests/app/gui/support/drifted_env.h"

namespace ldscope::test {
namespace {

std::string callerOfRun(const std::string& parameter)
{
    return "namespace engine { int run(" + parameter
        + "); int version(); } int use() { return engine::run(1) + engine::version(); }";
}

} // namespace

DriftedEnv::DriftedEnv()
{
    const std::string libraries = "-L" + site("engine/lib");
    package("engine", "from . import _core\n");
    cxxLibrary(site("engine/lib/libengine.so"),
               "namespace engine { int run(long) { return 0; } int version() { return 2; } }");
    cxxExtension("engine._core", callerOfRun("long"),
                 {libraries, "-lengine", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/old:$ORIGIN/lib"});
    install("engine", "2.0");
    package("vision", "import engine\nfrom . import _ops\n");
    cxxExtension("vision._ops", callerOfRun("int"), {libraries, "-lengine"});
    install("vision", "1.0", {"engine"});
}

void DriftedEnv::rebuildVision() const
{
    cxxExtension("vision._ops", callerOfRun("long"), {"-L" + site("engine/lib"), "-lengine"});
    install("vision", "1.0", {"engine"});
}

} // namespace ldscope::test
