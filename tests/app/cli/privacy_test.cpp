#include "core/base/paths.h"
#include "core/source/folder_source.h"
#include "core/source/snapshot/container.h"
#include "tests/support/python_env.h"
#include "tests/support/zip_files.h"

#include <QProcess>
#include <QTest>

#include <fmt/format.h>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

namespace {

const std::string secret = "hunter2";
const std::string web = "https:/" + std::string("/"); // moc takes two slashes in a text for a comment

// A broken environment with the secret wherever installers and people leave one.
struct LeakyEnv : PythonEnv {
    LeakyEnv()
    {
        extension("app._core", "", {library("elsewhere/libgone.so.1", "")});
        package("app", "from . import _core\nKEY = '" + secret + "'\n");
        const auto address = fmt::format("{0}{1}@example.org/t/{1}/x?token={1}", web, secret);
        install("app", "1.0", {"other @ git+" + address + " ; extra == 'more'"});
        const auto info = site("app-1.0.dist-info/");
        write(info + "METADATA",
              replaceAll(read(info + "METADATA"), "Name:", "Author: " + secret + "\nName:") + "\n\n" + secret);
        write(info + "direct_url.json",
              fmt::format(R"({{"url": "{}", "vcs_info": {{"vcs": "git", "commit_id": "abc"}}, "x": "{}"}})", address,
                          secret));
        write(info + "uv_cache.json", secret);
        write(site("egg-1.0.egg-info/PKG-INFO"), "Name: egg\nVersion: 1.0\nDownload-URL: " + address);
        write(site("egg-1.0.egg-info/requires.txt"),
              "\n[more]\nother @ " + address + "\nlast @ " + web + "example.org/x#key=" + secret);
        write(site("egg-1.0.egg-info/dependency_links.txt"), address);
        write("venv/pyvenv.cfg", read("venv/pyvenv.cfg") + "command = python -m venv --prompt " + secret + "\n");
    }

    std::string snapshotText(const std::string& name) const
    {
        return snapshot::unpack(*openFolder()->open(path(name)).value()).value();
    }
};

// All that a pack holds but for Python sources and binaries, which it says that it holds.
std::string packedText(const Workshop& dir, const std::string& environment)
{
    dir.run(
        {toolchainProgram("python"), "-ISB", sourcePath("packaging/ldscope_pack.py"), environment, "-o", "pack.zip"},
        {{"API_TOKEN", secret}});
    return dir
        .mustRun({toolchainProgram("python"), "-c",
                  "import sys, zipfile\n"
                  "pack = zipfile.ZipFile('pack.zip')\n"
                  "for name in pack.namelist():\n"
                  "    if not name.endswith('.py') and '.so' not in name: sys.stdout.buffer.write(pack.read(name))"})
        .out;
}

} // namespace

