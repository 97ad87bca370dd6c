// What the search chooses, and --apply. The releases are in a folder, and the real pip carries the plans out.
#include "tests/support/fix_lab.h"
#include "tests/support/zip_files.h"

#include <QTest>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

namespace {

const Strings drifted{"shapes==1.0", "geometry==2.0"};

Strings offline(Strings more = {})
{
    more.insert(more.end(), {"--offline", "--find-links", "wheels"});
    return more;
}

// The plan must cure for real, and leave pip with no complaint about requirements.
void expectWorks(const FixLab& lab, const nlohmann::json& plan, const std::string& modules = "shapes")
{
    QCOMPARE(plan["proven"], true);
    lab.runAll(plan["commands"]);
    QVERIFY(lab.imports(modules));
    lab.sh("env/bin/python -m pip check");
}

} // namespace

class FixCommandTest : public QObject {
    Q_OBJECT

private slots:
    void theLighterSideMovesFirst()
    {
        const FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        lab.write("requirements.txt", "# ours\ngeometry\nshapes==1.0  # pinned\n");
        const auto report = lab.fixes(offline());
        QCOMPARE(report["plans"].size(), 2U);
        QCOMPARE(changesOf(report["plans"][0]), "shapes 1.0>2.0");
        QCOMPARE(changesOf(report["plans"][1]), "geometry 2.0>1.0");
        QCOMPARE(reasonFor(report, "shapes 1.1"), "It lacks the native module _core.");
        QVERIFY(reasonFor(report, "shapes 3.0").contains("does not fit geometry 2.0"));
        QVERIFY(report["plans"][0]["notes"].dump().contains("Line 3 of " + lab.path("requirements.txt")
                                                            + " says shapes==1.0. Change it to shapes==2.0"));
        QCOMPARE(report["findings"].at(0)["kind"], "signature-drift");

        const auto kept = lab.fixes(offline({"--keep", "Shapes"}));
        QCOMPARE(kept["plans"].size(), 1U);
        QCOMPARE(changesOf(kept["plans"][0]), "geometry 2.0>1.0");
        QCOMPARE(lab.fixes(offline({"--keep", "shapes", "--keep", "geometry"}))["plans"].size(), 0U);

        const auto text = lab.fix(offline());
        QCOMPARE(text.exitCode, 1);
        QVERIFY(text.out.contains("plan 2, an alternative") && text.out.contains("nothing of how a release behaves"));
        QVERIFY(lab.ldscope({"check", "env"}).out.contains("ldscope fix env"));
        QVERIFY(!lab.imports());
        expectWorks(lab, report["plans"][1]);
        QCOMPARE(lab.fix(offline()).exitCode, 0);
    }

    void whatACandidateRequiresComesWithIt()
    {
        const FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0", "int");
        lab.wheels.shapes("2.0", "long", {"geometry", "helper>=2", "kit[fast]", "other; sys_platform == 'win32'"});
        for (const auto* version : {"1.0", "2.0", "3.0"})
            lab.wheels.plain("helper", version);
        lab.wheels.plain("kit", "1.0", {"speed; extra == 'fast'", "absent; extra == 'slow'"});
        lab.wheels.plain("speed", "1.0");
        lab.makeVenv({"shapes==1.0", "geometry==2.0", "helper==1.0"});
        const auto plan = lab.fixes(offline())["plans"].at(0);
        QCOMPARE(changesOf(plan), "shapes 1.0>2.0, helper 1.0>2.0, kit >1.0, speed >1.0");
        expectWorks(lab, plan);
        lab.runAll(plan["undo"]);
        QVERIFY(!lab.imports("kit") && !lab.imports());
    }

    void aRequirementThatWasAbsentIsAddedIfItCanBe()
    {
        const FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0", "int", {"geometry", "helper", "nowhere"});
        lab.wheels.shapes("2.0", "long", {"geometry", "helper", "nowhere"});
        lab.wheels.plain("helper", "1.0");
        lab.makeVenv(drifted);
        QCOMPARE(changesOf(lab.fixes(offline())["plans"].at(0)), "shapes 1.0>2.0, helper >1.0");
    }

