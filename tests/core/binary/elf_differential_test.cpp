#include "core/base/job.h"
#include "core/base/paths.h"
#include "core/binary/elf/read_elf.h"
#include "core/binary/facts_codec.h"
#include "core/binary/read_binary.h"
#include "core/source/folder_source.h"
#include "tests/support/workshop.h"

#include <QTest>
#include <fmt/format.h>

#include <atomic>

using namespace ldscope;
using test::toolchainProgram;
using test::Workshop;

namespace {

// How the two readers differ on a file: empty if they agree, nothing if the narrow one does not take it.
std::optional<std::string> differenceOn(const std::string& path)
{
    const auto file = openFolder()->open(path);
    if (!file || (*file)->read(0, 4) != "\177ELF")
        return {};
    try {
        const FileParts parts(**file);
        Binary narrow{.fileSize = parts.size()};
        const elf::ProgramHeaders headers(parts, narrow);
        auto lief = narrow;
        if (narrow.defect != Defect::None || !headers.dynamicSegment() || !elf::readDynamicTables(headers, narrow))
            return {};
        elf::readWithLief(parts, lief);
        if (encodeFacts(narrow) == encodeFacts(lief))
            return "";
        return fmt::format("{}: {} and {} imports, {} and {} exports, {} and {} versions {}", path,
                           narrow.imports.size(), lief.imports.size(), narrow.exports.size(), lief.exports.size(),
                           narrow.versions.size(), lief.versions.size(), lief.defectDetail);
    } catch (const BadBinary& bad) {
        return path + ": " + bad.detail;
    } catch (const OutOfBounds& error) {
        return fmt::format("{}: {}", path, error.detail);
    }
}

// Builds lib.so for any CPU. It defines and needs versions, and has each kind of symbol and relocation.
void crossBuild(const Workshop& dir, const std::string& triple, const Strings& flags = {})
{
    const auto build = [&](const std::string& name, std::string_view source, std::string_view versions, Strings more) {
        dir.mustRun({toolchainProgram("clang"), "--no-default-config", "--target=" + triple, "-fPIC", "-c",
                     "-ftls-model=initial-exec", dir.write("a.c", source), "-o", "a.o"});
        more.insert(more.begin(),
                    {toolchainProgram("ld.lld"), "-shared", "--threads=1", "a.o", "-o", name, "-soname", name,
                     "--version-script", dir.write("map", versions)});
        dir.mustRun(more);
    };
    build("dep.so", "int data; __thread int theirs; int called(void) { return 0; }", "DEP_1 { global: *; };", {});
    Strings more{"dep.so", "-rpath", "$ORIGIN:/opt"};
    more.insert(more.end(), flags.begin(), flags.end());
    build("lib.so", R"(int called(void), maybe(void) __attribute__((weak)); extern int data; extern __thread int theirs;
        static __thread int mine; int counter = 1; int* pointer = &counter;
        __attribute__((weak)) int old(void) { return called() + data + theirs + mine++ + (maybe ? 1 : 0); }
        int now(void) { return 2; } __asm__(".symver old,f@V1"); __asm__(".symver now,f@@V2");)",
          "V1 { global: f; counter; pointer; local: *; }; V2 { global: f; } V1;", more);
}

void verifyFacts(const Binary& binary)
{
    QCOMPARE(binary.defectDetail, "");
    QCOMPARE(binary.dependencies.at(0).name, "dep.so");
    QCOMPARE(binary.runpath.value(), (Strings{"$ORIGIN", "/opt"}));
    QCOMPARE(binary.versionName(binary.findExport("counter")->version), "V1");
    QCOMPARE(std::ranges::count(binary.exports, "f", &Export::name), 2);
    for (const auto* name : {"called", "data", "theirs"}) {
        QVERIFY2(binary.importsSymbol(name), name);
        const auto& symbol = *std::ranges::find(binary.imports, name, &Import::name);
        QCOMPARE(binary.versionName(symbol.version), "DEP_1");
        if (binary.machine != Machine::Mips) {
            QCOMPARE(symbol.lazy, symbol.name == "called");
            QCOMPARE(symbol.staticTls, symbol.name == "theirs");
        }
    }
}

} // namespace

