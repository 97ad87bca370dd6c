#include "core/snapshot/snapshot.h"
#include "tests/support/python_env.h"

#include <QTest>
#include <fmt/format.h>

using namespace ldscope;
using namespace ldscope::test;

class EnvironmentTest : public QObject {
    Q_OBJECT
private slots:
    void theImportPathIsPythonsOwn()
    {
        const PythonEnv env;
        env.write("first/a.py", "");
        env.write("linked/b.py", "");
        env.write(env.site("relative/c.py"), "");
        env.write(env.site("b.pth"), "# a comment\r\nimport os\r\n" + env.path("linked") + "\r\n/not/there\r\n");
        env.write(env.site("a.pth"), "relative\n");
        const Variables variables{{"PYTHONPATH", env.path("first")}};
        const auto real = env.run(
            {env.python(), "-B", "-c", "import os, sys; print(*filter(os.path.isdir, sys.path), sep=':', end='')"},
            variables);
        QCOMPARE(join(env.check(variables)->environment.importPath, ":"), real.out);
    }

    void codeInPathFilesIsFollowed_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("module");
        QTest::newRow("a line")
            << "import sys, os, holder; sys.path.insert(0, os.path.join(holder.__path__[0], 'inner'))"
            << "";
        QTest::newRow("a module") << "import starter"
                                  << "import sys\nfrom pathlib import Path\n"
                                     "major = sys.version.split('.')[0]\n"
                                     "for entry in sys.path.copy():\n"
                                     "    folder = Path(entry) / 'holder' / {'3': 'inner'}[major]\n"
                                     "    if folder.exists() and str(folder) not in sys.path:\n"
                                     "        sys.path.append(str(folder))\n";
        QTest::newRow("a function") << "import starter"
                                    << "import os, sys\ndef start():\n"
                                       "    sys.path.append(os.path.dirname(__file__) + '/holder/inner')\nstart()\n";
    }

    void codeInPathFilesIsFollowed()
    {
        QFETCH(QString, line);
        QFETCH(QString, module);
        const PythonEnv env;
        env.package("holder");
        env.write(env.site("start.pth"), line.toStdString() + " \r\n");
        env.write(env.site("starter.py"), module.toStdString());
        const auto app = env.site("holder/inner/app");
        env.write(app + "/__init__.py", "from . import _core\n");
        env.library(app + "/libneeded.so", "int needed;");
        env.library(app + "/_core" + env.suffix(), initFunction("_core") + "extern int needed; int* use = &needed;",
                    {"-L" + app, "-lneeded", "-Wl,-rpath,$ORIGIN"});
        QCOMPARE(env.importError("app"), "");
        QCOMPARE(kindsOf(*env.check({}, {"app"})), "");

        env.remove(app + "/libneeded.so");
        const auto broken = env.check();
        QCOMPARE(broken->environment.addedByCode.at(env.site("start.pth")), Strings{env.site("holder/inner")});
        QCOMPARE(kindsOf(*broken), "error library-missing");
        QCOMPARE("ImportError: " + broken->findings.front().loaderMessage, env.importError("app"));
        const auto saved = env.write("saved.ldscope", makeSnapshot(broken->target).value());
        QCOMPARE(kindsOf(*mustAnalyze({.target = saved, .imports = {"app"}})), "error library-missing");
    }

    void aFolderThatCodeDoesNotProveIsLeftOut_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("module");
        const auto line = [](const char* name, const char* code) { QTest::newRow(name) << code << ""; };
        const auto module = [](const char* name, const char* code) {
            QTest::newRow(name) << "import starter" << QString("import ctypes, sys\n") + code;
        };
        line("a doubt", "import sys, random; random.random() > 2 and sys.path.append(FOLDER)");
        line("popped", "import sys; sys.path.insert(0, FOLDER); sys.path.pop(0)");
        line("deleted", "import sys; sys.path.insert(0, FOLDER); del sys.path[0]");
        line("put back", "import sys; old = list(sys.path); sys.path.append(FOLDER); sys.path = old");
        line("put back in place", "import sys; old = list(sys.path); sys.path.append(FOLDER); sys.path[:] = old");
        line("an import fails", "import sys, absent; sys.path.append(FOLDER)");
        line("an earlier line fails", "import absent\nimport sys; sys.path.append(FOLDER)");
        line("the working directory", "import os, sys; sys.path.append(os.getcwd())");
        module("a load is tried",
               "try:\n    ctypes.CDLL('libgone.so.1')\n    sys.path.append(FOLDER)\nexcept OSError:\n    pass\n");
        module("an import is tried",
               "try:\n    import broken\n    sys.path.append(FOLDER)\nexcept ImportError:\n    pass\n");
        module("a later file's folder",
               "for entry in list(sys.path):\n    if entry.endswith('later'):\n        sys.path.append(FOLDER)\n");
    }

    void aFolderThatCodeDoesNotProveIsLeftOut()
    {
        QFETCH(QString, line);
        QFETCH(QString, module);
        const PythonEnv env;
        const auto withFolder = [&](const QString& code) {
            return replaceAll(code.toStdString(), "FOLDER", "'" + env.site("later/inner") + "'") + '\n';
        };
        env.write(env.site("later/inner/app.py"), "");
        env.write(env.site("broken.py"), "raise ImportError\n");
        env.write(env.site("starter.py"), withFolder(module));
        env.write(env.site("start.pth"), withFolder(line));
        env.write(env.site("z.pth"), "later\n");
        QVERIFY(env.importError("app").starts_with("ModuleNotFoundError"));
        QVERIFY(env.check()->environment.addedByCode.empty());
        const auto refused = analyze({.target = env.root(), .imports = {"app"}});
        QVERIFY(!refused && refused.error().message.contains("unless the code in start.pth adds its folder"));
    }

    void theLengthOfSysVersionIsNotKnown()
    {
        const PythonEnv env;
        env.package("app",
                    "import ctypes, sys\nif len(sys.version.split('.')) < 4:\n    ctypes.CDLL('libgone.so.1')\n");
        QCOMPARE(env.importError("app"), "");
        QCOMPARE(countOf(env.check()->findings, Severity::Error), 0U);
    }

    void everyWayToNameAnEnvironmentFindsIt()
    {
        const PythonEnv env;
        const auto file = env.extension("app._core");
        env.package("app");
        env.install("app", "1.0");
        for (const auto& target : {env.root(), env.python(), env.site(), env.site("app"), file,
                                   env.link("elsewhere/link", env.root()), env.root() + "/"}) {
            const auto analysis = mustAnalyze({.target = target});
            QVERIFY2(analysis->environment.interpreter, target.c_str());
            QCOMPARE(verdictOf(*analysis, "app._core"), "loads");
            QCOMPARE(ownerOf(*analysis, "app._core"), "app 1.0");
        }
    }

    void editableInstallsAreFollowed()
    {
        const PythonEnv env;
        env.library("one/plain/_core" + env.suffix(), initFunction("_core"));
        env.write("one/plain/__init__.py", "from . import _core\n");
        env.write(env.site("plain.pth"), env.path("one") + "\n");
        env.library("two/src/_core" + env.suffix(), initFunction("_core"));
        env.write("two/src/__init__.py", "from . import _core\n");
        env.write(env.site("__editable___mapped_1_0_finder.py"),
                  fmt::format("MAPPING: dict[str, str] = {{'mapped': '{}'}}\n", env.path("two/src")));
        QCOMPARE(env.importError("plain"), "");
        QCOMPARE(verdictOf(*env.check(), "plain._core"), "loads");
        QCOMPARE(verdictOf(*env.check(), "mapped._core"), "loads");
    }
};

QTEST_GUILESS_MAIN(EnvironmentTest)
#include "environment_test.moc"
