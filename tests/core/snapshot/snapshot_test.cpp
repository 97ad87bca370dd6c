#include "core/environment/packages/packages.h"
#include "core/environment/stored/snapshot_payload.h"
#include "core/snapshot/snapshot.h"
#include "core/snapshot/stages.h"
#include "core/source/overlay_source.h"
#include "tests/support/outcome.h"
#include "tests/support/shapes.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

Target throughASnapshot(const Target& target)
{
    return openSnapshot(MemoryFile(makeSnapshot(target).value()), "copy").value();
}

std::string reduced(const std::string& path, const std::string& text)
{
    const auto reduce = snapshot::reducerFor(path);
    return reduce == nullptr ? "no text is kept"
                             : reduce({Environment{}, snapshot::Mask{"/home/me", "/home/me"}, path, text});
}

} // namespace

class SnapshotTest : public QObject {
    Q_OBJECT
private slots:
    void aTargetKeepsItsFieldsAndItsOutcome()
    {
        const ShapesEnv env(ShapesEnv::State::Drifted);
        const auto live =
            mustAnalyze({.target = env.root(),
                         .caller = {{"HOME", env.path()}, {"LD_LIBRARY_PATH", env.path("lib")}, {"TOKEN", "x"}}});
        const auto copy = throughASnapshot(live->target);
        QCOMPARE(copy.label, "copy");
        QCOMPARE(copy.path, "/~/venv");
        QCOMPARE(copy.variables, (Variables{{"LD_LIBRARY_PATH", "/~/lib"}}));
        const auto stored = analyze(copy, {}).value();
        QCOMPARE(kindsOf(*stored), "error signature-drift");
        QCOMPARE(verdictOf(*stored, "shapes._core"), "fails");
        QCOMPARE(stored->binaries.size(), live->binaries.size());
    }

    void aPayloadKeepsThePlatformAndRefusesAnyOtherLength()
    {
        const Target target{
            .path = "/site",
            .platform = Platform{.machine = Machine::S390, .bigEndian = true, .libc = Libc::Musl, .version = "1.2"},
            .pythonVersion = "3.13t",
            .wheels = true};
        snapshot::Node root{.status = {EntryKind::Directory}};
        root.make("/site/a");
        const auto bytes = snapshot::encodePayload(target, root);
        const auto copy = snapshot::decodePayload(bytes).value();
        QCOMPARE(describe(copy.platform.value()), "Linux s390x, musl 1.2");
        QVERIFY(copy.wheels && copy.platform->bigEndian && copy.source->isDirectory("/site"));
        QCOMPARE(copy.pythonVersion, "3.13t");
        QVERIFY(!snapshot::decodePayload(bytes + '\0'));
        for (std::size_t size = 0; size < bytes.size(); ++size)
            QVERIFY(!snapshot::decodePayload(bytes.substr(0, size)));
    }

    void theHomeFolderIsMaskedUnderBothItsNames()
    {
        const snapshot::Mask mask{"/home/me", "/var/home/me"};
        QCOMPARE(mask.text("/home/me/a:/var/home/me/b:/home/merlin"), "/~/a:/~/b:/home/merlin");
        QCOMPARE(mask.place("/var/home/me/env").value(), "/~/env");
        QVERIFY(!mask.place("/home/me"));

        Binary binary;
        binary.rpath = {"/home/me/lib", "$ORIGIN"};
        QCOMPARE(mask.binary(binary).rpath, (Strings{"/~/lib", "$ORIGIN"}));
        QCOMPARE(mask.python(scanPython("ctypes.CDLL('/home/me/liba.so')")).steps.at(0).name, "/~/liba.so");
    }

    void maskedLinksLeadWhereTheyDid()
    {
        const snapshot::Mask mask{"/home/me", "/home/me"};
        QCOMPARE(mask.link("/home/me/env/python", "../base/python"), "../base/python");
        QCOMPARE(mask.link("/home/me/env/python", "../../me/base/python"), "/~/base/python");
        QCOMPARE(mask.link("/home/me/env/python", "../../you/python"), "/home/you/python");
        QCOMPARE(mask.link("/opt/python", "/home/me/python"), "/~/python");
    }

    void metadataKeepsOnlyWhatBearsOnLoading()
    {
        QCOMPARE(reduced("/s/a.dist-info/METADATA",
                         "Name: a\nAuthor: me\nRequires-Dist: b @ https://me:word@host/b\n\nVersion: 9\n"),
                 "Name: a\nRequires-Dist: b @ https://-\n");
        QCOMPARE(reduced("/s/a.dist-info/RECORD", "a/b.py,sha256=xx,1\na/c.so,sha256=yy,2\n"),
                 "a/b.py,,\na/c.so,sha256=yy,2\n");
        QCOMPARE(reduced("/s/a.pth", "# mine\n/home/me/code\nimport a\nimport os; os.run()\n"), "/~/code\nimport a\n");
        QCOMPARE(reduced("/e/pyvenv.cfg", "home = /home/me/bin\nprompt = work\n"), "home = /~/bin\n");
        QCOMPARE(reduced("/i/cudnn.h", "#define CUDNN_MAJOR 9\nint f(void);\n"), "#define CUDNN_MAJOR 9\n");
        QCOMPARE(reduced("/s/a/notes.txt", "mine"), "no text is kept");
    }

    void aCondaRecordKeepsTheHashesOfBinaries()
    {
        const Package package{.installer = Installer::Conda, .metadataPath = "/p/conda-meta/a-1-0.json"};
        const std::string head = R"({"depends": ["b"], "files": ["a.py", "a.so", "b.so"], "paths_data": {"paths": [)";
        const auto text = reduced(package.metadataPath, head + R"({"_path": "a.py", "sha256": "aa"},
            {"_path": "a.so", "sha256": "bb", "size_in_bytes": 2},
            {"_path": "b.so", "prefix_placeholder": "/secret", "sha256": "cc"}]}, "url": "secret"})");
        QVERIFY(!text.contains("secret"));
        const auto files = condaFiles(*overlay(nullptr, {mountBytes(package.metadataPath, text)}), package);
        QCOMPARE(files.size(), 3U);
        QCOMPARE(files[0].sha256 + "," + files[1].sha256 + "," + files[2].sha256, ",bb,");
        QCOMPARE(files[1].size.value(), 2U);

        QVERIFY(reduced(package.metadataPath, head).contains("b.so"));
        QCOMPARE(reduced(package.metadataPath, head.substr(0, 30)), "{");
    }

    // Never write that file again: it stands for those that users keep.
    void aSnapshotOfVersionOneCanBeSavedAgain()
    {
        const auto stored = mustAnalyze({.target = sourcePath("tests/app/cli/version1.ldscope")});
        QCOMPARE(kindsOf(*stored), "error signature-drift");
        QCOMPARE(outcomeOf(*analyze(throughASnapshot(stored->target), {}).value()), outcomeOf(*stored));
    }
};

QTEST_GUILESS_MAIN(SnapshotTest)
#include "snapshot_test.moc"
