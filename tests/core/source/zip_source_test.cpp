#include "core/source/folder_source.h"
#include "core/source/zip_source.h"
#include "tests/support/zip_files.h"

#include <QTest>

#include <random>

using namespace ldscope;
using namespace ldscope::test;

namespace {

Result<SourcePtr> open(const std::string& path, ZipLinks links = ZipLinks::AsFiles)
{
    return openZip(openFolder(), path, links);
}

std::string refusal(const std::string& path)
{
    const auto zip = open(path);
    return zip ? "opened" : zip.error().message;
}

std::string fromPython(const Workshop& dir, const std::string& body)
{
    dir.mustRun({toolchainProgram("python"), "-ISc",
                 "import zipfile\nwith zipfile.ZipFile('a.zip', 'w', zipfile.ZIP_DEFLATED) as z:\n " + body});
    return dir.path("a.zip");
}

} // namespace

class ZipSourceTest : public QObject {
    Q_OBJECT
private slots:
    void readsAMemberInAnyOrder()
    {
        std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed): the same test every time
        std::string content(5'000'000, '\0');
        for (auto& byte : content)
            byte = static_cast<char>('a' + (random() % 16));
        const Workshop dir;
        const auto zip = open(buildZip(dir, "a.zip", {{"deep/er/data", content}, {"empty", ""}})).value();
        QCOMPARE(zip->entries("/deep").at(0).name, "er");
        QCOMPARE(zip->readText("/empty").value(), "");
        const auto file = zip->open("/deep/er/data").value();
        for (int i = 0; i < 30; ++i) {
            const auto offset = random() % (content.size() - 300'000);
            QVERIFY(file->read(offset, 300'000).value() == content.substr(offset, 300'000));
        }
        QVERIFY(!file->read(content.size() - 1, 2));
    }

    void readsZip64AndLinks()
    {
        const Workshop dir;
        const auto path = fromPython(dir,
                                     "zipfile.ZIP64_LIMIT = 3; z.writestr('lib.so.1', 'content'); "
                                     "i = zipfile.ZipInfo('lib.so'); i.external_attr = 0o120777 << 16; "
                                     "z.writestr(i, 'lib.so.1')");
        QCOMPARE(open(path, ZipLinks::AsLinks).value()->readText("/lib.so").value(), "content");
        QCOMPARE(open(path, ZipLinks::AsFiles).value()->readText("/lib.so").value(), "lib.so.1");
    }

    void readsAnArchiveInsideAnother()
    {
        const Workshop dir;
        buildZip(dir, "inner.zip", {{"data", "content"}});
        const auto outer = open(buildZip(dir, "outer.zip", {{"inner.zip", dir.read("inner.zip")}})).value();
        QCOMPARE(openZip(outer, "/inner.zip", ZipLinks::AsFiles).value()->readText("/data").value(), "content");
    }

    void readsStoredEmptyAndRepeatedMembers()
    {
        const Workshop dir;
        const auto zip = open(fromPython(dir,
                                         "z.writestr('twice', 'first'); z.writestr('twice', 'second'); "
                                         "z.writestr('one', 'x', 0); z.writestr('none', '', 0); z.mkdir('folder'); "
                                         "z.writestr('caf\\xe9', 'named'); z.comment = b'a comment'"))
                             .value();
        QCOMPARE(zip->readText("/twice").value(), "second");
        QCOMPARE(zip->readText("/one").value(), "x");
        QCOMPARE(zip->readText("/none").value(), "");
        QCOMPARE(zip->readText("/caf\u00e9").value(), "named");
        QVERIFY(zip->isDirectory("/folder"));
    }

    void listsFoldersInOrderAndRefusesAFileThatIsAlsoOne()
    {
        const Workshop dir;
        const auto zip = open(buildZip(dir, "a.zip", {{"b", ""}, {"a/z", ""}, {"a.b", ""}, {"a/y/x", "x"}})).value();
        Strings names;
        for (const auto* folder : {"/", "/a"})
            for (const auto& entry : zip->entries(folder))
                names.push_back(entry.name);
        QCOMPARE(join(names, " "), "a a.b b y z");
        QCOMPARE(zip->sha256("/a/y/x").value().substr(0, 8), "2d711642");
        QVERIFY(refusal(buildZip(dir, "b.zip", {{"a/b/c", ""}, {"a/b", ""}})).contains("a/b as two kinds of file"));
    }

    void refusesWhatItCannotDecode()
    {
        const Workshop dir;
        QVERIFY(refusal(fromPython(dir, "z.writestr('data', 'x', zipfile.ZIP_BZIP2)")).contains("method 12"));
        QVERIFY(refusal(fromPython(dir, "z.writestr('data', 'x'); z.filelist[0].flag_bits |= 1"))
                    .contains("data is encrypted"));
    }

    void refusesAWrongListOfMembers()
    {
        const Workshop dir;
        const auto after = [&](const std::string& change) {
            return refusal(
                fromPython(dir, "z.writestr('a', 'same'); z.writestr('b', 'same'); b = z.filelist[1]; " + change));
        };
        QVERIFY(after("b.header_offset = 0").contains("overlaps another member"));
        QVERIFY(after("b.header_offset = 9000").contains("b is not where the list of members says"));
        QVERIFY(after("b.compress_size = 9000").contains("b is not where the list of members says"));
        auto garbled = dir.read("a.zip");
        garbled[garbled.find("PK\1\2")] = 'x';
        QVERIFY(refusal(dir.write("a.zip", garbled)).contains("damaged zip archive"));
    }

    void refusesMembersThatEscape()
    {
        const Workshop dir;
        for (const std::string name : {"../x.so", "a/../../x.so", "/etc/x.so", "C:/x.dll", "a\\..\\..\\x.dll"})
            QCOMPARE(refusal(buildZip(dir, "a.zip", {{name, "x"}})),
                     dir.path("a.zip") + ": its member " + name + " escapes the archive's root");
    }

    void refusesDamage()
    {
        const Workshop dir;
        buildZip(dir, "a.zip", {{"data", "a few words, which deflate keeps in one block"}});
        const auto whole = dir.read("a.zip");
        QVERIFY(refusal(dir.write("cut.zip", whole.substr(0, 60))).contains("interrupted download"));
        QVERIFY(refusal(dir.write("empty.zip", "")).contains("the file is empty"));
        QVERIFY(refusal(dir.write("page.zip", "<html>404</html>")).contains("not a zip archive"));
        auto flipped = whole;
        flipped[50] ^= 1;
        QVERIFY(refusal(dir.write("flipped.zip", flipped)).contains("damaged zip archive: data"));
        auto understated = whole;
        understated[whole.find("PK\1\2") + 24] = 5;
        QVERIFY(refusal(dir.write("lie.zip", understated)).contains("expands past its stated size"));
    }

    void refusesExpansionPastTheLimit()
    {
        const Workshop dir;
        buildZip(dir, "a.zip", {{"zeros", std::string(1000, '\0')}});
        auto bytes = dir.read("a.zip");
        bytes[bytes.find("PK\1\2") + 27] = 0x40;
        QVERIFY(refusal(dir.write("a.zip", bytes)).contains("past the limit of 100 times its own size"));
    }
};

QTEST_GUILESS_MAIN(ZipSourceTest)
#include "zip_source_test.moc"
