#include "core/base/paths.h"
#include "core/binary/isolated.h"
#include "tests/support/macho_builder.h"
#include "tests/support/python_env.h"
#include "tests/support/windows_files.h"

#include <QTest>

#include <csignal>
#include <random>

using namespace ldscope;
using test::Workshop;

namespace {

constexpr int batchSize = 50;

// A package whose extension needs a library beside it.
struct Specimen {
    std::string platform;
    std::array<std::string, 2> names; // the extension's, the library's
    std::vector<std::array<std::string, 2>> variants;
};

constexpr std::string_view librarySource = "int data; __thread int own; int f(void) { return own; }";
constexpr std::string_view extensionSource = R"(
    extern int data; int f(void), Py_Initialize(void), maybe(void) __attribute__((weak));
    const char* PyInit__ext(void) { return f() + data + Py_Initialize() ? "_ARRAY_API" : 0; })";

Specimen elfSpecimen(const Workshop& dir)
{
    Specimen specimen{"manylinux_2_28_x86_64", {"_ext.so", "libdep.so"}};
    dir.write("map", "V1 { global: *; };");
    for (const auto* hash : {"-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv"}) {
        dir.library("libdep.so", librarySource, {"-s", hash, "-Wl,--version-script=map"});
        dir.library("_ext.so", extensionSource, {"-s", hash, "libdep.so", "-Wl,-rpath,$ORIGIN"});
        specimen.variants.push_back({dir.read("_ext.so"), dir.read("libdep.so")});
    }
    return specimen;
}

Specimen machOSpecimen(const Workshop& dir)
{
    // On arm64, any damage would end as a stale signature.
    Specimen specimen{"macosx_12_0_x86_64", {"_ext.so", "libdep.dylib"}};
    const test::MachOBuilder mac{dir, "x86_64"};
    for (const auto* fixups : {"-fixup_chains", "-no_fixup_chains"}) {
        const auto library =
            mac.dylib("libdep.dylib", librarySource, {fixups, "-install_name", "@loader_path/libdep.dylib"});
        mac.bundle("_ext.so", extensionSource, {fixups, "-adhoc_codesign", library, "-rpath", "@loader_path"});
        mac.universal("fat.dylib", {library});
        specimen.variants.push_back({dir.read("_ext.so"), dir.read("libdep.dylib")});
    }
    specimen.variants.push_back({dir.read("_ext.so"), dir.read("fat.dylib")});
    return specimen;
}

Specimen peSpecimen(const Workshop& dir)
{
    test::buildPe(dir, "dep.dll", {.exports = {"f", "g @7 NONAME", "h = kernel32.Sleep"}, .fileVersion = "1,2,3,4"});
    test::buildPe(dir, "_ext.pyd",
                  {.exports = {"PyInit__ext"},
                   .imports = {{"dep.dll", {"f", "#7", "h"}}, {"user32.dll", {"MessageBoxA"}, true}},
                   .text = "_ARRAY_API"});
    return {"win_amd64", {"_ext.pyd", "dep.dll"}, {{dir.read("_ext.pyd"), dir.read("dep.dll")}}};
}

// Most of a small binary is padding, so changes go next to bytes that hold something.
std::string damaged(std::string bytes, std::mt19937& random)
{
    if (random() % 10 == 0)
        return bytes.substr(0, random() % bytes.size());
    static constexpr std::array<std::string_view, 5> extremes{std::string_view("\0\0\0\0", 4), "\xff\xff\xff\xff",
                                                              "\xff\xff\xff\x7f", "\x80", "\x01"};
    for (auto changes = 1 + (random() % 8); changes > 0; --changes) {
        std::size_t at = 0;
        do
            at = random() % bytes.size();
        while (bytes[at] == 0);
        at = std::min<std::size_t>(at + (random() % 4), bytes.size() - 4);
        const auto extreme = extremes.at(random() % extremes.size());
        if (random() % 2 == 0)
            bytes.replace(at, extreme.size(), extreme);
        else
            bytes[at] = static_cast<char>(random());
    }
    return bytes;
}

void writePackage(const Workshop& dir, const std::string& name, const Specimen& specimen,
                  const std::array<std::string, 2>& files)
{
    dir.write(fmt::format("site-packages/{}/__init__.py", name), "from . import _ext\n");
    for (const std::size_t i : {0U, 1U})
        dir.write(fmt::format("site-packages/{}/{}", name, specimen.names.at(i)), files.at(i));
}

} // namespace

