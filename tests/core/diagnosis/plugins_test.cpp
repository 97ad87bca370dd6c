#include "core/base/paths.h"
#include "core/binary/facts_codec.h"
#include "tests/core/simulation/simulated_env.h"

#include <QTest>
#include <fmt/format.h>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// A package with its own Qt, whose plugin for X11 also links `more`.
void addQt(const PythonEnv& env, const std::string& package, const std::string& core, const Strings& more = {})
{
    env.package(package);
    env.extension(package + ".gui");
    Strings flags{env.library(env.site(package + "/qt/" + core), ""), "-Wl,-rpath,$ORIGIN/../.."};
    flags.insert(flags.end(), more.begin(), more.end());
    env.library(env.site(package + "/qt/plugins/platforms/libqxcb.so"), "", flags);
    env.install(package, "1.0");
}

// The folder of a package that only holds these libraries, as NVIDIA's wheels do.
std::string addLibraries(const PythonEnv& env, const std::string& package, const Strings& names)
{
    for (const auto& name : names)
        env.library(env.site(joinPath(package, name)), "int work(void) { return 1; }");
    env.install(package, "1.0");
    return env.site(package);
}

// A package that bundles the front of cuDNN, which is found through the RPATH of the extension.
void addCudnnUser(const PythonEnv& env)
{
    const auto library = env.library(
        env.site("speech/libs/libcudnn-463fd6d5.so.8.9.7"),
        "#include <dlfcn.h>\nint opens(void) { return dlopen(\"libcudnn_ops_infer.so.8\", RTLD_NOW) != 0; }", {"-ldl"});
    env.extension("speech._ext", "", {library, "-Wl,--disable-new-dtags,-rpath,$ORIGIN/libs"});
    env.package("speech", "from . import _ext\n");
    env.install("speech", "1.0");
}

bool reallyOpensItsPart(const PythonEnv& env, const Variables& variables = {})
{
    const auto* code = "import ctypes, speech; print(ctypes.CDLL(speech._ext.__file__).opens(), end='')";
    return env.run({env.python(), "-B", "-c", code}, variables).out == "1";
}

std::string dlopenNote(std::string_view priority)
{
    const auto json =
        fmt::format("[{{'feature':'zip','priority':'{}','soname':['libpack.so.2','libpack.so.1']}}]", priority);
    return fmt::format("__attribute__((used, section(\".note.dlopen\"), aligned(4))) "
                       "static const struct {{ int nameSize, size, type; char name[4], text[{}]; }} "
                       "note = {{4, {}, 0x407c0c0a, \"FDO\", \"{}\"}};",
                       (json.size() + 4) / 4 * 4, json.size() + 1, replaceAll(json, "'", "\\\""));
}

} // namespace

// Libraries that native code opens as it runs.
class PluginsTest : public QObject {
    Q_OBJECT
private slots:
    void qtsPlatformPluginIsAWarning()
    {
        const PythonEnv env;
        addQt(env, "widgets", "libQt5Core.so.5",
              {env.library("gone/libxcb-one.so.4", ""), env.library("gone/libxkb-two.so.1", "")});
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning library-missing");
        QVERIFY(analysis->findings.front().summary.contains("libxcb-one.so.4 and libxkb-two.so.1"));
        QVERIFY(textOf(analysis->findings.front()).contains("Qt loads it"));
    }

    void qtsLibrariesHaveSystemPackages()
    {
        const PythonEnv env;
        addQt(env, "widgets", "libQt6Core.so.6",
              {env.library("gone/libxcb-icccm.so.4", ""), env.library("gone/libxcb-keysyms.so.1", "")});
        const auto system = env.run({"/sbin/ldconfig", "-p"}).out;
        if (system.contains("libxcb-icccm.so.4") && system.contains("libxcb-keysyms.so.1"))
            QSKIP("this system has both libraries");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning library-missing");
        const auto& finding = analysis->findings.front();
        QCOMPARE(finding.fix.contains("libxcb-icccm4"), !system.contains("libxcb-icccm.so.4"));
        QCOMPARE(finding.fix.contains("libxcb-keysyms1"), !system.contains("libxcb-keysyms.so.1"));
    }

