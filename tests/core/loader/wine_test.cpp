// A real Windows Python under Wine is the witness. Wine stubs missing procedures, so only DLLs are compared.
#include "tests/support/outcome.h"
#include "tests/support/python_env.h"
#include "tests/support/windows_files.h"

#include <QFileInfo>
#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

constexpr auto wine = "/usr/lib/wine/wine64";

class WineTest : public QObject {
    Q_OBJECT

    Workshop m_dir;
    Variables m_variables{{"WINEPREFIX", m_dir.path("wine")},
                          {"WINEDEBUG", "-all"},
                          {"WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe,winemenubuilder.exe="},
                          {"WINEPATH", "C:\\onpath"}};
    std::string m_drive = "wine/drive_c/";
    std::string m_site = m_drive + "py/Lib/site-packages/";

    Ran python(const Strings& arguments) const
    {
        Strings command{wine, "C:\\py\\python.exe", "-IB"};
        command.insert(command.end(), arguments.begin(), arguments.end());
        return m_dir.run(command, m_variables);
    }

    // "MODULE loads" or "MODULE fails", each from a fresh process. One parent keeps Wine from booting for each.
    Strings realImports(Strings modules) const
    {
        m_dir.write(m_drive + "imports.py", R"(import subprocess, sys
for module in sys.argv[1:]:
    error = subprocess.run([sys.executable, "-IB", "-c", "import " + module], capture_output=True, text=True).stderr
    # Our init functions return NULL, so a SystemError means that the module loaded.
    loads = not error or "SystemError" in error
    print(module, "loads" if loads else "fails" if "DLL load failed" in error else repr(error))
)");
        modules.insert(modules.begin(), "C:\\imports.py");
        const auto ran = python(modules);
        const auto verdicts = lines(ran.out);
        return {verdicts.begin(), verdicts.end()};
    }

    AnalysisPtr live() const { return mustAnalyze({.target = "/C:/py", .sysroot = m_dir.path(m_drive)}); }

    void package(const std::string& name, const PeImports& needs, const std::string& prologue = {}) const
    {
        m_dir.write(m_site + name + "/__init__.py", "import os, ctypes\n" + prologue + "\nfrom . import _m\n");
        buildPe(m_dir, m_site + name + "/_m.pyd", {.exports = {"PyInit__m"}, .imports = {needs}});
    }

private slots:
    void initTestCase()
    {
        const auto prefix = downloadPath("environments/win-64");
        if (!QFileInfo::exists(wine) || !QFileInfo::exists(prefix.c_str()))
            QSKIP("NO WINE OR NO REAL WINDOWS PREFIX: install Debian's wine64 and run scripts/fetch_wheel_cases.sh");
        // Leaving out MKL and SQLite breaks numpy and sqlite3. conda's stray lib would hide Lib.
        m_dir.write(m_drive + "py/keep", "");
        m_dir.mustRun({"/bin/sh", "-c",
                       R"(tar -C "$0" --exclude=./lib --exclude='mkl_*.dll' --exclude='icu*' --exclude=sqlite3.dll \
                              --exclude='*.pdb' -c . | tar -C "$1" -x)",
                       prefix, m_drive + "py"});
        const auto ran = python({"-c", "pass"});
        QVERIFY2(ran.exitCode == 0, ran.err.c_str());
    }

    void cleanupTestCase()
    {
        if (QFileInfo::exists(m_dir.path("wine").c_str()))
            m_dir.run({"/usr/lib/wine/wineserver", "-k"}, m_variables);
    }

