#include "core/environment/discovery.h"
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

    void environmentsAreFoundWhereManagersKeepThem()
    {
        const Workshop home;
        home.write(".virtualenvs/web/pyvenv.cfg", "version = 3.12.1\n");
        home.write("project/.venv/pyvenv.cfg", "version_info = 3.13.0.final.0\r\n");
        home.write("miniforge3/envs/web/conda-meta/python-3.10.4-0.json", "{}");
        home.write(".pyenv/versions/3.9.1/bin/python3.9", "");
        home.write(".pyenv/versions/3.9.1/lib/python3.9/os.py", "");
        home.write(".virtualenvs/nothing/readme", "");
        Strings found;
        for (const auto& one : findEnvironments({{"HOME", home.path()}, {"VIRTUAL_ENV", home.path("project/.venv")}}))
            if (one.path.starts_with(home.path()))
                found.push_back(fmt::format("{} {} {}{}", one.name, one.kind, one.python, one.active ? " active" : ""));
        QCOMPARE(join(found, "; "),
                 "project venv 3.13.0 active; web conda 3.10.4; web-2 venv 3.12.1; pyenv-3.9.1 pyenv 3.9");
    }
};

QTEST_GUILESS_MAIN(EnvironmentTest)
#include "environment_test.moc"
