// The whole loop with each real installer: break, fix, run the commands to the letter, import.
#include "core/base/paths.h"
#include "tests/support/fix_lab.h"

#include <QTest>
#include <fmt/format.h>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

namespace {

const Strings drifted{"shapes==1.0", "geometry==2.0"};

// Runs the first plan, and then its way back.
void expectCure(const FixLab& lab, const nlohmann::json& report, std::string_view changes, std::string_view inCommand)
{
    QVERIFY(!lab.imports());
    QVERIFY2(!report["plans"].empty(), report.dump(1).c_str());
    const auto& plan = report["plans"][0];
    QCOMPARE(changesOf(plan), changes);
    QCOMPARE(plan["proven"], true);
    QVERIFY2(plan["commands"].dump().contains(inCommand), plan["commands"].dump().c_str());
    lab.runAll(plan["commands"]);
    QVERIFY(lab.imports());
    QCOMPARE(lab.fix({"--offline"}).exitCode, 0);
    lab.runAll(plan["undo"]);
    QVERIFY(!lab.imports());
}

void makeCondaPrefix(const FixLab& lab)
{
    lab.packages.usualOnes();
    lab.sh(
        "micromamba create -qy -p \"$PWD/env\" --override-channels -c \"file://$PWD/channel\" shapes=1.0 geometry=2.0");
    // The system's Python stands in for conda's, and PYTHONPATH leads it to the prefix's packages.
    lab.link("env/bin/python", "/usr/bin/python3");
}

} // namespace

class FixInstallersTest : public QObject {
    Q_OBJECT

private slots:
    void pipAsksItsIndex()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        lab.write(lab.wheels.shapes("1.5", "long") + ".yanked", "");
        lab.wheels.shapes("1.6rc1", "long");
        lab.write("wheels/shapes-1.7.tar.gz", "only a source");
        const IndexServer index(lab);
        lab.useIndex(index.url());
        const auto report = lab.fixes();
        QCOMPARE(verdictsOf(report), "shapes 3.0 fails, shapes 2.0 fits, shapes 1.1 fails, geometry 1.0 fits");
        QVERIFY(!std::ranges::contains(index.downloads(), "shapes-1.7.tar.gz"));

