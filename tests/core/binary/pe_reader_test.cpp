#include "core/base/paths.h"
#include "core/binary/read_binary.h"
#include "core/source/folder_source.h"
#include "tests/support/windows_files.h"

#include <QTest>

#include <algorithm>

using namespace ldscope;
using namespace ldscope::test;

namespace {

BinaryPtr read(const std::string& path)
{
    return readBinary(*openFolder(), path);
}

Strings importsOf(const Binary& binary)
{
    Strings all;
    for (const auto& symbol : binary.imports)
        all.push_back(binary.dependencies.at(static_cast<std::size_t>(symbol.library)).name + "!"
                      + std::string(symbol.name) + (symbol.lazy ? " delayed" : ""));
    std::ranges::sort(all);
    return all;
}

Strings sorted(Strings items)
{
    std::erase(items, "");
    std::ranges::sort(items);
    return items;
}

} // namespace

class PeReaderTest : public QObject {
    Q_OBJECT
private slots:
    void readsImportsOfEveryKind()
    {
        const Workshop dir;
        const auto binary = read(
            buildPe(dir, "a.dll", {.imports = {{"B.dll", {"?f@@YAXH@Z", "#7"}}, {"late.dll", {"g", "#9"}, true}}}));
        QCOMPARE(binary->defect, Defect::None);
        QCOMPARE(importsOf(*binary),
                 (Strings{"B.dll!#7", "B.dll!?f@@YAXH@Z", "late.dll!#9 delayed", "late.dll!g delayed"}));
        QCOMPARE(binary->dependencies.back().kind, Dependency::Kind::Delayed);
    }

    void readsExportsOfEveryKind()
    {
        const Workshop dir;
        const std::string longName(3000, 'x');
        const auto binary = read(buildPe(dir, "a.dll",
                                         {.exports = {"f", "hidden @7 NONAME", "table DATA", longName, "plain = b.g",
                                                      "dotted = mkl_rt.2.dll.dgemm", "numbered = b.#12"}}));
        QCOMPARE(binary->soname, "a.dll");
        QCOMPARE(binary->findExport("f")->type, SymbolType::Function);
        QCOMPARE(binary->findExport("table")->type, SymbolType::Data);
        QCOMPARE(binary->findExport("#7")->ordinal, 7);
        QVERIFY(binary->findExport(longName) != nullptr);
        const auto forward = [&](const char* name) {
            return binary->forwards.at(binary->findExport(name)->forward - 1);
        };
        QCOMPARE(forward("plain"), (Forward{"b.dll", "g"}));
        QCOMPARE(forward("dotted"), (Forward{"mkl_rt.2.dll", "dgemm"}));
        QCOMPARE(forward("numbered"), (Forward{"b.dll", "#12"}));
    }

    void readsHeadersVersionsAndMarkers()
    {
        const Workshop dir;
        for (const auto machine : {Machine::X86, Machine::X86_64, Machine::Arm64}) {
            const auto binary = read(buildPe(dir, "m.pyd",
                                             {.exports = {"PyInit_m"},
                                              .imports = {{"b.dll", {"g"}}},
                                              .machine = machine,
                                              .fileVersion = "14,29,30139,1",
                                              .linkerVersion = "14.44",
                                              .text = "_ARRAY_API"}));
            QCOMPARE(binary->machine, machine);
            QCOMPARE(binary->is64Bit, machine != Machine::X86);
            QCOMPARE(binary->kind, BinaryKind::SharedLibrary);
            QCOMPARE(binary->pe.fileVersion, "14.29.30139.1");
            QCOMPARE(binary->pe.linkerVersion, "14.44");
            QCOMPARE(binary->markers, Strings{"_ARRAY_API"});
            QCOMPARE(importsOf(*binary), Strings{"b.dll!g"});
        }
        QCOMPARE(read(buildPe(dir, "p.exe", {}))->kind, BinaryKind::Executable);
    }

    void aFileCutAnywhereHasADefect()
    {
        const Workshop dir;
        buildPe(dir, "a.dll", {.exports = {"f"}, .imports = {{"b.dll", {"g"}}}});
        const auto bytes = dir.read("a.dll");
        for (std::size_t size = 64; size < bytes.size(); size += 37)
            QCOMPARE(readBinary(MemoryFile(bytes.substr(0, size)))->defect, Defect::Truncated);
        QCOMPARE(readBinary(MemoryFile("MZ" + std::string(200, 'x')))->defect, Defect::NotABinary);
    }

    void agreesWithLlvmOnARealPrefix()
    {
        const auto prefix = downloadPath("environments/win-64");
        const auto source = openFolder();
        if (!source->isDirectory(prefix))
            QSKIP("NO REAL WINDOWS PREFIX: run scripts/fetch_wheel_cases.sh");
        const Workshop dir;
        std::size_t compared = 0;
        for (const auto& folder : {prefix + "/DLLs", prefix + "/Library/bin"}) {
            for (const auto& entry : source->entries(folder)) {
                const auto path = joinPath(folder, entry.name);
                const auto binary = read(path);
                if (binary->format != Format::Pe || binary->fileSize > 8'000'000 || entry.name.starts_with("api-"))
                    continue;
                Strings theirs;
                const auto dump =
                    dir.mustRun({toolchainProgram("llvm-readobj"), "--coff-imports", "--coff-exports", path});
                for (const auto line : lines(dump.out)) {
                    const auto words = split(trim(line), ' ');
                    if (words.size() > 1 && (words[0] == "Symbol:" || words[0] == "Name:"))
                        theirs.emplace_back(words[1]);
                }
                std::erase_if(theirs, [&](const std::string& name) {
                    return std::ranges::any_of(
                        binary->dependencies, [&](const Dependency& dll) { return equalIgnoringCase(dll.name, name); });
                });
                Strings ours;
                for (const auto& symbol : binary->imports)
                    ours.emplace_back(symbol.name.starts_with('#') ? "" : symbol.name);
                for (const auto& symbol : binary->exports)
                    ours.emplace_back(symbol.name.starts_with('#') ? "" : symbol.name);
                QVERIFY2(binary->defect == Defect::None && sorted(ours) == sorted(theirs), path.c_str());
                ++compared;
            }
        }
        QVERIFY(compared > 30);
    }
};

QTEST_GUILESS_MAIN(PeReaderTest)
#include "pe_reader_test.moc"
