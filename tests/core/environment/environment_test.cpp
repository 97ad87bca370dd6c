#include "core/environment/discovery.h"
#include "core/environment/requirements.h"
#include "core/environment/version_range.h"
#include "core/python/python_facts.h"
#include "core/source/folder_source.h"
#include "tests/support/python_env.h"

#include <QTest>
#include <fmt/format.h>

using namespace ldscope;
using namespace ldscope::test;

namespace {

std::string ownerOf(const Analysis& analysis, std::string_view name)
{
    const auto package = analysis.binary(analysis.match(name).at(0)).package;
    return package == PackageId::None ? "nobody" : analysis.environment.package(package).label();
}

// "import a; try import b; if import c"
QString stepsOf(std::string_view code, Os os = Os::Linux)
{
    static constexpr std::array verbs{"import", "call", "load", "search", "flags"};
    Strings steps;
    for (const auto& step : scanPython(code).steps)
        if ((step.systems & (1U << std::to_underlying(os))) != 0)
            steps.emplace_back(
                trim(fmt::format("{}{}{}{} {}{}", step.tryBlock != 0 ? "try " : "", step.conditional ? "if " : "",
                                 step.global ? "global " : "", verbs.at(std::to_underlying(step.kind)), step.name,
                                 step.words.empty() ? "" : "(" + join(step.words, ",") + ")")));
    return QString::fromStdString(join(steps, "; "));
}

} // namespace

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

    void condaRecordsGiveOwnersAndReasons()
    {
        const Workshop dir;
        dir.library("prefix/lib/libwork.so.1", "");
        dir.write("prefix/conda-meta/libwork-1.2-h0_0.json",
                  R"({"name": "libwork", "version": "1.2", "build": "h0_0", "files": ["lib/libwork.so.1"]})");
        dir.write("prefix/conda-meta/app-3-h0_0.json",
                  R"({"name": "app", "version": "3", "build": "h0_0", "depends": ["libwork >=2"], "files": []})");
        dir.write("prefix/conda-meta/torn-1-0.json", "{\"name\": ");
        const auto analysis = mustAnalyze({.target = dir.path("prefix")});
        const auto& environment = analysis->environment;
        QCOMPARE(ownerOf(*analysis, "libwork.so.1"), "libwork 1.2");
        QCOMPARE(whyInstalled(environment, environment.findPackage("libwork")), "required by app");
        QVERIFY(kindsOf(*analysis).contains("note requirement-violated"));
        QVERIFY(join(environment.unreadable, "\n").contains("torn-1-0.json"));
    }

    void dpkgOwnsTheSystemsFiles()
    {
        const PythonEnv env;
        if (!openFolder()->isFile("/var/lib/dpkg/status"))
            QSKIP("NOT TESTED: dpkg owners, because this system has no dpkg");
        const auto version = env.mustRun({"/usr/bin/dpkg-query", "-W", "-f=${Version}", "libc6:amd64"}).out;
        QCOMPARE(ownerOf(*env.check(), "libc.so.6"), "libc6 " + version);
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

    void pythonCode_data()
    {
        QTest::addColumn<QByteArray>("code");
        QTest::addColumn<QString>("steps");
        const auto row = [](const char* name, const char* code, const char* steps) {
            QTest::newRow(name) << QByteArray(code) << steps;
        };
        row("plain", "import a.b as c, d; from . import e", "import a.b; import d; import .(e)");
        row("over lines", "from ..a import (b,\n  c as d)\nimport \\\n  e", "import ..a(b,c); import e");
        row("in text", "'''\nimport a\n'''\n# import b\ns = 'import c'", "");
        row("CRLF and a BOM", "\xef\xbb\xbfimport a\r\nimport b\r\n", "import a; import b");
        row("CR alone", "import a\rimport b\r", "import a; import b");
        row("guarded", "try:\n  import a\nexcept ImportError:\n  pass\nimport b", "try import a; import b");
        row("only reworded", "try:\n  import a\nexcept ImportError:\n  raise Hint()", "import a");
        row("suppressed", "with contextlib.suppress(ImportError):\n  import a", "try import a");
        row("undecided", "if wanted:\n  import a\nelse:\n  import b", "if import a; if import b");
        row("by system", "if sys.platform == 'win32':\n  import a\nelse:\n  import b", "import b");
        row("for type checkers", "if TYPE_CHECKING:\n  import a", "");
        row("in a function", "def later():\n  import a", "");
        row("by name", "importlib.import_module('a.b')", "import a.b");
        row("a preload", "ctypes.CDLL('liba.so', mode=ctypes.RTLD_GLOBAL)", "global load liba.so(liba.so)");
    }

    void pythonCode()
    {
        QFETCH(QByteArray, code);
        QTEST(stepsOf(code.toStdString()), "steps");
    }

    void aLoaderCallIsSeenAtEveryOffset()
    {
        for (const auto* call : {"CDLL", "LoadLibrary", "add_dll_directory", "dlopen", "load_library", "load_lib"})
            for (std::size_t padding = 0; padding < 40; ++padding)
                QVERIFY2(stepsOf(fmt::format("#{}\ndef f():\n {}('a')\n#{}", std::string(padding, ' '), call,
                                             std::string(40 - padding, ' ')))
                             .contains("(a)"),
                         call);
    }

    void stepsKnowTheirLines()
    {
        const auto steps = scanPython("'''one\ntwo'''\nimport a, b\n\nx = (1,\n  2)\nimport c").steps;
        QCOMPARE(steps.at(1).line, 3U);
        QCOMPARE(steps.at(2).line, 7U);
    }

    void versionRanges()
    {
        using Pair = std::pair<const char*, const char*>;
        for (const auto& [version, range] : {Pair{"2.1.0+cpu", "==2.1.0"},
                                             {"2.1", "==2.1.0"},
                                             {"2.1.9", "==2.1.*"},
                                             {"2.9", "~=2.1"},
                                             {"1.10", ">1.9"},
                                             {"2.1.2", ">=2.1,<2.2.0a0"},
                                             {"1.3", "1.2|1.3"},
                                             {"1!1.0", ">2"},
                                             {"1.0", ""}})
            QVERIFY2(isInRange(version, range), fmt::format("{} {}", version, range).c_str());
        for (const auto& [version, range] : {Pair{"2.1.0+cpu", "==2.1.0+cu121"},
                                             {"2.10", "==2.1.*"},
                                             {"3.0", "~=2.1"},
                                             {"2.0rc1", ">=2.0"},
                                             {"2.2.0", ">=2.1,<2.2.0a0"},
                                             {"1.5", "!=1.5.*"},
                                             {"1.0", ">=1.0.post1"}})
            QVERIFY2(!isInRange(version, range), fmt::format("{} {}", version, range).c_str());
    }
};

QTEST_GUILESS_MAIN(EnvironmentTest)
#include "environment_test.moc"
