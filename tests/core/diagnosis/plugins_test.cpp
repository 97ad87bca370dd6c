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
