#include "core/report/check_document.h"
#include "core/source/folder_source.h"
#include "tests/core/simulation/simulated_env.h"
#include "tests/support/windows_files.h"

#include <QTest>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// Flags that link against libraries which are not installed.
Strings lacking(const PythonEnv& env, const Strings& sonames)
{
    Strings flags;
    for (const auto& soname : sonames)
        flags.push_back(env.library("elsewhere/" + soname, ""));
    return flags;
}

// A package whose import loads libframe.so from a folder that no other file's search path names.
void addFramework(const PythonEnv& env, std::string_view source)
{
    env.package("frame", ctypesLoad("libframe.so"));
    env.cxxLibrary(env.site("frame/libframe.so"), source);
}

// Root may read anything, so the refusal is played.
class WithLockedFolder final : public Source {
public:
    explicit WithLockedFolder(std::string folder)
        : m_folder(std::move(folder))
    {
    }
    Result<Status> status(const std::string& path) const override
    {
        return path != m_folder && isInside(path, m_folder) ? denied(path) : m_files->status(path);
    }
    Result<std::string> readLink(const std::string& path) const override { return m_files->readLink(path); }
    Result<std::vector<Entry>> list(const std::string& path) const override
    {
        return isInside(path, m_folder) ? denied(path) : m_files->list(path);
    }
    Result<std::unique_ptr<File>> open(const std::string& path) const override
    {
        return isInside(path, m_folder) ? denied(path) : m_files->open(path);
    }

private:
    static std::unexpected<Error> denied(const std::string& path)
    {
        return fail(Error::Kind::Unreadable, path + ": Permission denied");
    }

    std::string m_folder;
    SourcePtr m_files = openFolder();
};

std::string wordsOf(const doc::Blocks& blocks)
{
    std::string words;
    for (const auto& block : blocks)
        words += doc::pageText(block.text) + '\n' + wordsOf(block.children);
    return words;
}

std::string reportOf(const Analysis& analysis, bool all = false)
{
    return wordsOf(doc::checkDocument(analysis, doc::Extent::terminal(all)).blocks);
}

} // namespace

// One finding for one cause, and no error where nothing is broken.
class NoiseTest : public QObject {
    Q_OBJECT
private slots:
    void launchersForWindowsAreNotCounted()
    {
        const PythonEnv env;
        env.package("installer");
        buildPe(env, env.site("installer/t64.exe"), {});
        const auto analysis = env.check();
        QCOMPARE(verdictOf(*analysis, "t64.exe"), "unknown");
        QVERIFY(!reportOf(*analysis).contains("unknown"));
    }

    void theInventoryIsShownWhenItMattersOrIsAskedFor()
    {
        const PythonEnv env;
        auto analysis = *env.check();
        analysis.inventory = {{"CUDA", {"Driver: none"}}};
        QVERIFY(!reportOf(analysis).contains("Driver: none"));
        QVERIFY(reportOf(analysis, true).contains("Driver: none"));
        analysis.findings.push_back({.kind = FindingKind::AcceleratorMismatch});
        QVERIFY(reportOf(analysis).contains("Driver: none"));
    }

    void librariesThatGoTogetherAreOneWarning()
    {
        const PythonEnv env;
        env.package("kit");
        env.extension("kit.core");
        env.extension("kit.charts", "", lacking(env, {"libKitCharts.so.6"}));
        env.extension("kit.pdf", "", lacking(env, {"libKitPdf.so.6", "libpaper.so.77"}));
        env.extension("kit.sql", "", lacking(env, {"libdatabase.so.1"}));
        env.install("kit", "1.0");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning library-missing, warning library-missing");
        const auto& finding = analysis->findings.front();
        QCOMPARE(finding.binaries.size(), 2U);
        QVERIFY2(
            finding.summary.ends_with(
                "and 1 other file need libKitCharts.so.6, libKitPdf.so.6 and libpaper.so.77, which are not installed."),
            finding.summary.c_str());
    }

    void aBuildForAnotherReleaseIsOneError()
    {
        const PythonEnv env;
        addFramework(env, "int area(int) { return 0; } int volume(int) { return 0; }");
        env.package("app", "import frame\nfrom . import _a, _b\n");
        const auto frame = env.site("frame/libframe.so");
        env.extension("app._a", "int zap(void); int use(void) { return zap(); }");
        env.cxxExtension("app._b", "int volume(int); int volume_of(int); int use() { return volume_of(1); }", {frame});
        env.install("frame", "2.0");
        env.install("app", "1.0");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error symbol-missing");
        QCOMPARE(env.importError("app"), "ImportError: " + analysis->findings.front().loaderMessage);
        QVERIFY(analysis->findings.front().fix.contains("frame 2.0"));
    }

