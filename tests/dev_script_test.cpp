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
        for (const auto* file : {"dev", "scripts/toolchain.sh", "scripts/downloads.sh", "toolchain/environment.yml"})
            write(std::string("checkout/") + file, read(sourcePath(file)));
        write("releases/micromamba-linux-64", served);
        write("releases/micromamba-linux-64.sha256",
              QCryptographicHash::hash(installer, QCryptographicHash::Sha256).toHex().toStdString());
        write("cache/kf6-syntax-highlighting/usr/lib/cmake/KF6SyntaxHighlighting/present", "");
        for (const auto& program : std::filesystem::directory_iterator("/usr/bin"))
            if (const std::string name = program.path().filename(); !name.ends_with("mamba") && name != "conda")
                link("bin/" + name, program.path().string());
    }

    Ran bash(const std::string& script) const
    {
        return run({"/bin/bash", "-ec", script},
                   {{"PATH", path("bin")},
                    {"LDSCOPE_CACHE", path("cache")},
                    {"LDSCOPE_MICROMAMBA_URL", "file://" + path("releases")}});
    }
    Ran setUp() const { return bash("bash checkout/dev exec true"); }

    // `steps` stand in for a download into $folder.
    Ran fetch(const std::string& steps) const
    {
        return bash("source checkout/scripts/downloads.sh; download() { mkdir $folder; " + steps
                    + "; }; fetch wheels/some download");
    }
    bool hasFetched(const std::string& name) const
    {
        return std::filesystem::exists(path("cache/wheels/some/" + name));
    }
};

} // namespace

class DevScriptTest : public QObject {
    Q_OBJECT
private slots:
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

    void aFetchThatFailsSaysSoAndLeavesNothing()
    {
        const FreshMachine machine(installer);
        const auto ran = machine.fetch("touch $folder/first; false; touch $folder/second");
        QCOMPARE(ran.exitCode, 2);
        QVERIFY2(ran.err.contains("could not fetch " + machine.path("cache/wheels/some")), ran.err.c_str());
        QVERIFY(!machine.hasFetched(""));
    }

    void aFetchThatWasKilledStartsAgainAndAFinishedOneIsKept()
    {
        const FreshMachine machine(installer);
        QVERIFY(machine.fetch("touch $folder/half; kill -KILL $BASHPID").exitCode != 0);
        QVERIFY(machine.hasFetched("half"));
        QCOMPARE(machine.fetch("touch $folder/whole").exitCode, 0);
        QCOMPARE(machine.fetch("touch $folder/again").exitCode, 0);
        QVERIFY(machine.hasFetched("whole") && !machine.hasFetched("half") && !machine.hasFetched("again"));
    }
};

QTEST_GUILESS_MAIN(DevScriptTest)
#include "dev_script_test.moc"
