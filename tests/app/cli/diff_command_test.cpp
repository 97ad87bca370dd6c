#include "tests/support/shapes.h"

#include <QTest>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;
using nlohmann::json;

namespace {

constexpr auto drifted = ShapesEnv::State::Drifted;

json diff(const std::string& good, const std::string& broken, Strings options = {})
{
    options.insert(options.begin(), {"diff", "--json", good, broken});
    const auto ran = Workshop().ldscope(options);
    auto report = json::parse(ran.exitCode < 2 ? ran.out : "no JSON: " + ran.err);
    report["exit"] = ran.exitCode;
    return report;
}

// One field of every item, with spaces between.
std::string each(const json& items, const char* field)
{
    Strings values;
    for (const auto& item : items)
        values.push_back(item.at(field).is_string() ? item.at(field).get<std::string>() : item.at(field).dump());
    return join(values, " ");
}

std::string firstSuspect(const json& report)
{
    return report.at("suspects").empty() ? "nobody" : report["suspects"][0].value("package", "");
}

std::string snapshotOf(const PythonEnv& env, const std::string& name = "env.ldscope")
{
    env.mustRun({builtProgram("ldscope"), "snapshot", env.root(), "-o", name});
    return env.path(name);
}

// A package whose module calls `function` in the first of `libraries` that has it.
void addCaller(const PythonEnv& env, const std::string& name, const std::string& function, Strings libraries)
{
    libraries.emplace_back("-Wl,--enable-new-dtags,-rpath,$ORIGIN");
    env.extension(name + "._core", fmt::format("int {0}(void); int run(void) {{ return {0}(); }}", function),
                  libraries);
    env.package(name, "from . import _core");
    env.install(name, "1.0");
}

std::string addLibrary(const PythonEnv& env, const std::string& name, const std::string& function)
{
    return env.library(env.site(name), fmt::format("int {}(void) {{ return 0; }}", function));
}

} // namespace

class DiffCommandTest : public QObject {
    Q_OBJECT
private slots:
    void theCauseComesFirstAmongTwentyOtherChanges()
    {
        const ShapesEnv good;
        const ShapesEnv broken(drifted);
        for (const auto* env : {&good, &broken}) {
            const auto library = env->read(env->site("geometry/libgeo.so"));
            for (int i = 0; i < 20; ++i) {
                const auto name = fmt::format("bystander{}", i);
                env->write(env->site(name + "/libown.so"), library);
                env->install(name, env == &good ? "1.0" : "2.0");
            }
        }
        QCOMPARE(good.importError("shapes"), "");
        QVERIFY(broken.importError("shapes").contains("undefined symbol"));

        const auto live = diff(good.root(), broken.root());
        QCOMPARE(live["exit"], 1);
        QCOMPARE(live["packages"].size(), 21U);
        QCOMPARE(each(live["suspects"], "package"), "geometry");
        QCOMPARE(
            each(live["suspects"], "reason"),
            fmt::format("geometry changed from 1.0 to 2.0, so {} is another build, so geo::area no longer binds in "
                        "_core{}.",
                        broken.shown("geometry/libgeo.so"), broken.suffix()));
        QCOMPARE(live["repair"]["works"], true);
        QVERIFY(live["repair"]["commands"].at(0).get<std::string>().ends_with("--no-deps geometry==1.0"));

        const auto recorded = diff(snapshotOf(good), snapshotOf(broken));
        for (const auto* field : {"exit", "suspects", "packages", "libraries", "silent_changes", "settings"})
            QCOMPARE(recorded[field].dump(), live[field].dump());
        QCOMPARE(recorded["repair"]["works"], true);
    }

    void theOtherWayRoundTheErrorIsFixed()
    {
        const ShapesEnv working;
        const ShapesEnv failing(drifted);
        const auto report = diff(failing.root(), working.root());
        QCOMPARE(report["exit"], 0);
        QCOMPARE(each(report["fixed_findings"], "kind"), "signature-drift");
        QVERIFY(report["suspects"].empty() && report["repair"].is_null());
    }