    void aLesserPackageThatNeedsItsMainOneFirstIsAWarning()
    {
        const PythonEnv env;
        addFramework(env, "");
        env.package("fuser", "from . import _C\n");
        env.extension("fuser._C", "", {env.site("frame/libframe.so")});
        env.install("frame", "2.0", {}, {"frame", "fuser"});
        QCOMPARE(env.importError("frame, fuser"), "");
        QCOMPARE(kindsOf(*env.check()), "warning load-order");
        QCOMPARE(kindsOf(*env.check({}, {"fuser"})), "error load-order");
    }

    void anOptionalModuleForAnotherCpuIsAWarning()
    {
        const PythonEnv env;
        env.package("game", "from . import core\n");
        env.extension("game.core");
        const auto rocket = env.extension("game.rocket");
        env.write(rocket, env.read(rocket).replace(18, 1, "\xB7")); // e_machine: EM_AARCH64
        env.install("game", "1.0");
        QCOMPARE(kindsOf(*env.check()), "warning wrong-architecture");
        QCOMPARE(kindsOf(*env.check({}, {"game.rocket"})), "error wrong-architecture");
    }

    void aRealFailureDoesNotTurnOptionalModulesIntoErrors()
    {
        const PythonEnv env;
        env.package("audio", "from . import _core\n");
        env.extension("audio._core", callsF);
        env.extension("audio._codecs", "", lacking(env, {"libcodec.so.4"}));
        env.install("audio", "1.0");
        QCOMPARE(kindsOf(*env.check()), "error symbol-missing, warning library-missing");
    }

    void anExtensionBuiltInPlaceFollowsItsFramework()
    {
        const PythonEnv env;
        addFramework(env, "int area(int) { return 0; }");
        env.install("frame", "2.0");
        const Strings flags{env.site("frame/libframe.so")};
        env.cxxExtension("mine", "int area(int); int use() { return area(1); }", flags);
        QCOMPARE(env.importError("frame, mine"), "");
        QCOMPARE(kindsOf(*env.check()), "");
        QCOMPARE(kindsOf(*env.check({}, {"mine"})), "error load-order");

        env.cxxExtension("mine", "int area(long); int use() { return area(1); }", flags);
        QCOMPARE(kindsOf(*env.check()), "error signature-drift");
    }

    void aProgramsPluginIsNoError()
    {
        const Workshop dir;
        dir.program("tool/ld", "int f(void) { return 0; } int main(void) { return 0; }", {"-rdynamic"});
        dir.library("tool/ld.so", "");
        dir.library("tool/plugins/extra.so", callsF);
        const auto analysis = mustAnalyze({.target = dir.path("tool")});
        QCOMPARE(kindsOf(*analysis), "");
        QCOMPARE(verdictOf(*analysis, "extra.so"), "unknown");

        dir.remove("tool/ld");
        QCOMPARE(kindsOf(*mustAnalyze({.target = dir.path("tool")})), "error symbol-missing");
    }

    void theSystemsOwnPluginsAreNoError()
    {
        const std::string perl = "/usr/lib/x86_64-linux-gnu/perl-base";
        if (!std::filesystem::exists(perl))
            QSKIP("NOT CHECKED: this system has no perl-base");
        const auto analysis = mustAnalyze({.target = perl});
        QVERIFY(!analysis->match("POSIX.so").empty());
        QCOMPARE(kindsOf(*analysis), "");
    }

    void aFolderThatMayNotBeReadIsUnknown()
    {
        const PythonEnv env;
        env.package("app", "import app.inner._ext\nfrom . import _top\n");
        env.package("app.inner");
        env.extension("app.inner._ext");
        env.extension("app._top", "", {env.library(env.site("app/inner/libown.so"), ""), "-Wl,-rpath,$ORIGIN/inner"});
        env.install("app", "1.0");
        const auto analysis =
            analyze({.source = std::make_shared<WithLockedFolder>(env.site("app/inner")), .path = env.root()}, {})
                .value();
        QCOMPARE(kindsOf(*analysis), "warning unreadable");
        QCOMPARE(verdictOf(*analysis, "app._top"), "unknown");
    }
};

QTEST_GUILESS_MAIN(NoiseTest)
#include "noise_test.moc"