    void verdictsEqualRealImports()
    {
        const auto dll = [&](const std::string& name, PeFile file = {}) {
            file.exports = file.exports.empty() ? Strings{"f"} : file.exports;
            buildPe(m_dir, name, file);
        };
        const std::string addLibs = "os.add_dll_directory(os.path.join(os.path.dirname(__file__), 'libs'))";
        package("beside", {"A.DLL", {"f"}});
        dll(m_site + "beside/a.dll");
        package("unadded", {"b.dll", {"f"}});
        dll(m_site + "unadded/libs/b.dll");
        package("added", {"c.dll", {"f"}}, addLibs);
        dll(m_site + "added/libs/c.dll");
        package("onpath", {"d.dll", {"f"}});
        dll(m_drive + "onpath/d.dll");
        package("conda", {"e.dll", {"f"}});
        dll(m_drive + "py/Library/bin/e.dll");
        package("system", {"g.dll", {"f"}});
        dll(m_drive + "windows/system32/g.dll");
        package("preloaded", {"h.dll", {"f"}}, "ctypes.CDLL(os.path.join(os.path.dirname(__file__), 'libs', 'h.dll'))");
        dll(m_site + "preloaded/libs/h.dll");
        package("delayed", {"gone.dll", {"f"}, true});
        package("narrow", {"i.dll", {"f"}});
        dll(m_site + "narrow/i.dll", {.machine = Machine::X86});
        package("passedover", {"j.dll", {"f"}}, addLibs);
        dll(m_site + "passedover/j.dll", {.machine = Machine::X86});
        dll(m_site + "passedover/libs/j.dll");
        package("junk", {"k.dll", {"f"}}, addLibs);
        m_dir.write(m_site + "junk/k.dll", std::string(5000, 'x'));
        dll(m_site + "junk/libs/k.dll");
        package("forwarded", {"l.dll", {"f"}});
        dll(m_site + "forwarded/l.dll", {.exports = {"f = real.2.dll.f", "unused = gone.f"}});
        dll(m_site + "forwarded/real.2.dll");
        package("deep", {"m.dll", {"f"}});
        dll(m_site + "deep/m.dll", {.imports = {{"gone.dll", {"g"}}}});
        // Both folders have n.dll, and only the one added last has one that loads.
        package("latest", {"n.dll", {"f"}}, replaceAll(addLibs, "libs", "early") + "\n" + addLibs);
        dll(m_site + "latest/early/n.dll", {.imports = {{"gone.dll", {"g"}}}});
        dll(m_site + "latest/libs/n.dll");

        package("startup", {"o.dll", {"f"}});
        dll(m_site + "shared_dlls/o.dll");
        m_dir.write(m_site + "boot.py",
                    "import os, shared_dlls\nos.add_dll_directory(list(shared_dlls.__path__)[0])\n");
        m_dir.write(m_site + "boot.pth", "import boot\n");

        Strings modules{"_ssl", "_sqlite3", "_ctypes", "_lzma"};
        for (const std::string name :
             {"beside", "unadded", "added", "onpath", "conda", "system", "preloaded", "delayed", "narrow", "passedover",
              "junk", "forwarded", "deep", "latest", "startup"})
            modules.push_back(name + "._m");
        const auto real = realImports(modules);
        const auto analysis = live();
        Strings simulated;
        for (const auto& module : modules)
            simulated.push_back(module + " " + verdictOf(*analysis, module));
        QCOMPARE(join(simulated, ", "), join(real, ", "));
        QVERIFY(join(real, ", ").contains("_ssl loads, _sqlite3 fails"));
    }

    void aPackMadeUnderWineEqualsTheLiveTarget()
    {
        const auto ran = python({"Z:" + sourcePath("packaging/ldscope_pack.py"), "-o", "C:\\pack.zip"});
        QVERIFY2(ran.exitCode == 0, ran.err.c_str());
        const auto copy = mustAnalyze({.target = m_dir.path(m_drive + "pack.zip")});
        QVERIFY(copy->environment.platform.version.starts_with("10.0"));
        QVERIFY(kindsOf(*copy).contains("error library-missing"));
        QCOMPARE(outcomeOf(*copy), outcomeOf(*live()));
    }
};

QTEST_GUILESS_MAIN(WineTest)
#include "wine_test.moc"
