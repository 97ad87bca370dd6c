#include "tests/support/workshop.h"

#include <QCryptographicHash>
#include <QTest>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// Stands in for micromamba: notes its arguments, and makes the prefix.
constexpr const char* installer = "#!/bin/sh\necho \"$@\" >>\"$HOME/calls\"\nmkdir -p \"$5\"\n";

// A machine with an empty cache and no conda tool, and a checkout of just the script.
class FreshMachine : public Workshop {
public:
    explicit FreshMachine(std::string_view served)
    {
        for (const auto* file : {"dev", "scripts/toolchain.sh", "toolchain/environment.yml"})
            write(std::string("checkout/") + file, read(sourcePath(file)));
        write("releases/micromamba-linux-64", served);
        write("releases/micromamba-linux-64.sha256",
              QCryptographicHash::hash(installer, QCryptographicHash::Sha256).toHex().toStdString());
        write("cache/kf6-syntax-highlighting/usr/lib/cmake/KF6SyntaxHighlighting/present", "");
    }

    Ran setUp() const
    {
        return run({"/bin/bash", "checkout/dev", "exec", "true"},
                   {{"LDSCOPE_CACHE", path("cache")}, {"LDSCOPE_MICROMAMBA_URL", "file://" + path("releases")}});
    }
};

} // namespace

class DevScriptTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        if (Workshop().run({"/bin/sh", "-c", "command -v micromamba || command -v mamba || command -v conda"}).exitCode
            == 0)
            QSKIP("NOT TESTED: setting up without a conda tool, because the system has one");
    }

    void theToolchainIsInstalledOnceForEachList()
    {
        const FreshMachine machine(installer);
        QCOMPARE(machine.setUp().exitCode, 0);
        QCOMPARE(machine.setUp().exitCode, 0);
        QCOMPARE(lines(machine.read("calls")).size(), 1U);
        const auto* list = "checkout/toolchain/environment.yml";
        machine.write(list, machine.read(list) + "  - one-more\n");
        QCOMPARE(machine.setUp().exitCode, 0);
        QVERIFY(machine.read("calls").ends_with(" one-more\n"));
    }

    void aDamagedDownloadIsNotRun()
    {
        const FreshMachine machine(std::string(installer) + "# changed\n");
        const auto ran = machine.setUp();
        QCOMPARE(ran.exitCode, 2);
        QVERIFY2(ran.err.contains("could not download and verify"), ran.err.c_str());
        QVERIFY(!std::filesystem::exists(machine.path("calls")));
    }
};

QTEST_GUILESS_MAIN(DevScriptTest)
#include "dev_script_test.moc"
