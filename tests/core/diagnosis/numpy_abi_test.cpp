#include "tests/support/python_env.h"

#include <QTest>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

namespace {

void addUser(const PythonEnv& env, const Strings& modules, const Strings& requirements = {})
{
    env.package("arrays", "from . import _fast");
    env.library(env.site("arrays/_fast" + env.suffix()), numpyUserCode(modules));
    env.install("arrays", "1.0", requirements);
}

void addNumpy(const PythonEnv& env, const std::string& version)
{
    const std::string core = version.starts_with('2') ? "_core" : "core";
    env.package("numpy");
    env.package("numpy." + core, "from . import _multiarray_umath\n_multiarray_umath._ARRAY_API = 1");
    env.extension("numpy." + core + "._multiarray_umath");
    env.install("numpy", version);
}

const std::string oldName = "numpy.core._multiarray_umath";
const std::string newName = "numpy._core._multiarray_umath";

} // namespace

class NumpyAbiTest : public QObject {
    Q_OBJECT
private slots:
    void aBuildForOneFailsOnTwo()
    {
        const PythonEnv env;
        addNumpy(env, "2.1.0");
        addUser(env, {oldName}, {"numpy>=1.21,<1.27"});
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error numpy-abi-mismatch");
        const auto& finding = analysis->findings.front();
        QCOMPARE(env.importError("arrays"), "ImportError: " + finding.loaderMessage);
        QCOMPARE(finding.summary, "arrays 1.0 was built for NumPy 1, and numpy 2.1.0 is installed.");
        QVERIFY(finding.commands.back().ends_with("'numpy>=1.21,<1.27'"));
        QCOMPARE(verdictOf(*analysis, "arrays._fast"), "fails");
    }

    void everyOtherPairWorks()
    {
        for (const auto& [version, modules] : std::vector<std::pair<std::string, Strings>>{
                 {"1.26.4", {oldName}}, {"1.26.4", {newName, oldName}}, {"2.1.0", {newName, oldName}}}) {
            const PythonEnv env;
            addNumpy(env, version);
            addUser(env, modules);
            QCOMPARE(env.importError("arrays"), "");
            QCOMPARE(kindsOf(*env.check()), "");
        }
    }

    void aBindingThatNeverChecksIsAWarning()
    {
        const PythonEnv env;
        addNumpy(env, "2.1.0");
        env.package("bound", "from . import _core");
        env.extension("bound._core", R"(const char *module = "numpy.core.multiarray", *api = "_ARRAY_API";)");
        QCOMPARE(env.importError("bound"), "");
        QCOMPARE(kindsOf(*env.check()), "warning numpy-abi-mismatch");
    }

    void cythonComparesTheSizeOfTypes()
    {
        const PythonEnv env;
        addNumpy(env, "2.1.0");
        env.extension("typed", R"(const char* message = "numpy.core.multiarray failed to import";)");
        QVERIFY(env.check()->findings.at(0).loaderMessage.starts_with("numpy.dtype size changed"));
    }

    void cythonsCheckComesBeforeImportArray()
    {
        const PythonEnv env;
        addNumpy(env, "2.1.0");
        env.extension("typed", R"(const char* strings[] = {"numpy.core.multiarray failed to import", "_ARRAY_API",
                              "%.200s.%.200s size changed", "flatiter"};)");
        QVERIFY(env.check()->findings.at(0).loaderMessage.starts_with("numpy.dtype size changed"));
    }

    void realOpenCv()
    {
        const auto wheels = downloadPath("wheels/opencv-numpy-");
        if (!std::filesystem::exists(wheels + "good"))
            QSKIP("NOT CHECKED: scripts/fetch_wheel_cases.sh downloads the real wheels");
        QCOMPARE(kindsOf(*mustAnalyze({.target = wheels + "broken"})), "error numpy-abi-mismatch");
        QCOMPARE(kindsOf(*mustAnalyze({.target = wheels + "good"})), "");
    }
};

QTEST_GUILESS_MAIN(NumpyAbiTest)
#include "numpy_abi_test.moc"
