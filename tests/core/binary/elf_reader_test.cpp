#include "core/binary/facts_codec.h"
#include "core/binary/read_binary.h"
#include "core/source/folder_source.h"
#include "tests/support/workshop.h"

#include <QTest>

using namespace ldscope;
using test::Workshop;

namespace {

BinaryPtr readPath(const std::string& path)
{
    return readBinary(*openFolder(), path);
}

BinaryPtr readBytes(std::string bytes)
{
    return readBinary(MemoryFile(std::move(bytes)));
}

const Import& importOf(const Binary& binary, std::string_view name)
{
    return binary.imports.at(std::ranges::find(binary.imports, name, &Import::name) - binary.imports.begin());
}

std::string versionedLibrary(const Workshop& dir)
{
    dir.write("map", "V1 { global: f; counter; local: *; }; V2 { global: f; } V1;");
    return dir.library("libv.so.1", R"(int counter = 1; int f1(void) { return 1; } int f2(void) { return 2; }
        __asm__(".symver f1,f@V1"); __asm__(".symver f2,f@@V2");)",
                       {"-Wl,--version-script=map"});
}

} // namespace

class ElfReaderTest : public QObject {
    Q_OBJECT
private slots:
    void readsVersionsOnBothSides()
    {
        const Workshop dir;
        const auto library = readPath(versionedLibrary(dir));
        QCOMPARE(library->defect, Defect::None);
        QCOMPARE(library->soname, "libv.so.1");
        Strings exports;
        for (const auto& symbol : library->exports)
            exports.push_back(std::string(symbol.name) + (symbol.hidden ? "@" : "@@")
                              + std::string(library->versionName(symbol.version)));
        std::ranges::sort(exports);
        QCOMPARE(join(exports, " "), "counter@@V1 f@@V2 f@V1");

        const auto user = readPath(dir.library("libuser.so", "int f(void); int g(void) { return f(); }",
                                               {"libv.so.1", "-Wl,--enable-new-dtags,-rpath,$ORIGIN:/opt"}));
        QCOMPARE(user->dependencies.front().name, "libv.so.1");
        QCOMPARE(user->runpath.value(), (Strings{"$ORIGIN", "/opt"}));
        QVERIFY(user->versions.at(importOf(*user, "f").version) == (Version{"V2", "libv.so.1"}));
    }

    void relocationsTellHowASymbolIsUsed()
    {
        const Workshop dir;
        const auto binary = readPath(dir.library("lib.so", R"(
            int called(void); extern int data; int maybe(void) __attribute__((weak));
            extern __thread int theirs; static __thread int mine;
            int f(void) { return called() + data + (maybe ? 1 : 0) + theirs + mine++; })",
                                                 {"-ftls-model=initial-exec", "-Wl,-z,lazy,-u,unused"}));
        QVERIFY(importOf(*binary, "called").lazy);
        QVERIFY(!importOf(*binary, "data").lazy);
        QVERIFY(importOf(*binary, "maybe").weak);
        QVERIFY(importOf(*binary, "theirs").staticTls);
        QVERIFY(binary->elf.ownStaticTls);
        QCOMPARE(binary->elf.tlsSize, 4U);
        QVERIFY(!binary->importsSymbol("unused"));
    }

    void aCopiedVariableIsImportedAndExported()
    {
        const Workshop dir;
        versionedLibrary(dir);
        const auto program = readPath(dir.program("app", "extern int counter; int main(void) { return counter; }",
                                                  {"-fno-pie", "-no-pie", "libv.so.1"}));
        QCOMPARE(program->kind, BinaryKind::Executable);
        QVERIFY(program->elf.interpreter.contains("/ld-"));
        QVERIFY(program->importsSymbol("counter") && program->findExport("counter"));
    }

    void readsFlags()
    {
        const Workshop dir;
        const auto facts =
            readPath(dir.library("a.so", "", {"-Wl,-z,now,-z,nodlopen,-z,nodefaultlib,-z,execstack"}))->elf;
        QVERIFY(facts.bindNow && facts.noOpen && facts.noDefaultLibs && facts.executableStack);
        QVERIFY(!readPath(dir.library("b.so", ""))->elf.executableStack);
        QCOMPARE(readPath(dir.program("app", "int main(void) {}", {"-pie"}))->kind, BinaryKind::PieExecutable);
    }

    void findsMarkersOnlyInExtensions()
    {
        const Workshop dir;
        QCOMPARE(readPath(dir.library("a.so", R"(const char* PyInit_a(void) { return "_ARRAY_API"; })"))->markers,
                 Strings{"_ARRAY_API"});
        QVERIFY(readPath(dir.library("b.so", R"(const char* f(void) { return "_ARRAY_API"; })"))->markers.empty());
    }

    void namesWhatIsNoBinary()
    {
        QCOMPARE(readBytes("")->defect, Defect::TooShort);
        QCOMPARE(readBytes("version https://git-lfs.github.com/spec/v1\noid sha256:0\n")->defect, Defect::LfsPointer);
        QCOMPARE(readBytes("libz.so.1.3")->defect, Defect::SymlinkAsText);
        QCOMPARE(readBytes("libz.so.1.3")->defectDetail, "libz.so.1.3");
        QCOMPARE(readBytes("INPUT(libz.so.1 -lm)\n")->format, Format::LinkerScript);
        QCOMPARE(readBytes("!<arch>\n")->format, Format::Archive);
        QCOMPARE(readBytes(std::string(100, 'x'))->defect, Defect::NotABinary);
        QCOMPARE(readPath("/no/such/file")->defect, Defect::Unreadable);
    }

    void namesDamageAndKeepsTheHeadersFacts()
    {
        const Workshop dir;
        const auto whole = readPath(versionedLibrary(dir));
        auto bytes = dir.read("libv.so.1");
        const auto cut = readBytes(bytes.substr(0, 5000));
        QCOMPARE(cut->defect, Defect::Truncated);
        QCOMPARE(cut->machine, whole->machine);
        QCOMPARE(readBytes(bytes.substr(0, 40))->defect, Defect::TooShort);
        bytes[64 + 56 + 8] += 8; // the offset of the second segment
        QCOMPARE(readBytes(bytes)->defect, Defect::Misaligned);
        dir.mustRun({"objcopy", "--only-keep-debug", "libv.so.1", "debug.so"});
        QCOMPARE(readPath(dir.path("debug.so"))->defect, Defect::NoDynamicSection);
    }

    void factsSurviveTheCodec()
    {
        const Workshop dir;
        const auto binary = readPath(versionedLibrary(dir));
        const auto bytes = encodeFacts(*binary);
        const auto decoded = readBinary(MemoryFile(bytes, true));
        QVERIFY(decoded->exports == binary->exports && decoded->imports == binary->imports);
        QVERIFY(decoded->versions == binary->versions && decoded->elf == binary->elf);
        QCOMPARE(decoded->fileSize, binary->fileSize);
        QVERIFY(decoded->findExport("counter"));
        for (std::size_t size = 0; size < bytes.size(); ++size)
            QVERIFY(!decodeFacts(bytes.substr(0, size)));

        auto hostile = *binary;
        hostile.imports.at(0).library = 99;
        QVERIFY(!decodeFacts(encodeFacts(hostile)));
    }
};

QTEST_GUILESS_MAIN(ElfReaderTest)
#include "elf_reader_test.moc"
