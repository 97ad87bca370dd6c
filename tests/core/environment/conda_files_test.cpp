#include "core/source/tar_source.h"
#include "tests/support/fix_lab.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

Result<SourcePtr> tarOf(const Workshop& dir, const std::string& python)
{
    dir.mustRun({toolchainProgram("python"), "-ISc", R"(
import io, tarfile
with tarfile.open("a.tar.bz2", "w:bz2") as archive:
    def add(name, content=b"", **fields):
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        for field, value in fields.items():
            setattr(entry, field, value)
        archive.addfile(entry, io.BytesIO(content))
    )" + python});
    return openTar(MemoryFile(dir.read("a.tar.bz2")), "a.tar.bz2");
}

} // namespace

class CondaFilesTest : public QObject {
    Q_OBJECT

private slots:
    void aPackageIsATarget_data()
    {
        QTest::addColumn<QString>("ending");
        QTest::newRow("conda") << ".conda";
        QTest::newRow("tar.bz2") << ".tar.bz2";
    }

    void aPackageIsATarget()
    {
        QFETCH(const QString, ending);
        const Workshop dir;
        const auto leaf = dir.library("libleaf.so.1.0", "int leaf(void) { return 0; }", {"-Wl,-soname,libleaf.so.1"});
        const auto moduleCalling = [&](const std::string& function) {
            const auto code =
                "int " + function + "(void); int run(void) { return " + function + "(); }" + initFunction("_m");
            return dir.read(dir.library("_m.so", code, {leaf, "-Wl,-rpath,$ORIGIN/../../.."}));
        };
        const auto pack = [&](const std::string& name, const Variables& files, const Strings& depends = {}) {
            return buildCondaPackage(dir, name + ending.toStdString(), files, depends);
        };
        const std::string module = "lib/python3.11/site-packages/app/_m.so";
        const std::string init = "lib/python3.11/site-packages/app/__init__.py";
        pack("all/leaf-1.0-0", {{"lib/libleaf.so.1.0", dir.read(leaf)}, {"lib/libleaf.so.1", "-> libleaf.so.1.0"}});
        const auto app =
            pack("all/app-1.0-0", {{module, moduleCalling("leaf")}, {init, "from . import _m"}}, {"leaf >=1"});

        // What a dependency that was not supplied provides is unknown, and no error.
        const auto alone = mustAnalyze({.target = app});
        QCOMPARE(countOf(alone->findings, Severity::Error), 0U);
        QCOMPARE(verdictOf(*alone, "_m.so"), "unknown");
        QCOMPARE(ownerOf(*alone, "_m.so"), "app 1.0");
        QCOMPARE(verdictOf(*mustAnalyze({.target = dir.path("all")}), "_m.so"), "loads");

        pack("all/app-1.10-0", {{module, moduleCalling("_Z6absentv")}, {init, "from . import _m"}}, {"leaf >=1"});
        const auto newest = mustAnalyze({.target = dir.path("all")});
        QCOMPARE(kindsOf(*newest), "error symbol-missing");
        QVERIFY(!textOf(newest->findings.front()).contains("ldscope-conda"));
    }

    void withLaysAPackageOverAPrefix()
    {
        const FixLab lab;
        lab.packages.usualOnes();
        lab.sh("micromamba create -qy -p \"$PWD/env\" --override-channels -c \"file://$PWD/channel\" shapes=1.0 "
               "geometry=2.0");
        const auto with = [&](const std::string& name) {
            return Request{.target = lab.target,
                           .withWheels = {lab.path("channel/linux-64/" + name + "-cpu_0.tar.bz2")}};
        };
        QCOMPARE(kindsOf(*mustAnalyze({.target = lab.target})), "error signature-drift");
        const auto cured = mustAnalyze(with("shapes-2.0"));
        QCOMPARE(kindsOf(*cured), "");
        QCOMPARE(ownerOf(*cured, "_core.abi3.so"), "shapes 2.0");
        // The old release's files go.
        QCOMPARE(mustAnalyze(with("shapes-1.1"))->match("_core.abi3.so").size(), 0U);

        const PythonEnv venv;
        auto intoVenv = with("shapes-2.0");
        intoVenv.target = venv.root();
        QVERIFY(analyze(intoVenv).error().message.contains("no conda environment"));
    }

    void aPackageForAnyPythonGoesIntoThePrefixsSitePackages()
    {
        const Workshop dir;
        dir.write("env/conda-meta/history", "");
        dir.write("env/lib/python3.12/site-packages/README.txt", "");
        const auto package = buildCondaPackage(dir, "pure-1-0.conda", {{"site-packages/pure/__init__.py", ""}});
        const auto analysis = mustAnalyze({.target = dir.path("env"), .withWheels = {package}});
        QVERIFY(analysis->environment.source->isFile(dir.path("env/lib/python3.12/site-packages/pure/__init__.py")));
        QCOMPARE(analysis->environment.packages.at(0).topLevel, Strings{"pure"});
    }

    void aBadPackageIsNamed()
    {
        const Workshop dir;
        for (const std::string name : {"a-1-0.conda", "a-1-0.tar.bz2"}) {
            const auto whole = dir.read(buildCondaPackage(dir, name, {{"lib/x", std::string(5000, 'x')}}));
            for (const auto& content :
                 {whole.substr(0, whole.size() / 2), std::string("<html>Not found</html>"), std::string()}) {
                const auto result = analyze({.target = dir.write(name, content)});
                QVERIFY2(!result && result.error().message.contains(name), name.c_str());
            }
        }
        QVERIFY(tarOf(dir, "add('src/main.c')"));
        QVERIFY(analyze({.target = dir.path("a.tar.bz2")}).error().message.contains("not a conda package"));
    }

    void nothingInATarReachesOutside()
    {
        const Workshop dir;
        QVERIFY(tarOf(dir, "add('../x')").error().message.contains("escapes"));
        QVERIFY(
            tarOf(dir, "add('x', type=tarfile.LNKTYPE, linkname='/etc/passwd')").error().message.contains("escapes"));
        QVERIFY(tarOf(dir, "add('d', type=tarfile.SYMTYPE, linkname='/etc'); add('d/x')")
                    .error()
                    .message.contains("no folder"));
        const auto tree = tarOf(dir,
                                "add('./a', b'text'); add('b', type=tarfile.LNKTYPE, linkname='a'); "
                                "add('c', type=tarfile.SYMTYPE, linkname='/etc/passwd')")
                              .value();
        QCOMPARE(tree->readText("/b").value(), "text");
        QVERIFY(!tree->readText("/c"));
    }
};

QTEST_GUILESS_MAIN(CondaFilesTest)
#include "conda_files_test.moc"