    void aGpuPluginIsJudgedOnlyByItsCudaRelease()
    {
        const PythonEnv env;
        env.package("engine", "from . import _ext\n");
        env.extension("engine._ext");
        env.library(env.site("engine/libonnxruntime_providers_cuda.so"), "", {env.library("gone/libcublas.so.11", "")});
        env.install("engine", "1.0");
        if (env.run({"sh", "-c", "ls /usr/local/cuda*/lib64; /sbin/ldconfig -p"}).out.contains("libcublas.so.11"))
            QSKIP("this system has CUDA 11");

        addLibraries(env, "newer", {"libcublas.so.12"});
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning accelerator-mismatch");
        QVERIFY(analysis->findings.front().summary.contains("engine 1.0 was built for CUDA 11"));

        addLibraries(env, "older", {"libcublas.so.11"});
        QCOMPARE(kindsOf(*env.check()), "");
    }

    void aFrontOpensItsPartsWithItsOwnPaths()
    {
        const PythonEnv env;
        addCudnnUser(env);
        if (reallyOpensItsPart(env) || env.run({"sh", "-c", "/sbin/ldconfig -p"}).out.contains("libcuda.so"))
            QSKIP("this system has cuDNN 8 or NVIDIA's driver");
        QCOMPARE(kindsOf(*env.check()), "");

        const Strings parts{"libcudnn_ops_infer.so.8", "libcudnn_cnn_infer.so.8", "libcudnn_adv_infer.so.8"};
        const Variables onPath{{"LD_LIBRARY_PATH", addLibraries(env, "parts", parts)}};
        QVERIFY(!reallyOpensItsPart(env));
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning library-not-on-path");
        QVERIFY(analysis->findings.front().summary.contains("libcudnn_cnn_infer.so.8"));
        QVERIFY(reallyOpensItsPart(env, onPath));
        QCOMPARE(kindsOf(*env.check(onPath)), "");

        for (const auto& part : parts)
            env.library(env.site("speech/libs/" + part), "");
        QVERIFY(reallyOpensItsPart(env));
        QCOMPARE(kindsOf(*env.check()), "");
    }

    void thePartsOfAnotherReleaseAreNoUse()
    {
        const PythonEnv env;
        addCudnnUser(env);
        if (reallyOpensItsPart(env))
            QSKIP("this system has cuDNN 8");
        const auto analysis = env.check({{"LD_LIBRARY_PATH", addLibraries(env, "parts", {"libcudnn_ops.so.9"})}});
        QCOMPARE(kindsOf(*analysis), "warning library-missing");
        QVERIFY(analysis->findings.front().summary.contains("libcudnn_ops_infer.so.8"));
        QVERIFY(textOf(analysis->findings.front()).contains("in parts 1.0, of another major release"));
    }

    void onePackageTakesOverThePluginsOfAnother()
    {
        const PythonEnv env;
        addQt(env, "cv2", "libQt5Core-e6d3f451.so.5");
        addQt(env, "newer", "libQt6Core.so.6");
        QCOMPARE(kindsOf(*env.check()), "");
        addQt(env, "widgets", "libQt5Core.so.5");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning duplicate-runtime");
        QVERIFY(analysis->findings.front().fix.contains("headless"));
    }

    void aPluginThatEveryImportLoadsIsAnError()
    {
        const PythonEnv env;
        env.package("tensorflow", ctypesLoad("libcore.so"));
        const auto core = env.cxxLibrary(env.site("tensorflow/libcore.so"), "void log(int) {}");
        env.cxxLibrary(env.site("tensorflow-plugins/libmetal.so"), "void log(int); void use() { log(1); }", {core});
        QCOMPARE(kindsOf(*env.check()), "");
        QCOMPARE(verdictOf(*env.check(), "libmetal.so"), "loads");
        env.cxxLibrary(core, "void log(long) {}");
        QCOMPARE(kindsOf(*env.check()), "error signature-drift");
    }

    void aNoteNamesWhatAFileOpens()
    {
        const PythonEnv env;
        env.package("app", "from . import _ext\n");
        env.extension("app._ext", dlopenNote("suggested"));
        QCOMPARE(kindsOf(*env.check()), "");

        env.extension("app._ext", dlopenNote("required"));
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning library-missing");
        QVERIFY(analysis->findings.front().summary.contains("libpack.so.2 or libpack.so.1"));
        const auto& facts = *analysis->binary(analysis->findings.front().binaryIds.front()).facts;
        QVERIFY(decodeFacts(encodeFacts(facts)).value().elf == facts.elf);

        env.library("extra/libpack.so.1", "");
        QCOMPARE(kindsOf(*env.check({{"LD_LIBRARY_PATH", env.path("extra")}})), "");
    }
};

QTEST_GUILESS_MAIN(PluginsTest)
#include "plugins_test.moc"
