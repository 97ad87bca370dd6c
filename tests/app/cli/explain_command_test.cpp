#include "tests/core/explain/samples.h"
#include "tests/support/shapes.h"

#include <QTest>
#include <nlohmann/json.hpp>

using namespace ldscope;
using namespace ldscope::test;

namespace {

nlohmann::json findingsIn(const PythonEnv& env, const std::string& text)
{
    return nlohmann::json::parse(env.ldscope({"explain", "--json", "--in", env.root()}, {}, text).out).at("findings");
}

} // namespace

class ExplainCommandTest : public QObject {
    Q_OBJECT
private slots:
    void exitCodesTellErrorsFromNone()
    {
        const Workshop shop;
        const auto found = shop.ldscope({"explain", shop.write("error.txt", oldRuntime)});
        QCOMPARE(found.exitCode, 1);
        QVERIFY(found.out.contains("exception_ptr::_M_addref()") && found.out.contains("likely")
                && found.out.contains("To settle"));
        QCOMPARE(shop.ldscope({"explain", "-"}, {}, oldRuntime).out, found.out);
        for (const auto& text : {pthreadProbes, std::string("KeyError: 'x'\n"), std::string()}) {
            const auto none = shop.ldscope({"explain"}, {}, text);
            QCOMPARE(none.exitCode, 0);
            QVERIFY(none.out.contains("No native error"));
        }
        for (const auto& path : {shop.path("absent.log"), shop.path(), shop.library("libx.so", "int x;")}) {
            const auto refused = shop.ldscope({"explain", path});
            QCOMPARE(refused.exitCode, 2);
            QVERIFY(refused.err.contains(path));
        }
    }

    void theTextCannotDriveTheTerminal()
    {
        const auto out = Workshop()
                             .ldscope({"explain", "--annotate"}, {},
                                      "\x1b"
                                      "c\x07"
                                          + oldRuntime)
                             .out;
        QVERIFY(out.contains("Traceback") && !out.contains('\x1b') && !out.contains('\x07'));
    }

    void markdownMasksTheHomeFolder()
    {
        const auto out = Workshop().ldscope({"explain", "--markdown"}, {{"HOME", "/home/me"}}, oldRuntime).out;
        QVERIFY(out.contains("~/.venv") && !out.contains("/home/me"));
    }

    void theFilesConfirmAndSharpenAGuess()
    {
        const ShapesEnv env(ShapesEnv::State::Drifted);
        // As if it came from another machine.
        const auto findings = findingsIn(env, replaceAll(env.importError("shapes"), env.root(), "/home/you/env"));
        QCOMPARE(findings.size(), 1U);
        QCOMPARE(findings[0].value("kind", ""), "signature-drift");
        QCOMPARE(findings[0].value("confidence", ""), "confirmed");
        QCOMPARE(findings[0]["symbols"][0].value("nearest", ""), "_ZN3geo4areaEl");
        QCOMPARE(findingsIn(env, oldRuntime)[0].value("confidence", ""), "likely");
    }

    void aHealthyTargetConfirmsNothing()
    {
        const ShapesEnv env(ShapesEnv::State::Drifted);
        const auto text = env.importError("shapes");
        installGeometry(env, "1.0", "int");
        const auto finding = findingsIn(env, text).at(0);
        QCOMPARE(finding.value("kind", ""), "symbol-missing");
        QVERIFY(finding.value("in_target", "").contains("loads there"));
        QVERIFY(finding.value("in_target", "").contains("libgeo.so exports the symbol"));
    }

    void onlyTheFilesShowThatAPlainNameIsNative()
    {
        const PythonEnv env;
        env.package("pkg", "import pkg.fast");
        env.library(env.site("pkg/fast.cpython-36m-x86_64-linux-gnu.so"), initFunction("fast"));
        const auto text = env.importError("pkg");
        QCOMPARE(env.ldscope({"explain"}, {}, text).exitCode, 0);
        QCOMPARE(findingsIn(env, text).at(0).value("kind", ""), "python-abi-mismatch");
    }

    void aMissingLibraryIsFoundOffThePath()
    {
        const PythonEnv env;
        env.extension("pkg._core", "", {env.library(env.site("pkg/libs/libhelp.so.1"), "int help;")});
        env.package("pkg", "from . import _core");
        QCOMPARE(findingsIn(env, env.importError("pkg")).at(0).value("kind", ""), "library-not-on-path");
    }
};

QTEST_GUILESS_MAIN(ExplainCommandTest)
#include "explain_command_test.moc"