class DamagedBinariesTest : public QObject {
    Q_OBJECT
private slots:
    void aSymbolWithNoName()
    {
        const Workshop dir;
        const auto specimen = machOSpecimen(dir);
        auto files = specimen.variants.front();
        files[0] = replaceAll(files[0], "_Py_Initialize", std::string(1, '\0') + "Py_Initialize");
        writePackage(dir, "app", specimen, files);
        const auto analysis = test::mustAnalyze({.target = dir.path("site-packages"), .platform = specimen.platform});
        QCOMPARE(test::kindsOf(*analysis), "error symbol-missing");
    }

    void eachGetsAVerdict_data()
    {
        QTest::addColumn<int>("format");
        for (const auto format : {Format::Elf, Format::MachO, Format::Pe})
            QTest::newRow(std::string(nameOf(format)).c_str()) << static_cast<int>(format);
    }

    // LDSCOPE_DAMAGED sets how many files of each format are tried.
    void eachGetsAVerdict()
    {
        QFETCH(const int, format);
        const Workshop dir;
        const auto specimen =
            std::array{elfSpecimen, machOSpecimen, peSpecimen}.at(format - static_cast<int>(Format::Elf))(dir);
        const int count = std::max(qEnvironmentVariableIntValue("LDSCOPE_DAMAGED"), 200);
        writePackage(dir, "sound", specimen, specimen.variants.front());
        std::map<std::string, int> outcomes;
        for (int first = 0; first < count; first += batchSize) {
            Strings victims;
            for (int seed = first; seed < first + batchSize; ++seed) {
                std::mt19937 random(seed);
                auto files = specimen.variants.at(random() % specimen.variants.size());
                const auto victim = random() % 2;
                files.at(victim) = damaged(files.at(victim), random);
                const auto package = fmt::format("p{}", seed - first);
                writePackage(dir, package, specimen, files);
                victims.push_back(joinPath(package, specimen.names.at(victim)));
            }
            const auto analysis =
                test::mustAnalyze({.target = dir.path("site-packages"), .platform = specimen.platform});
            QCOMPARE(test::verdictOf(*analysis, "sound._ext"), "loads");
            for (const auto& finding : analysis->findings)
                QVERIFY(!finding.summary.empty());
            for (const auto& path : victims) {
                const auto id = analysis->find(path);
                const auto where = fmt::format("{} in the batch from seed {}", path, first);
                QVERIFY2(id != BinaryId::None, where.c_str());
                const auto& binary = analysis->binary(id);
                const auto defect = binary.facts->defect;
                QVERIFY2(binary.verdict == Verdict::Loads ? defect == Defect::None : !binary.reason.empty(),
                         where.c_str());
                ++outcomes[defect == Defect::BeyondReader ? binary.facts->defectDetail
                                                          : std::string(nameOf(binary.verdict))];
            }
        }
        for (const auto& [outcome, times] : outcomes)
            qInfo("%6d %s", times, outcome.c_str());
        QVERIFY(outcomes["fails"] > count / 10);
    }

    void aReaderThatMisbehavesCostsOnlyItsFile()
    {
        const auto outcomeOf = [](const std::function<Binary()>& reader) {
            const auto binary = readIsolated(reader, {.soname = "known"}, {std::chrono::seconds(1), 64 << 20});
            return binary.defect == Defect::BeyondReader && binary.soname == "known" ? binary.defectDetail : "";
        };
        QCOMPARE(outcomeOf([] { return Binary{.fileSize = static_cast<std::uint64_t>(std::raise(SIGSEGV))}; }),
                 "it crashed the reader");
        QCOMPARE(outcomeOf([]() -> Binary {
                     for (volatile bool spins = true; spins;) {}
                     return {};
                 }),
                 "reading it takes too long");
        // A sanitizer's allocator dies where the usual one throws.
        QVERIFY(!outcomeOf([] { return Binary{.soname = std::string(std::size_t{1} << 30U, 'x')}; }).empty());
    }
};

QTEST_GUILESS_MAIN(DamagedBinariesTest)
#include "damaged_binaries_test.moc"