    void aReleaseThatBreaksARequirementDoesNotFit()
    {
        const FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0", "int");
        lab.wheels.shapes("2.0", "long");
        lab.wheels.plain("app", "1.0", {"shapes<2"});
        lab.makeVenv({"shapes==1.0", "geometry==2.0", "app"});
        const auto report = lab.fixes(offline());
        QCOMPARE(report["plans"].size(), 0U);
        QVERIFY(reasonFor(report, "shapes 2.0").starts_with("app 1.0 requires shapes<2"));
        lab.wheels.plain("app", "2.0", {"shapes>=2"});
        QCOMPARE(changesOf(lab.fixes(offline())["plans"].at(0)), "shapes 1.0>2.0, app 1.0>2.0");
    }

    void binariesThatAMoveWouldBreakMoveToo()
    {
        const FixLab lab;
        lab.wheels.usualOnes();
        lab.wheels.shapes("2.0", "long", {"geometry"}, "solids");
        lab.makeVenv({"shapes==1.0", "geometry==2.0", "solids"});
        const auto alone = lab.fixes(offline({"--keep", "shapes"}));
        QVERIFY(reasonFor(alone, "geometry 1.0").contains("solids 2.0 does not fit"));
        QCOMPARE(alone["plans"].at(0)["proven"], false);
        lab.wheels.shapes("1.0", "int", {"geometry"}, "solids");
        const auto plan = lab.fixes(offline({"--keep", "shapes"}))["plans"].at(0);
        QCOMPARE(changesOf(plan), "geometry 2.0>1.0, solids 2.0>1.0");
        expectWorks(lab, plan, "shapes, solids");
    }

    void bothSidesMoveWhereNeitherCanStay()
    {
        const FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.geometry("3.0", "char");
        lab.wheels.shapes("1.0", "int");
        lab.wheels.shapes("3.0", "char", {"geometry==3.0"});
        lab.makeVenv(drifted);
        const auto plan = lab.fixes(offline())["plans"].at(0);
        QCOMPARE(changesOf(plan), "shapes 1.0>3.0, geometry 2.0>3.0");
        expectWorks(lab, plan);
    }

    void onePlanCuresSeveralErrors()
    {
        const FixLab lab;
        lab.wheels.usualOnes();
        lab.wheels.shapes("1.0", "int", {"geometry"}, "solids");
        lab.wheels.shapes("2.0", "long", {"geometry"}, "solids");
        lab.makeVenv({"shapes==1.0", "geometry==2.0", "solids==1.0"});
        const auto plan = lab.fixes(offline())["plans"].at(0);
        QCOMPARE(changesOf(plan), "shapes 1.0>2.0, solids 1.0>2.0");
        expectWorks(lab, plan, "shapes, solids");
    }

    void packagesThatShareAnErrorAreEachCured()
    {
        const FixLab lab;
        lab.wheels.numpy("2.0");
        for (const auto* name : {"arrays", "tables"}) {
            lab.wheels.numpyUser(name, "1.0", 1);
            lab.wheels.numpyUser(name, "1.1", 1);
            lab.wheels.plain(name, "1.2");
            lab.wheels.numpyUser(name, "2.0", 2);
        }
        lab.makeVenv({"numpy", "arrays==1.0", "tables==1.0"});
        const auto plan = lab.fixes(offline({"--keep", "numpy"}))["plans"].at(0);
        QCOMPARE(changesOf(plan), "arrays 1.0>2.0, tables 1.0>2.0");
        expectWorks(lab, plan, "arrays._fast, tables._fast");
    }