class PrivacyTest : public QObject {
    Q_OBJECT
private slots:
    void noOutputHoldsASecret()
    {
        const LeakyEnv env;
        const Variables variables{{"API_TOKEN", secret}, {"PIP_INDEX_URL", web + secret + "@example.org"}};
        const auto expectClean = [&](const std::string& text, const char* what) {
            QVERIFY2(text.contains("libgone.so.1"), what);
            QVERIFY2(!text.contains(secret), what);
        };
        for (const auto* format : {"--markdown", "--html", "--json"})
            expectClean(env.ldscope({"check", "venv", format}, variables).out, format);
        env.ldscope({"snapshot", "venv", "-o", "plain.ldscope"}, variables);
        expectClean(env.snapshotText("plain.ldscope"), "a snapshot");

        const auto ran = env.ldscope({"run", "--markdown", "-o", "run.ldscope", "--", env.python(), "-B",
                                      env.write("main.py", "import app"), "--password=" + secret},
                                     variables);
        expectClean(ran.out, "the report of a run");
        expectClean(env.snapshotText("run.ldscope"), "a recording");

        env.write(
            ".local/share/jupyter/kernels/lab/kernel.json",
            fmt::format(R"({{"argv": ["{0}", "--key={1}"], "language": "python", "env": {{"API_TOKEN": "{1}"}}}})",
                        env.python(), secret));
        QProcess process;
        process.setEnvironment({QString::fromStdString("API_TOKEN=" + secret)});
        process.start(QString::fromStdString(env.python()), {"-c", "input('ready')", QString::fromStdString(secret)});
        QVERIFY(process.waitForReadyRead(60'000));
        for (const auto& target : {std::string("kernel:lab"), fmt::format("pid:{}", process.processId())}) {
            QCOMPARE(env.ldscope({"snapshot", target, "-o", "live.ldscope"}).exitCode, 0);
            expectClean(env.snapshotText("live.ldscope"), target.c_str());
            expectClean(env.ldscope({"check", target, "--markdown"}).out, target.c_str());
        }
        process.kill();
        process.waitForFinished();
    }

    void aPackHoldsOnlyListedFields()
    {
        const LeakyEnv env;
        const auto text = packedText(env, "venv");
        QVERIFY(text.contains("Name: egg") && text.contains("commit_id"));
        QVERIFY(!text.contains(secret));

        const Workshop dir;
        dir.write("prefix/conda-meta/zlib-1.3-0.json",
                  fmt::format(R"({{"name": "zlib", "version": "1.3", "files": [], "depends": [], "auth": "{1}",)"
                              R"("channel": "{0}example.org/t/{1}/own", "url": "{0}example.org/own?token={1}"}})",
                              web, secret));
        dir.write("prefix/conda-meta/state", secret);
        const auto conda = packedText(dir, "prefix");
        QVERIFY(conda.contains("example.org/own"));
        QVERIFY(!conda.contains(secret));
    }

    void reportsMaskEveryFormOfTheHomeFolder_data()
    {
        QTest::addColumn<QString>("real");
        QTest::addColumn<QString>("named");
        QTest::newRow("plain") << "users/obrien" << "users/obrien";
        QTest::newRow("an apostrophe") << "users/o'brien" << "users/o'brien";
        QTest::newRow("through a link") << "disk/obrien" << "linked";
    }

    void reportsMaskEveryFormOfTheHomeFolder()
    {
        QFETCH(const QString, real);
        QFETCH(const QString, named);
        const Workshop dir;
        const auto folder = dir.path(real.toStdString() + "/my proj");
        dir.library(folder + "/libapp.so", "", {dir.library(folder + "/other place/libpart.so", "")});
        if (named != real)
            dir.link(named.toStdString(), dir.path(real.toStdString()));
        const Variables home{{"HOME", dir.path(named.toStdString())}};
        const auto page = dir.ldscope({"check", folder, "--html"}, home).out;
        QVERIFY(page.contains("libpart.so") && !page.contains("brien"));
        const auto report = dir.ldscope({"check", folder, "--markdown"}, home).out;
        QVERIFY2(!report.contains("brien"), report.c_str());

        // The masked command still works for the owner of that home.
        const auto all = lines(report);
        const auto command =
            std::ranges::find_if(all, [](std::string_view line) { return line.contains("export LD_LIB"); });
        QVERIFY2(command != all.end(), report.c_str());
        const auto ran =
            dir.run({"/bin/sh", "-c", std::string(*command) + "; ldd \"$0\"", folder + "/libapp.so"}, home);
        QVERIFY2(ran.out.contains("other place/libpart.so"), std::string(*command).c_str());
    }

    void theCallersHomeIsMaskedWhateverTheTargetsIs()
    {
        const LeakyEnv env;
        const auto home = std::string(parentPath(env.path("venv")));
        const auto expectMasked = [&](const std::string& text) {
            QVERIFY2(text.contains("libgone.so.1") && !text.contains(home), text.substr(0, 2000).c_str());
        };
        const auto saved = env.path("run.ldscope");
        for (const auto* setting : {"-uHOME", "HOME=/elsewhere"}) {
            std::filesystem::remove(saved);
            // It waits, so that it is seen with its own variables.
            const auto* code = "import time; time.sleep(0.3); import app";
            expectMasked(
                env.ldscope({"run", "--markdown", "-o", saved, "--", "env", setting, env.python(), "-Bc", code}).out);
            expectMasked(env.snapshotText("run.ldscope"));
            const auto checked = env.ldscope({"check", saved, "--markdown"});
            QCOMPARE(checked.exitCode, 1);
            expectMasked(checked.out);
        }
        const auto page = env.ldscope({"diff", saved, saved, "--html"}).out;
        QVERIFY(page.contains("</html>") && !page.contains(home));
    }

    void noCommandOverwritesItsInput()
    {
        const PythonEnv env;
        const auto wheel = buildWheel(env, "app-1.0-py3-none-any.whl", {{"app/__init__.py", ""}});
        env.link("alias.whl", wheel);
        const auto script = env.write("main.py", "open('ran', 'w')");
        const auto expectKept = [&](const std::string& file, const Strings& arguments) {
            const auto before = env.read(file);
            const auto ran = env.ldscope(arguments);
            QCOMPARE(ran.exitCode, 2);
            QVERIFY2(ran.err.contains("is left as it is"), ran.err.c_str());
            QCOMPARE(env.read(file), before);
        };
        expectKept(wheel, {"snapshot", wheel, "-o", wheel});
        expectKept(wheel, {"snapshot", "venv", "--with", wheel, "-o", "alias.whl"});
        expectKept("venv/pyvenv.cfg", {"snapshot", "venv", "-o", "venv/pyvenv.cfg"});
        expectKept("venv/pyvenv.cfg", {"snapshot", "venv/bin/python", "-o", "venv/pyvenv.cfg"});
        expectKept("venv/pyvenv.cfg", {"snapshot", "~/venv", "-o", "venv/pyvenv.cfg"});
        expectKept(script, {"run", "-o", "main.py", "--", env.python(), script});
        QVERIFY(!openFolder()->isFile(env.path("ran")));
        for (int time = 0; time < 2; ++time)
            QCOMPARE(env.ldscope({"snapshot", "venv", "-o", "venv/own.ldscope"}).exitCode, 0);
    }

    void aSnapshotIsReadFromAPipe()
    {
        const LeakyEnv env;
        for (const auto* command :
             {R"("$0" snapshot venv -o - | "$0" check -)", R"("$0" check <("$0" snapshot venv -o -))"}) {
            const auto ran = env.run({"/bin/bash", "-c", command, builtProgram("ldscope")});
            QVERIFY2(ran.exitCode == 1 && ran.out.contains("libgone.so.1"), (ran.out + ran.err).c_str());
        }
        QVERIFY(env.ldscope({"check", "-"}, {}, "text").err.contains("only a snapshot can be read from a pipe"));
    }
};

QTEST_GUILESS_MAIN(PrivacyTest)
#include "privacy_test.moc"