    void aChangedSignatureIsOneExportAndMarkedAsNeeded()
    {
        const auto libraries = diff(ShapesEnv().root(), ShapesEnv(drifted).root())["libraries"];
        const json expected{{"change", "changed"},
                            {"good", "_ZN3geo4areaEi"},
                            {"broken", "_ZN3geo4areaEl"},
                            {"needed_by", {libraries.at(1)["path"]}}};
        QCOMPARE(libraries[0]["exports"].dump(), json::array({expected}).dump());
    }

    void aCopyAtAnotherPathShowsNothing()
    {
        const ShapesEnv env(drifted);
        env.mustRun({"cp", "-a", "venv", "copy"});
        const auto ran = env.ldscope({"diff", "venv", "copy", "--good-env", "LD_LIBRARY_PATH=" + env.path("venv/lib"),
                                      "--broken-env", "LD_LIBRARY_PATH=" + env.path("copy/lib")});
        QCOMPARE(ran.exitCode, 0);
        QVERIFY2(ran.out.ends_with("No differences.\n"), ran.out.c_str());
        QVERIFY(env.ldscope({"diff", snapshotOf(env), "copy"}).out.ends_with("No differences.\n"));
    }

    void aModuleBuiltForAnotherLibraryIsTheSuspectItself()
    {
        const ShapesEnv good;
        const ShapesEnv broken;
        installShapes(broken, "0.9", "long");
        QCOMPARE(each(diff(good.root(), broken.root())["suspects"], "package"), "shapes");
    }

    // Taking geometry back mends shapes and breaks solids, which was rebuilt for the new one.
    void aRepairTakesAlongWhatItWouldBreak()
    {
        const ShapesEnv good;
        const ShapesEnv broken(drifted);
        for (const auto* env : {&good, &broken})
            addCaller(*env, "solids", env == &good ? "_ZN3geo4areaEi" : "_ZN3geo4areaEl",
                      {env->site("geometry/libgeo.so"), "-Wl,-rpath,$ORIGIN/../geometry"});
        const auto repair = diff(good.root(), broken.root())["repair"];
        QCOMPARE(repair["steps"].dump(), R"(["Take geometry from 2.0 back to 1.0.","Reinstall solids 1.0."])");
        QCOMPARE(repair["works"], true);

        for (const std::string name : {"geometry", "solids"})
            good.mustRun({"cp", "-a", good.site(name), broken.site()});
        QCOMPARE(broken.importError("shapes, solids"), "");
    }

    void aCauseHiddenBehindAnotherGetsItsOwnChain()
    {
        const ShapesEnv env;
        const auto before = snapshotOf(env);
        installShapes(env, "0.9", "long");
        env.mustRun({"rm", "-r", env.site("geometry"), env.site("geometry-1.0.dist-info")});
        const auto suspects = diff(before, env.root())["suspects"];
        QCOMPARE(each(suspects, "package"), "geometry shapes");
        QCOMPARE(each(suspects, "confirmed"), "true true");
        QVERIFY(suspects[1].value("reason", "").contains("geo::area in a form that libgeo.so does not have"));
    }

    void aRemovedPackageIsPutBack()
    {
        const ShapesEnv env;
        const auto before = snapshotOf(env);
        env.mustRun({"rm", "-r", env.site("geometry"), env.site("geometry-1.0.dist-info")});
        const auto report = diff(before, env.root());
        QCOMPARE(firstSuspect(report), "geometry");
        QCOMPARE(report["repair"]["steps"].dump(), R"(["Install geometry 1.0."])");
        QCOMPARE(report["repair"]["works"], true);
    }

    void aVariableThatBringsInAnotherCopyIsUnset()
    {
        const ShapesEnv env;
        env.library("old/libgeo.so", "int other;");
        QVERIFY(!env.importError("shapes", {{"LD_LIBRARY_PATH", env.path("old")}}).empty());
        const auto report = diff(env.root(), env.root(), {"--broken-env", "LD_LIBRARY_PATH=" + env.path("old")});
        QCOMPARE(each(report["suspects"], "package"), "libgeo.so LD_LIBRARY_PATH");
        QCOMPARE(report["repair"]["commands"].dump(), R"(["unset LD_LIBRARY_PATH"])");
    }