    void aKeptPackageMayStillBeBuiltAgain()
    {
        FixLab lab;
        buildWheel(lab, "wheels/shapes-1.0-py3-none-linux_x86_64.whl", {{"shapes/__init__.py", "import shapes._C\n"}});
        lab.makeVenv({"shapes"});
        QVERIFY(!lab.imports());
        const auto plans = lab.fixes({"--offline", "--keep", "shapes"})["plans"].dump();
        QVERIFY2(plans.contains("--no-binary shapes shapes==1.0"), plans.c_str());
    }

    void adviceHeedsKeepAndHasAWayBack()
    {
        FixLab lab;
        lab.wheels.numpy("2.0");
        lab.wheels.numpy("1.26");
        lab.wheels.numpyUser("arrays", "1.0", 1);
        lab.makeVenv({"numpy==2.0", "arrays"});
        lab.variables["PIP_FIND_LINKS"] = lab.path("wheels");
        lab.variables["PIP_NO_INDEX"] = "1";
        const auto others = lab.fixes({"--offline", "--keep", "numpy"})["plans"];
        QCOMPARE(others.size(), 1U);
        const auto commands = others[0]["commands"].dump();
        QVERIFY2(commands.contains("arrays>1.0") && !commands.contains("numpy<2"), commands.c_str());
        // The command has the word "pip" in it, and leaves that package alone.
        QVERIFY(lab.fixes({"--offline", "--keep", "pip"})["plans"].dump().contains("numpy<2"));
        const auto applied = lab.fixes({"--offline", "--keep", "arrays", "--apply", "--yes"})["applied"];
        QCOMPARE(changesOf(applied), "numpy 2.0>1.26");
        QVERIFY(lab.imports("arrays"));
        lab.runAll(applied["undo"]);
        QVERIFY(!lab.imports("arrays"));
    }

    void aDamagedPackageIsReinstalled()
    {
        const FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv({"shapes==2.0", "geometry==2.0"});
        lab.sh("truncate -s 900 env/lib/*/site-packages/shapes/_core.abi3.so");
        const auto plan = lab.fixes(offline())["plans"].at(0);
        QCOMPARE(changesOf(plan), "shapes 2.0>2.0");
        expectWorks(lab, plan);
    }

    void onlyReleasesForThisPythonAndVariantAreTried()
    {
        const FixLab lab;
        lab.wheels.geometry("2.0", "long");
        lab.wheels.shapes("1.0+cpu", "int");
        lab.makeVenv({"shapes", "geometry"});
        for (const auto* version : {"1.1+cu121", "1.2", "1.3rc1+cpu", "3.0+cpu"})
            lab.wheels.shapes(version, "long");
        for (const std::string tags :
             {"cp39-cp39-manylinux_2_17_x86_64", "py3-none-win_amd64", "py3-none-manylinux_2_99_x86_64"})
            std::filesystem::copy_file(lab.wheels.shapes("3.0+cpu", "long"),
                                       lab.path("wheels/shapes-1.4+cpu-" + tags + ".whl"));
        lab.write("wheels/shapes-2.0+cpu-py3-none-any.whl", "PK, but cut short");
        const auto report = lab.fixes(offline());
        QCOMPARE(verdictsOf(report), "shapes 3.0+cpu fits, shapes 2.0+cpu unknown");
        QVERIFY(reasonFor(report, "shapes 2.0+cpu").contains("shapes-2.0+cpu-py3-none-any.whl"));
    }

    void aPackageThatOnlyAnotherWantedCanGo()
    {
        const FixLab lab;
        buildWheel(lab, "wheels/records-1.0-py3-none-any.whl",
                   {{"records/__init__.py", "from . import _io"}, {"records/_io.so", "no binary"}});
        lab.wheels.plain("app", "1.0", {"records"});
        lab.wheels.plain("app", "1.1", {"records; sys_platform == 'darwin'"});
        lab.makeVenv({"app==1.0", "records"});
        const auto plan = lab.fixes(offline())["plans"].at(0);
        QCOMPARE(changesOf(plan), "app 1.0>1.1, records 1.0>");
        expectWorks(lab, plan, "app");
        QCOMPARE(lab.fix(offline()).exitCode, 0);
    }

