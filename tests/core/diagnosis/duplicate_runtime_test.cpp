#include "tests/support/python_env.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// A package that bundles `runtime`, as a wheel would, and calls into it.
void addPackage(const PythonEnv& env, const std::string& name, const std::string& runtime, const std::string& code = {})
{
    const auto library = env.library(env.site(name + "/" + runtime), "int work(void) { return 1; }");
    env.extension(name + "._core", "int work(void); int run(void) { return work(); }", {library, "-Wl,-rpath,$ORIGIN"});
    env.package(name, code + "\nfrom . import _core\n");
    env.install(name, "1.0");
}

// How many files of these packages' runtimes the real process maps.
std::string copiesAfter(const PythonEnv& env, const std::string& modules)
{
    const auto code = "import " + modules
        + "; print(len({l.split()[-1] for l in open('/proc/self/maps') if '-packages/' in l and '/_core' not in l}), "
          "end='')";
    return env.mustRun({env.python(), "-B", "-c", code}).out;
}

} // namespace

class DuplicateRuntimeTest : public QObject {
    Q_OBJECT
private slots:
    void pairs_data()
    {
        QTest::addColumn<QString>("first");
        QTest::addColumn<QString>("second");
        QTest::addColumn<QString>("copies");
        QTest::addColumn<QString>("apart");
        QTest::addColumn<QString>("together");
        const QString warning = "warning duplicate-runtime";
        const QString note = "note duplicate-runtime";
        QTest::newRow("Intel and LLVM") << "libiomp5.so" << "libomp.so" << "2" << warning << warning;
        QTest::newRow("GNU twice") << "libgomp-1a2b3c4d.so.1" << "libgomp-5e6f7a8b.so.1" << "2" << note << warning;
        QTest::newRow("one name") << "libomp.so" << "libomp.so" << "1" << "" << "";
        QTest::newRow("as NumPy and SciPy")
            << "libscipy_openblas64_-1a2b.so" << "libscipy_openblas-3c4d.so" << "2" << "" << "";
        QTest::newRow("two makers of BLAS") << "libmkl_rt.so.2" << "libopenblas.so.0" << "2" << "" << note;
        QTest::newRow("libstdc++ twice") << "libstdc++-1a2b3c4d.so.6" << "libstdc++-5e6f7a8b.so.6" << "2" << ""
                                         << warning;
    }

    void pairs()
    {
        QFETCH(QString, first);
        QFETCH(QString, second);
        const PythonEnv env;
        addPackage(env, "one", first.toStdString());
        addPackage(env, "two", second.toStdString());
        QTEST(QString::fromStdString(copiesAfter(env, "one, two")), "copies");
        QTEST(QString::fromStdString(kindsOf(*env.check())), "apart");
        QTEST(QString::fromStdString(kindsOf(*env.check({}, {"one", "two"}))), "together");
    }

    void aRuntimeThatIsLinkedIn_data()
    {
        QTest::addColumn<QString>("source");
        QTest::newRow("exported") << "void __kmpc_fork_call(void) {}";
        QTest::newRow("hidden") << R"(const char* variable(void) { return "__KMP_REGISTERED_LIB_%d"; })";
    }

    void aRuntimeThatIsLinkedIn()
    {
        QFETCH(QString, source);
        const PythonEnv env;
        env.extension("search._core", source.toStdString());
        env.package("search", "from . import _core\n");
        env.install("search", "1.0");
        QCOMPARE(kindsOf(*env.check()), "");
        addPackage(env, "net", "libomp.so");
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning duplicate-runtime");
        QVERIFY(analysis->findings.front().summary.contains("in search 1.0"));
        QVERIFY(textOf(analysis->findings.front()).contains("linked statically"));
    }

    // delocate puts a wheel's libraries into .dylibs, so that they are met before its modules.
    void aRuntimeInAFolderThatSortsFirst()
    {
        const PythonEnv env;
        env.extension("one._core", "",
                      {env.library(env.site("one/.libs/libiomp5.so"), ""), "-Wl,-rpath,$ORIGIN/.libs"});
        env.package("one", "from . import _core\n");
        addPackage(env, "two", "libomp.so");
        QCOMPARE(kindsOf(*env.check()), "warning duplicate-runtime");
    }

    void callsThatGoToTheWrongBlasAreAWarning()
    {
        const PythonEnv env;
        addPackage(env, "one", "libmkl_rt.so",
                   "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libmkl_rt.so'), "
                   "ctypes.RTLD_GLOBAL)");
        addPackage(env, "two", "libopenblas.so.0", "import one");
        const auto real = env.run({env.python(), "-B", "-c", "import two"}, {{"LD_DEBUG", "bindings"}}).err;
        QVERIFY(real.contains("two/_core" + env.suffix() + " [0] to " + env.site("one/libmkl_rt.so")));
        const auto analysis = env.check();
        QCOMPARE(kindsOf(*analysis), "warning duplicate-runtime");
        QVERIFY(textOf(analysis->findings.front())
                    .contains("was linked against libopenblas.so.0, and gets work from libmkl_rt.so"));
    }
};

QTEST_GUILESS_MAIN(DuplicateRuntimeTest)
#include "duplicate_runtime_test.moc"