    void withEqualPackagesTheSystemLibraryIsTheSuspect()
    {
        const PythonEnv env;
        const auto outside = env.library("system/libruntime.so.6", "int addref(void) { return 0; }");
        addCaller(env, "dicts", "addref", {outside, "-Wl,-rpath," + env.path("system")});
        const auto before = snapshotOf(env);
        env.library("system/libruntime.so.6", "int older;");
        const auto report = diff(before, snapshotOf(env, "after.ldscope"));
        QVERIFY(report["packages"].empty());
        QCOMPARE(each(report["suspects"], "package"), "libruntime.so.6");
        QCOMPARE(report["repair"]["works"], true);
        QVERIFY(report["repair"]["commands"].empty());
    }

    void aSystemPackageThatIsNoLongerReachedWasNotRemoved()
    {
        const PythonEnv good;
        const PythonEnv broken;
        addCaller(good, "maths", "work", {addLibrary(good, "maths/libown.so", "work"), "-lstdc++"});
        addCaller(broken, "maths", "work", {addLibrary(broken, "maths/libown.so", "work")});
        QCOMPARE(each(diff(good.root(), broken.root())["packages"], "name"), "maths");
    }

    void hashesAndVersionsInNamesDoNotPartFiles()
    {
        const PythonEnv good;
        const PythonEnv broken;
        addCaller(good, "maths", "work", {addLibrary(good, "maths/libfort-040039e1.so.5", "work")});
        addCaller(broken, "maths", "work", {addLibrary(broken, "maths/libfort-91cc3cb1.so.6", "work")});
        const auto report = diff(good.root(), broken.root());
        QCOMPARE(each(report["libraries"], "change"), "changed changed");
        QVERIFY(report["silent_changes"].empty());
    }

    void condaAndPipAndTwoPythonsArePaired()
    {
        const ShapesEnv pip(drifted);
        const ShapesEnv built;
        const std::string site = "lib/python3.9/site-packages/";
        for (const auto& [name, from, to] :
             {std::tuple<std::string, std::string, std::string>{"geometry", "libgeo.so", "libgeo.so"},
              {"shapes", "_core" + built.suffix(),
               "_core.cpython-39" + built.suffix().substr(built.suffix().find('-', 10))}}) {
            const auto file = fmt::format("{}{}/{}", site, name, to);
            built.write("conda/" + file, built.read(built.site(fmt::format("{}/{}", name, from))));
            built.write(fmt::format("conda/conda-meta/{}-1.0-h0_0.json", name),
                        json{{"name", name}, {"version", "1.0"}, {"build", "h0_0"}, {"files", {file}}}.dump());
        }
        const auto report = diff(built.path("conda"), pip.root());
        QCOMPARE(firstSuspect(report), "geometry");
        for (const auto& file : report["libraries"])
            if (file["package"] == "geometry" || file["package"] == "shapes")
                QVERIFY2(file["good"].is_string() && file["broken"].is_string(), file.dump().c_str());
    }

    void silentChangesShowWithoutAnyError()
    {
        const PythonEnv good;
        const PythonEnv broken;
        for (const auto* env : {&good, &broken}) {
            const bool isGood = env == &good;
            addCaller(*env, "maths", "dgemm_",
                      {addLibrary(*env, isGood ? "maths/libopenblas.so.0" : "maths/libmkl_rt.so.2", "dgemm_"),
                       addLibrary(*env, "maths/libgomp.so.1", "GOMP_parallel")});
            addCaller(*env, "text", "parse",
                      {addLibrary(*env, "text/libfirst.so", isGood ? "other" : "parse"),
                       addLibrary(*env, "text/libsecond.so", "parse")});
        }
        addCaller(broken, "threads", "__kmpc_fork_call", {addLibrary(broken, "threads/libomp.so", "__kmpc_fork_call")});
        const auto report = diff(good.root(), broken.root());
        QCOMPARE(report["exit"], 0);
        const auto said = each(report["silent_changes"], "summary");
        for (const auto& words : Strings{"BLAS is now libmkl_rt.so.2", "OpenMP is there more than once",
                                         "parse now binds to " + broken.shown("text/libfirst.so")})
            QVERIFY2(said.contains(words), said.c_str());
    }