    void anImageGetsLinesForItsDockerfile()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        lab.write("manifest.json", R"([{"Config": "config.json", "Layers": ["layer.tar"]}])");
        lab.sh("tar -chf layer.tar --hard-dereference /bin/sh /usr/bin/python3 /usr/lib/python3.*/os.py "
               "$(ldd /usr/bin/python3 | grep -o '/[^ ]*') && tar -rf layer.tar \"$PWD/env\"");
        const auto digest = "sha256:" + lab.mustRun({"sha256sum", "layer.tar"}).out.substr(0, 64);
        nlohmann::json config{{"os", "linux"}, {"architecture", "amd64"}, {"config", {{"User", "app"}}}};
        config["rootfs"]["diff_ids"].push_back(digest);
        lab.write("config.json", config.dump());
        lab.sh("tar -cf image.tar manifest.json config.json layer.tar");
        lab.target = "image.tar:" + lab.path("env");
        const auto plan = lab.fixes(offline())["plans"].at(0);
        const std::string command = plan["commands"].at(0);
        QCOMPARE(plan["dockerfile"], "USER root\nRUN " + command + "\nUSER app");
        QVERIFY(plan["notes"].dump().contains(lab.path("wheels") + " is on this machine"));
        const auto text = lab.fix(offline()).out;
        QVERIFY2(text.contains("RUN " + command) && !text.contains("Undo"), text.c_str());
        // The image has the environment at the path that it has here.
        lab.target = lab.path("env");
        expectWorks(lab, plan);
    }

    void applyAsksSavesRunsAndChecks()
    {
        const FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        for (const auto* answer : {"", "n\n"}) {
            const auto declined = lab.fix(offline({"--apply"}), answer);
            QCOMPARE(declined.exitCode, 1);
            QVERIFY(declined.err.contains("Nothing was changed.") && !lab.imports());
        }
        const auto applied = lab.fix(offline({"--apply"}), "y\n");
        QCOMPARE(applied.exitCode, 0);
        QVERIFY(lab.imports());
        const auto report = applied.out.substr(applied.out.find("checked again"));
        QVERIFY2(report.contains("No errors are left.") && report.contains("shapes==1.0"), report.c_str());
        const std::filesystem::directory_iterator saved(lab.path(".local/share/ldscope/snapshots"));
        QVERIFY(report.contains(saved->path().string()));
        QCOMPARE(lab.ldscope({"check", saved->path()}).exitCode, 1);
    }

    void aFailedInstallSaysWhatStateThingsAreIn()
    {
        FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        lab.variables["PIP_CONSTRAINT"] = lab.write("constraints.txt", "geometry==2.0\n");
        const auto report = lab.fixes(offline({"--apply", "--yes", "--plan", "2"}));
        QCOMPARE(report["applied"]["failure"], "it ended with exit code 1");
        QCOMPARE(report["applied"]["not_run"], report["plans"][1]["commands"]);
        QCOMPARE(changesOf(report["applied"]), "");
        const auto text = lab.fix(offline({"--apply", "--yes", "--plan", "2"}));
        QCOMPARE(text.exitCode, 1);
        QVERIFY2(text.out.contains("The plan stopped at command 1 of 1")
                     && text.out.contains("No package has another version"),
                 text.out.c_str());
    }

    void wrongCallsAreRefused()
    {
        const FixLab lab;
        lab.wheels.usualOnes();
        lab.makeVenv(drifted);
        for (const auto& options :
             {offline({"--keep", "typo"}), Strings{"--find-links", "typo"}, offline({"--apply", "--plan", "typo"})}) {
            const auto ran = lab.fix(options);
            QCOMPARE(ran.exitCode, 2);
            QVERIFY2(ran.err.contains("typo"), ran.err.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(FixCommandTest)
#include "fix_command_test.moc"
