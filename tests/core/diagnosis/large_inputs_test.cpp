#include "tests/core/simulation/simulated_env.h"

#include <QTest>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include <sys/resource.h>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// app._core loads only after `loader`, the end of its package's imports, has opened libpart.so by its path.
void addPreloadedExtension(const PythonEnv& env, const std::string& loader)
{
    env.extension("app._core", "", {env.library(env.site("app/libpart.so"), "")});
    env.package("app", "from . import m0\nfrom . import _core\n");
    env.write(env.site("app/" + loader + ".py"), ctypesLoad("libpart.so"));
    env.install("app", "1.0");
}

void expectUnknownPastLimit(const PythonEnv& env, const std::string& limit)
{
    const auto analysis = env.check();
    QCOMPARE(kindsOf(*analysis), "warning unreadable");
    QVERIFY2(textOf(analysis->findings.front()).contains(limit), textOf(analysis->findings.front()).c_str());
    QCOMPARE(verdictOf(*analysis, "app._core"), "unknown");
}

} // namespace

class LargeInputsTest : public QObject {
    Q_OBJECT
private slots:
    // The peak is the whole process's, so this test comes first. A token for each number and comma would take 25 times
    // the file's size, whether they stand in one list or in many.
    void aLongListOfNumbersIsNotTokenized()
    {
        constexpr long kilobytes = 12'000;
        const PythonEnv env;
        addPreloadedExtension(env, "m0");
        const auto peakInKilobytes = [] {
            rusage usage{};
            ::getrusage(RUSAGE_SELF, &usage);
            return usage.ru_maxrss; // NOLINT(cppcoreguidelines-pro-type-union-access)
        };
        QCOMPARE(env.importError("app"), "");
        QCOMPARE(kindsOf(*env.check()), "");
        const auto before = peakInKilobytes();
        const auto numbers = replaceAll(std::string(512, '1'), "1", "1,");
        std::ofstream file(env.site("app/m0.py"), std::ios::app);
        file << "\nTABLE = [";
        for (long i = 0; i < kilobytes; ++i)
            file << numbers;
        file << "]\n";
        for (long i = 0; i < kilobytes; ++i)
            file << "ROW = [" << numbers << "]\n";
        file.close();
        QCOMPARE(verdictOf(*env.check(), "app._core"), "loads");
        QCOMPARE_LT(peakInKilobytes() - before, 20 * kilobytes);
    }

    void aPythonFilePastTheLimitIsNoProof()
    {
        const PythonEnv env;
        addPreloadedExtension(env, "m0");
        QCOMPARE(env.importError("app"), "");
        QCOMPARE(kindsOf(*env.check()), "");
        std::filesystem::resize_file(env.site("app/m0.py"), 65U << 20U);
        expectUnknownPastLimit(env, "m0.py: larger than the limit of 64 MB");
    }

    void aChainOfImportsPastTheLimitIsNoProof()
    {
        const PythonEnv env;
        for (int i = 0; i < 210; ++i)
            env.write(env.site(fmt::format("app/m{}.py", i)), fmt::format("from . import m{}\n", i + 1));
        addPreloadedExtension(env, "m210");
        expectUnknownPastLimit(env, "more than 200 imports deep");
    }

    void aRecordPastTheLimitIsNamed()
    {
        const PythonEnv env;
        addPreloadedExtension(env, "m0");
        std::filesystem::resize_file(env.site("app-1.0.dist-info/RECORD"), 257U << 20U);
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning unreadable");
        QVERIFY(textOf(analysis->findings.front()).contains("RECORD: larger than the limit of 256 MB"));
    }

    void manyCopiesOfOneLibraryAreOneFinding()
    {
        const PythonEnv env;
        for (int i = 0; i < 4; ++i) {
            const auto name = fmt::format("p{}", i);
            env.extension(
                name + "._core", fmt::format("extern int own{0}; int* used = &own{0};", i),
                {env.library(env.site(name + "/libsame.so.1"), fmt::format("int own{};", i)), "-Wl,-rpath,$ORIGIN"});
            env.package(name, "from . import _core");
            env.install(name, "1.0");
        }
        QVERIFY(env.run({env.python(), "-B", "-c", "import p1, p3"}).err.contains("undefined symbol: own3"));
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning load-order");
        QCOMPARE(analysis->findings.front().packages.size(), 4);
        QVERIFY(analysis->findings.front().summary.contains("each bring their own libsame.so.1"));
    }

    void oneOrderCuresThreeReleasesOfALibrary()
    {
        const PythonEnv env;
        std::string exports;
        for (int i = 0; i < 3; ++i) {
            const auto name = fmt::format("p{}", i);
            exports += fmt::format("int since{};", i);
            env.extension(name + "._core", fmt::format("extern int since{0}; int* used = &since{0};", i),
                          {env.library(env.site(name + "/libsame.so.1"), exports), "-Wl,-rpath,$ORIGIN"});
            env.package(name, "from . import _core");
            env.install(name, "1.0");
        }
        const auto analysis = env.check({}, {"p0", "p1", "p2"});
        QCOMPARE(std::ranges::count(analysis->findings, Severity::Error, &Finding::severity), 1);
        QVERIFY2(analysis->findings.front().fix.starts_with("Import p2"), analysis->findings.front().fix.c_str());
        QCOMPARE(env.importError("p2, p0, p1"), "");
    }

    void theSymbolsOfAllFilesAreCounted()
    {
        const PythonEnv env;
        for (const std::string name : {"one", "two"})
            env.extension("app._" + name, fmt::format("extern int {0}; int* used = &{0};", name));
        env.package("app", "from . import _one, _two");
        env.install("app", "1.0");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "error symbol-missing");
        QCOMPARE(analysis->findings.front().summary, "app 1.0 needs 2 symbols, which no library in the process has.");
    }

    void eachOfManyOverloadsFindsItsTwin()
    {
        const PythonEnv env;
        std::string types = "template <class> struct Old {}; template <class> struct New {};";
        std::string library;
        std::string user;
        for (int i = 0; i < 60; ++i) {
            types += fmt::format("struct T{} {{}};", i);
            library += fmt::format("void call(T{}, New<int>) {{}}", i);
            user += fmt::format("void call(T{0}, Old<int>); void use{0}() {{ call(T{0}(), Old<int>()); }}", i);
        }
        env.cxxExtension("app._core", types + user,
                         {env.cxxLibrary(env.site("app/libcall.so"), types + library), "-Wl,-rpath,$ORIGIN"});
        env.package("app", "from . import _core");
        env.install("app", "1.0");
        const auto analysis = env.check();
        QCOMPARE(analysis->findings.front().symbols.size(), 60);
        for (const auto& symbol : analysis->findings.front().symbols)
            QCOMPARE(symbol.nearest, replaceAll(symbol.name, "Old", "New"));
    }
};

QTEST_GUILESS_MAIN(LargeInputsTest)
#include "large_inputs_test.moc"