        const auto fetched = index.downloads().size();
        QCOMPARE(lab.fixes(), report);
        QCOMPARE(index.downloads().size(), fetched);
        expectCure(lab, report, "shapes 1.0>2.0", " -m pip install --no-deps shapes==2.0");
    }

    void pipListsAProjectOnce()
    {
        FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0", "int");
        lab.makeVenv(drifted);
        lab.write("wheels/shapes-1.0.tar.gz", "a source");
        lab.write("spy/spy.py", R"(import sys; print(*sys.argv, file=open("calls.log", "a"), flush=True))");
        lab.write("spy/spy.pth", "import spy");
        lab.sh("cp spy/* env/lib/*/site-packages");
        const IndexServer index(lab);
        lab.useIndex(index.url());
        QCOMPARE(lab.fixes()["plans"].at(0)["summary"], "Build shapes 1.0 from source.");
        const auto calls = lab.read("calls.log");
        const auto isListing = [](std::string_view call) { return call.contains("index versions shapes"); };
        QCOMPARE(std::ranges::count_if(lines(calls), isListing), 1);
    }

    void uvAsksItsIndex()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.write(lab.wheels.shapes("1.5", "long") + ".yanked", "");
        const IndexServer index(lab);
        lab.useIndex(index.url());
        lab.sh("uv venv -q --python /usr/bin/python3 env && uv pip install -q --python env shapes==1.0 geometry==2.0");
        const auto report = lab.fixes();
        QCOMPARE(verdictsOf(report), "shapes 3.0 fails, shapes 2.0 fits, shapes 1.1 fails, geometry 1.0 fits");
        expectCure(lab, report, "shapes 1.0>2.0", "uv pip install --python ");
    }

    void aUvProjectStaysCured()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        const IndexServer index(lab);
        lab.useIndex(index.url());
        const std::string manifest =
            "[project]\nname = \"p\"\nversion = \"1\"\nrequires-python = \">=3.9\"\n\n"
            "[dependency-groups]\nwork = [\"shapes==1.0\"]\n\n[tool.uv]\ndefault-groups = [\"work\"]\n";
        lab.write("my project/pyproject.toml", manifest);
        lab.sh("cd 'my project' && uv sync -q --python /usr/bin/python3");
        lab.target = lab.path("my project/.venv");
        const auto report = lab.fixes();
        // The manifest pins shapes, so the other side moves first.
        QCOMPARE(changesOf(report["plans"].at(0)), "geometry 2.0>1.0");
        QCOMPARE(report["plans"].at(1)["commands"][0],
                 "uv add shapes==2.0 --group work --project " + shellWord(lab.path("my project")));
        lab.runAll(report["plans"][0]["commands"]);
        lab.sh("cd 'my project' && uv run python -c 'import shapes'");
        lab.runAll(report["plans"][0]["undo"]);
        QVERIFY(!lab.imports());
        QVERIFY(!lab.read("my project/pyproject.toml").contains("geometry"));
    }

    void everyLineOfTheManifestIsChanged()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        const IndexServer index(lab);
        lab.useIndex(index.url());
        const std::string manifest = "[project]\nname = \"p\"\nversion = \"1\"\nrequires-python = \">=3.9\"\n"
                                     "dependencies = [\"shapes==1.0; sys_platform == 'linux'\", "
                                     "\"shapes==1.1; sys_platform == 'win32'\"]\n\n"
                                     "[dependency-groups]\ndev = [\"shapes<2; sys_platform != 'win32'\"]\n";
        lab.write("pyproject.toml", manifest);
        lab.sh("uv sync -q --python /usr/bin/python3");
        lab.target = lab.path(".venv");
        expectCure(lab, lab.fixes({"--keep", "geometry"}), "shapes 1.0>2.0", "uv add --frozen");
        const auto after = lab.read("pyproject.toml");
        QVERIFY2(after.contains("shapes==1.1") && after.contains("shapes<2") && !after.contains("==2.0"),
                 after.c_str());
    }

    void theSearchHasTheSettingsThatTheCommandWillHave()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        lab.write("pip.py", "raise SystemExit('not pip')");
        lab.write("limits.txt", "shapes<2  # ours\ngeometry>1; sys_platform == 'win32'\n");
        lab.variables.insert({{"PIP_FIND_LINKS", "wheels"}, {"PIP_QUIET", "1"}});
        lab.variables["PIP_NO_INDEX"] = "1";
        QCOMPARE(changesOf(lab.fixes()["plans"].at(0)), "shapes 1.0>2.0");
        lab.variables["PIP_CONSTRAINT"] = "limits.txt";
        const auto report = lab.fixes();
        QCOMPARE(reasonFor(report, "shapes 2.0"), "pip is set up to obey limits.txt, which says shapes<2.");
        lab.sh("rm pip.py");
        expectCure(lab, report, "geometry 2.0>1.0", "geometry==1.0");

        lab.write("uv.toml", "no-index = true\nfind-links = [\"wheels\"]\n");
        lab.sh(
            "uv venv -q --python /usr/bin/python3 other && uv pip install -q --python other shapes==1.0 geometry==2.0");
        lab.target = lab.path("other");
        expectCure(lab, lab.fixes(), "shapes 1.0>2.0", "uv pip install");
    }

    void aProjectThatDiffersFromItsLockGetsNoProof()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.wheels.plain("extra", "1.0");
        lab.wheels.plain("extra", "2.0");
        const IndexServer index(lab);
        lab.useIndex(index.url());
        lab.write("pyproject.toml",
                  "[project]\nname = \"p\"\nversion = \"1\"\ndependencies = [\"shapes==1.0\", \"extra\"]\n");
        lab.sh("uv sync -q --python /usr/bin/python3 && uv pip install -q extra==1.0");
        lab.target = lab.path(".venv");
        const auto plan = lab.fixes()["plans"].at(0);
        QCOMPARE(plan["proven"], false);
        QVERIFY(plan["notes"].dump().contains("other versions of extra 1.0"));
    }

    void micromambaAsksItsChannel()
    {
        FixLab lab;
        makeCondaPrefix(lab);
        lab.variables["PYTHONPATH"] = lab.path("env/" + PythonEnv().shown(""));
        const auto environments = lab.read(".conda/environments.txt");
        const auto report = lab.fixes({"--env", "PYTHONPATH="});
        QCOMPARE(verdictsOf(report), "shapes 3.0 fails, shapes 2.0 fits, shapes 1.1 fails, geometry 1.0 fits");
        QCOMPARE(lab.read(".conda/environments.txt"), environments);
        expectCure(lab, report, "shapes 1.0>2.0", "micromamba install --yes --prefix ");

        std::filesystem::rename(lab.path("channel/linux-64"), lab.path("folder"));
        expectCure(lab, lab.fixes({"--offline", "--find-links", "folder"}), "shapes 1.0>2.0",
                   "shapes-2.0-cpu_0.tar.bz2");
    }

    void aFolderOfPackagesIsInstalledInto()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv({"pip"});
        lab.sh("env/bin/python -m pip install -q --target task --find-links wheels shapes==1.0 geometry==2.0");
        lab.variables["PATH"].insert(0, lab.path("env/bin:"));
        lab.target = lab.path("task");
        const auto plan = lab.fixes({"--offline", "--find-links", "wheels"})["plans"].at(0);
        lab.runAll(plan["commands"]);
        lab.sh("cd task && python -c 'import shapes' && test ! -e shapes-1.0.dist-info && test ! -e "
               "../env/lib/*/site-packages/shapes");
        lab.runAll(plan["undo"]);
        lab.sh("test -e task/shapes-1.0.dist-info && test ! -e task/shapes-2.0.dist-info");
    }

    void aSnapshotUsesAnInstallerOnThePath()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        const IndexServer index(lab);
        lab.useIndex(index.url());
        QCOMPARE(lab.ldscope({"snapshot", "env", "-o", "env.ldscope"}).exitCode, 0);
        lab.target = lab.path("env.ldscope");
        lab.variables["PATH"] = lab.path("nowhere");
        QVERIFY(lab.fixes()["problems"].dump().contains("neither pip nor uv is on PATH"));
        lab.link("only-pip/pip", toolchainProgram("pip"));
        lab.link("tools/python3", "/usr/bin/python3");
        for (const auto* folder : {"only-pip", "tools"}) {
            lab.variables["PATH"] = lab.path(folder);
            const auto report = lab.fixes();
            QVERIFY2(!report["plans"].empty() && report["plans"][0]["proven"] == true, report.dump(1).c_str());
            QCOMPARE(changesOf(report["plans"][0]), "shapes 1.0>2.0");
        }
        const auto refused = lab.fix({"--apply", "--yes"});
        QCOMPARE(refused.exitCode, 2);
        QVERIFY(refused.err.contains("no environment on this machine"));
    }

    void aDeadIndexAndARefusedLoginAreNamed_data()
    {
        QTest::addColumn<bool>("withUv");
        QTest::newRow("pip") << false;
        QTest::newRow("uv") << true;
    }

    void aDeadIndexAndARefusedLoginAreNamed()
    {
        QFETCH(const bool, withUv);
        FixLab lab;
        lab.wheels.usualOnes();
        if (withUv)
            lab.sh("uv venv -q --python /usr/bin/python3 env && uv pip install -q --python env -f wheels shapes==1.0 "
                   "geometry==2.0");
        else
            lab.makeVenv(drifted);
        auto index = std::make_unique<IndexServer>(lab, "me:right-secret");
        const auto expect = [&](std::string_view words) {
            const auto ran = lab.fix();
            QCOMPARE(ran.exitCode, 1);
            QVERIFY2(ran.out.contains(words), ran.out.c_str());
            QVERIFY(!(ran.out + ran.err + lab.fixes().dump()).contains("secret"));
        };
        lab.useIndex(index->url("me:wrong-secret"));
        expect("the index refused the login");
        lab.useIndex(index->url("me:right-secret"));
        expect("Move shapes from 1.0 to 2.0");
        index.reset();
        expect("the index could not be reached");
    }

    void aLargeDownloadNeedsConsent()
    {
        FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0", "int", {"geometry>=1.0"});
        lab.makeVenv(drifted);
        lab.write(lab.wheels.geometry("1.0", "int") + ".size", "700000000");
        const IndexServer index(lab);
        lab.useIndex(index.url());
        const auto report = lab.fixes();
        QCOMPARE(reasonFor(report, "geometry 1.0"), "geometry 1.0 was not downloaded (700.0 MB).");
        QCOMPARE(report["plans"].at(0)["proven"], false);
        QVERIFY(
            report["plans"][0]["commands"][0].get<std::string>().ends_with("pip install geometry==1.0 shapes==1.0"));
        QVERIFY(lab.fix().out.contains("--yes allows it"));

        // With consent the download starts, and stalls. An interrupt ends it, and leaves nothing in the cache.
        const auto before = index.downloads().size();
        const auto script = fmt::format(R"({} fix env --yes & pid=$!
            until [ $(wc -l <downloads.log) -ge {} ]; do kill -0 $pid || exit 1; sleep 0.1; done
            sleep 0.5; kill -TERM $pid; wait $pid)",
                                        shellWord(builtProgram("ldscope")), before + 2);
        QCOMPARE(lab.run({"/bin/sh", "-c", script}, lab.variables).exitCode, 130);
        lab.sh("test -z \"$(find .cache/ldscope -name '*.whl' -name 'geometry*')\"");
        lab.sh("cd .cache/ldscope/releases && ! ls -A | grep -v ^shapes-");
    }

    void aSourceBuildIsOfferedOnlyIfThereIsASource_data() { aDeadIndexAndARefusedLoginAreNamed_data(); }

    void aSourceBuildIsOfferedOnlyIfThereIsASource()
    {
        QFETCH(const bool, withUv);
        FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0", "int");
        lab.wheels.shapes("3.0", "char");
        const IndexServer index(lab);
        lab.useIndex(index.url());
        lab.variables["UV_NO_CACHE"] = "1";
        if (withUv)
            lab.sh("uv venv -q --python /usr/bin/python3 env && uv pip install -q --python env shapes==1.0");
        else
            lab.makeVenv(drifted);
        QCOMPARE(lab.fixes()["plans"].size(), 0U);
        QVERIFY(lab.fix().out.contains("No release that was tried fits."));
        lab.write("wheels/shapes-1.0.tar.gz", "never fetched");
        const auto plan = lab.fixes()["plans"].at(0);
        QCOMPARE(plan["proven"], false);
        QVERIFY(plan["commands"].dump().contains("--no-build-isolation --no-binary shapes shapes==1.0"));
        QVERIFY(!std::ranges::contains(index.downloads(), "shapes-1.0.tar.gz"));
    }

    void aPackageFromAFolderIsBuiltFromThereWithTheCxxDriver()
    {
        FixLab lab;
        lab.write(
            "source/setup.py",
            "from setuptools import *\nsetup(name='shapes', version='1', ext_modules=[Extension('shapes', ['m.c'])])");
        lab.write("source/m.c",
                  "void* _Znwm(unsigned long); void* run(void) { return _Znwm(1); }" + initFunction("shapes"));
        lab.makeVenv({"pip"});
        // The toolchain's Python has the setuptools and wheel that a build needs, and no index is asked for them.
        lab.sh(fmt::format(
            "env/bin/python -m pip uninstall -qy setuptools && for name in setuptools wheel packaging _distutils; "
            "do cp -a {}/../lib/python3.[0-9][0-9]/site-packages/$name* env/lib/py*/site-packages; done",
            shellWord(parentPath(toolchainProgram("python")))));
        lab.sh("env/bin/python -m pip install -q --no-build-isolation ./source");
        QVERIFY(!lab.imports());
        const IndexServer index(lab);
        lab.wheels.shapes("2.0", "");
        lab.useIndex(index.url());
        const auto report = lab.fixes();
        QCOMPARE(verdictsOf(report), "");
        lab.runAll(report["plans"].at(0)["commands"]);
        QVERIFY(lab.imports());
    }
};

QTEST_GUILESS_MAIN(FixInstallersTest)
#include "fix_installers_test.moc"