class ElfDifferentialTest : public QObject {
    Q_OBJECT
private slots:
    void agreesOnEachCpu_data()
    {
        QTest::addColumn<QString>("triple");
        QTest::addColumn<QString>("shape");
        for (const auto& [triple, shape] : {std::pair{"x86_64-linux-gnu", "x86_64 64 little"},
                                            {"i686-linux-gnu", "x86 32 little"},
                                            {"aarch64-linux-gnu", "arm64 64 little"},
                                            {"aarch64_be-linux-gnu", "arm64 64 big"},
                                            {"armv7-linux-gnueabihf", "arm 32 little"},
                                            {"powerpc-linux-gnu", "ppc 32 big"},
                                            {"powerpc64le-linux-gnu", "ppc64 64 little"},
                                            {"s390x-linux-gnu", "s390 64 big"},
                                            {"riscv64-linux-gnu", "riscv 64 little"},
                                            {"loongarch64-linux-gnu", "loongarch 64 little"}})
            QTest::newRow(triple) << triple << shape;
    }

    void agreesOnEachCpu()
    {
        QFETCH(const QString, triple);
        QFETCH(const QString, shape);
        const Workshop dir;
        for (const auto* hash : {"--hash-style=gnu", "--hash-style=sysv"}) {
            crossBuild(dir, triple.toStdString(), {hash});
            QCOMPARE(differenceOn(dir.path("lib.so")).value_or("not read"), "");
            const auto binary = readBinary(*openFolder(), dir.path("lib.so"));
            QCOMPARE(fmt::format("{} {} {}", nameOf(binary->machine), binary->is64Bit ? 64 : 32,
                                 binary->bigEndian ? "big" : "little"),
                     shape.toStdString());
            verifyFacts(*binary);
        }
    }

    void liefReadsWhatTheNarrowReaderDeclines()
    {
        const Workshop dir;
        for (const auto& [triple, flags] :
             {std::pair{"mips-linux-gnu", Strings{}}, {"aarch64-linux-gnu", Strings{"--pack-dyn-relocs=android"}}}) {
            crossBuild(dir, triple, flags);
            QVERIFY(!differenceOn(dir.path("lib.so")));
            verifyFacts(*readBinary(*openFolder(), dir.path("lib.so")));
        }
    }

    // LDSCOPE_DIFFERENTIAL names more folders, with colons between them. All of their files are compared.
    void agreesOnRealFiles()
    {
        namespace fs = std::filesystem;
        const auto more = qgetenv("LDSCOPE_DIFFERENTIAL").toStdString();
        Strings paths;
        for (const auto folder : split(more.empty() ? std::string_view("/usr/lib") : more, ':'))
            for (const auto& entry :
                 fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied))
                if (!entry.is_symlink() && entry.is_regular_file()
                    && (!more.empty() || (entry.path().string().contains(".so") && entry.file_size() < 3'000'000)))
                    paths.push_back(entry.path());
        const std::size_t step = more.empty() ? (paths.size() / 150) + 1 : 1;
        std::atomic<int> compared = 0;
        Strings differences((paths.size() + step - 1) / step);
        parallelFor(differences.size(), [&](std::size_t i) {
            if (const auto difference = differenceOn(paths[i * step])) {
                differences[i] = *difference;
                ++compared;
            }
        });
        std::erase(differences, "");
        qInfo("compared %d files", compared.load());
        QVERIFY2(differences.empty(), join(differences, "\n").c_str());
        QVERIFY(compared > 20);
    }
};

QTEST_GUILESS_MAIN(ElfDifferentialTest)
#include "elf_differential_test.moc"