    void reportsAreSelfContainedAndKeepTextAsText()
    {
        const ShapesEnv env;
        const auto before = snapshotOf(env);
        installGeometry(env, "2.0<script>", "long");
        for (const std::string format : {"--markdown", "--html"}) {
            for (const auto& words : {Strings{"diff", before, env.root(), format}, {"check", env.root(), format}}) {
                const auto ran = env.ldscope(words);
                QCOMPARE(ran.exitCode, 1);
                QVERIFY(ran.out.contains("geometry") && ran.out.contains("~/venv") && !ran.out.contains(env.path()));
                if (format == "--html")
                    QVERIFY(ran.out.contains("<style>") && !ran.out.contains("<script") && !ran.out.contains("src="));
            }
        }
        const auto refused = env.ldscope({"diff", "absent", env.root()});
        QCOMPARE(refused.exitCode, 2);
        QVERIFY(refused.err.contains("the good side") && refused.err.contains("absent"));
    }

    void aBaselineLetsOnlyItsOwnErrorsPass()
    {
        const ShapesEnv env(drifted);
        addCaller(env, "known", "gone", {});
        env.extension("known._other");
        env.package("known", "from . import _core, _other");
        env.install("known", "1.0");
        const auto baseline = snapshotOf(env);
        const auto check = [&](const std::string& format = "--json") {
            return env.ldscope({"check", env.root(), "--baseline", baseline, format});
        };
        QCOMPARE(env.ldscope({"check", env.root()}).exitCode, 1);
        installGeometry(env, "2.1", "long");
        QCOMPARE(check().exitCode, 0);
        QVERIFY(!check("--markdown").out.contains("signature-drift"));

        addCaller(env, "fresh", "work", {env.library("build/libabsent.so", "int work;")});
        QCOMPARE(check().exitCode, 1);
        QCOMPARE(each(json::parse(check().out)["new_findings"], "kind"), "library-missing");
        env.mustRun({"rm", "-r", env.site("fresh"), env.site("fresh-1.0.dist-info")});

        // A known kind of error, in a file that used to load.
        env.extension("known._other", "int lost(void); int run(void) { return lost(); }");
        env.install("known", "1.0");
        QCOMPARE(check().exitCode, 1);
        QCOMPARE(env.ldscope({"check", env.root(), "--baseline", "absent.ldscope"}).exitCode, 2);
    }

    void realCases_data()
    {
        QTest::addColumn<QString>("good");
        QTest::addColumn<QString>("broken");
        QTest::addColumn<QString>("suspect");
        QTest::newRow("drift") << "environments/good" << "environments/drift" << "torchvision";
        QTest::newRow("torchrl") << "wheels/case-a-good" << "wheels/case-a-broken" << "torchrl";
    }

    void realCases()
    {
        QFETCH(QString, good);
        QFETCH(QString, broken);
        if (!std::filesystem::exists(downloadPath(broken.toStdString())))
            QSKIP("NOT CHECKED: the real packages are not downloaded");
        const auto report = diff(downloadPath(good.toStdString()), downloadPath(broken.toStdString()));
        QTEST(QString::fromStdString(firstSuspect(report)), "suspect");
        QCOMPARE(report["repair"]["works"], true);
    }

    void realOldRuntime()
    {
        const auto env = downloadPath("environments/case-b");
        const auto old = downloadPath("environments/gcc10/lib");
        if (!std::filesystem::exists(env) || !std::filesystem::exists(old))
            QSKIP("NOT CHECKED: scripts/make_environments.sh makes case-b and gcc10");
        const auto report = diff(env, env, {"--broken-env", "LD_LIBRARY_PATH=" + old});
        QCOMPARE(firstSuspect(report), "libstdc++.so.6");
        QVERIFY(report["packages"].empty());
    }
};

QTEST_GUILESS_MAIN(DiffCommandTest)
#include "diff_command_test.moc"
