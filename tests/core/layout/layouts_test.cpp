#include "core/debug_info/read_types.h"
#include "core/layout/layout_text.h"
#include "core/source/folder_source.h"
#include "core/source/overlay_source.h"
#include "tests/support/workshop.h"

#include <QTest>
#include <fmt/format.h>

#include <random>

// Two builds of a library, by real compilers.
using namespace ldscope;
using namespace ldscope::test;

namespace {

Strings wordsOf(const QString& text)
{
    Strings words;
    for (const auto& word : text.split(' ', Qt::SkipEmptyParts))
        words.push_back(word == "clang" ? toolchainProgram("clang") : word.toStdString());
    return words;
}

// `command` is a compiler and its flags.
std::string build(const Workshop& dir, const std::string& name, const std::string& source,
                  const QString& command = "gcc -g", const std::string& ending = ".c")
{
    auto words = wordsOf(command);
    words.insert(words.end(), {"-shared", "-nostdlib", dir.write(name + ending, source), "-o", name});
    if (!command.contains("--target"))
        words.emplace_back("-fPIC");
    dir.mustRun(words);
    return name;
}

Result<Layouts> compare(const Workshop& dir, const std::string& before, const std::string& after,
                        const std::string& type = {}, const Strings& folders = {})
{
    const auto source = openFolder(dir.path());
    return compareLayouts({{source, "/" + before, before}, {source, "/" + after, after}, type, folders});
}

// "point incompatible 8>16: z added, y 4>8", or the error.
std::string summaryOf(const Result<Layouts>& layouts)
{
    if (!layouts)
        return layouts.error().message;
    Strings types;
    for (const auto& type : layouts->types) {
        Strings changes;
        for (const auto kind : {PartGroup::Member, PartGroup::Virtual, PartGroup::Enumerator})
            for (const auto& part : partsOf(type, kind))
                if (part.change != debug::Part::Change::Same)
                    changes.push_back(part.either().name + " "
                                      + (part.change == debug::Part::Change::Moved
                                             ? placeOf(part.before.value(), kind) + ">" + placeOf(part.either(), kind)
                                             : std::string(nameOf(part.change))));
        types.push_back(fmt::format("{} {} {}>{}: {}", type.name, harmInWords(type.harm), type.oldSize, type.newSize,
                                    join(changes, ", ")));
    }
    return join(types, "; ");
}

const std::string oldPoint = "struct point { int x, y; }; int sum(struct point* p) { return p->y; }";
const std::string newPoint = "struct point { int x, z, y; }; int sum(struct point* p) { return p->y; }";
const std::string movedPoint = "point incompatible 8>12: z added, y 4>8";

constexpr auto awkwardTypes = R"(
struct Empty {};
struct Base { virtual void first(); char tag; };
struct Other { double d; };
struct __attribute__((packed)) Packed { char c; unsigned wide : 30; long l; };
namespace geo {
template <class T, unsigned long N> struct Box { T items[N]; };
struct All : Empty, Base, Other {
    static int count;
    char c; unsigned a : 3; unsigned b : 7; long long big : 40;
    union { int i; struct { short low, high; }; };
    struct { char k; long v; } pair;
    Box<long, 3> box; short grid[2][3]; alignas(32) char aligned; int All::*member; void (All::*method)(); char last;
};
}
void Base::first() {}
extern "C" { geo::All all; Packed packed; }
)";

// Prints what the compiler itself says. A bit field has no offsetof, so its bits are set and looked for.
constexpr auto askTheCompiler = R"(
extern "C" int printf(const char*, ...);
using geo::All;
#define AT(T, m) printf(#m " %zu %zu\n", 8 * __builtin_offsetof(T, m), 8 * sizeof(((T*)0)->m));
#define BITS(o, m) { auto* p = (unsigned char*)&o; for (unsigned i = 0; i < sizeof o; ++i) p[i] = 0; \
    o.m = -1; int first = -1, count = 0; \
    for (int i = 8 * sizeof o; i-- > 0;) if (p[i / 8] >> i % 8 & 1) first = i, ++count; \
    printf(#m " %d %d\n", first, count); }
int main() {
    printf("size %zu\n(base) Other %td 64\n", sizeof(All), 8 * ((char*)(Other*)&all - (char*)&all));
    AT(All, c) BITS(all, a) BITS(all, b) BITS(all, big) AT(All, i) AT(All, low) AT(All, high) AT(All, pair.k)
    AT(All, pair.v) AT(All, box) AT(All, grid) AT(All, aligned) AT(All, member) AT(All, method) AT(All, last)
    printf("size %zu\n", sizeof(Packed));
    AT(Packed, c) BITS(packed, wide) AT(Packed, l)
}
)";

} // namespace

class LayoutsTest : public QObject {
    Q_OBJECT
private slots:
    void offsetsAreTheCompilers_data()
    {
        QTest::addColumn<QString>("command");
        for (const char* command :
             {"gcc -gdwarf-5", "gcc -gdwarf-4 -O2", "gcc -gdwarf-2", "gcc -gdwarf-4 -fdebug-types-section",
              "gcc -gdwarf-5 -gdwarf64 -fdebug-types-section", "clang -gdwarf-5", "clang -gdwarf-4 -O2",
              "clang -gdwarf-5 -fdebug-types-section"})
            QTest::newRow(command) << command;
    }
    void offsetsAreTheCompilers()
    {
        QFETCH(const QString, command);
        const Workshop dir;
        auto words = wordsOf(command);
        words.insert(words.end(),
                     {"-w", "-fno-rtti", "-fno-exceptions", "-o", "ask",
                      dir.write("ask.cc", std::string(awkwardTypes) + askTheCompiler)});
        dir.mustRun(words);
        build(dir, "lib.so", awkwardTypes, command, ".cc");
        std::string read;
        for (const char* name : {"All", "Packed"}) {
            const auto layouts = compare(dir, "lib.so", "lib.so", name);
            QVERIFY2(layouts, summaryOf(layouts).c_str());
            read += fmt::format("size {}\n", layouts->types.at(0).newSize);
            for (const auto& member : layouts->types.at(0).members)
                if (const auto& side = member.either(); side.at > 0 || !side.name.starts_with('('))
                    read += fmt::format("{} {} {}\n", side.name, side.at, side.bits);
        }
        QCOMPARE(read, dir.mustRun({dir.path("ask")}).out);

        // Nor does the compiler or the version of DWARF make a difference.
        const auto across = compare(dir, build(dir, "gcc.so", awkwardTypes, "gcc -g", ".cc"), "lib.so");
        QCOMPARE(summaryOf(across), "");
        QCOMPARE(across->typesCompared, 6U);
    }

    void compilersSpellAlike()
    {
        const std::string source = R"(
            template <class T> struct Box { T* item; };
            struct Tagged { virtual operator long(); virtual void operator()(unsigned long); };
            struct S : Tagged, Box<const char*> { Box<void(int)> a; Box<const unsigned long> b; Box<Box<short>> c; };
            Tagged::operator long() { return 0; }
            extern "C" { S s; }
        )";
        const Workshop dir;
        const auto layouts = compare(dir, build(dir, "gcc.so", source, "gcc -g", ".cc"),
                                     build(dir, "clang.so", source, "clang -g", ".cc"));
        QCOMPARE(summaryOf(layouts), "");
        QVERIFY(layouts->typesCompared > 0);
    }

    void slotsAreTheCompilers()
    {
        const std::string classes = "struct A { virtual int a(); virtual ~A(); virtual int b(long); };"
                                    "struct B : A { virtual int c() const; int a() override; ~B(); };"
                                    "int A::a() { return 0; } A::~A() {} int A::b(long) { return 0; }"
                                    "int B::a() { return 0; } B::~B() {} int B::c() const { return 0; }";
        const Workshop dir;
        // A pointer to a virtual function holds its offset in the table, plus one on x86.
        dir.mustRun({"g++", "-o", "ask", dir.write("ask.cc", classes + R"(extern "C" int printf(const char*, ...);
            template <class F> long slot(F f) { long n; __builtin_memcpy(&n, &f, 8); return n / 8; }
            int main() { printf("%ld a()\n1 (destructor)\n2 (deleting destructor)\n%ld b(long)\n%ld c() const\n",
                                slot(&B::a), slot(&B::b), slot(&B::c)); })")});
        for (const char* command : {"gcc -g", "clang -g"}) {
            build(dir, "lib.so", classes, command, ".cc");
            const auto layouts = compare(dir, "lib.so", "lib.so", "B").value();
            std::string read;
            for (const auto& function : layouts.types.at(0).virtuals)
                read += fmt::format("{} {}\n", function.either().at, function.either().name);
            QCOMPARE(read, dir.mustRun({dir.path("ask")}).out);
        }
    }

    void changesAreJudged_data()
    {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::addColumn<QString>("users");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const char* before, const char* after, const char* expected,
                            const char* users = "void f(S*) {}") {
            QTest::newRow(name) << before << after << users << expected;
        };
        row("swapped", "struct S { int a, b; };", "struct S { int b, a; };", "S incompatible 8>8: b 4>0, a 0>4");
        row("grown behind a pointer", "struct S { int a; };", "struct S { int a, b; };", "S risky 4>8: b added");
        row("grown and copied", "struct S { int a; };", "struct S { int a, b; };", "S incompatible 4>8: b added",
            "void f(S) {}");
        row("grown and constructed", "struct S { S(); int a; };", "struct S { S(); int a, b; };",
            "S incompatible 4>8: b added", "S::S() {}");
        row("renamed", "struct S { int a; };", "struct S { int b; };", "S compatible 4>4: b renamed");
        row("retyped", "struct S { int a; };", "struct S { float a; };", "S incompatible 4>4: a retyped");
        row("other callback", "struct S { int (*a)(int); };", "struct S { int (*a)(double, int); };",
            "S incompatible 8>8: a retyped");
        row("other struct", "struct A { int x; }; struct S { A* a; }; A held;",
            "struct B { float y; }; struct S { B* a; }; B held2;", "S incompatible 8>8: a retyped");
        row("array for a number", "struct S { double a; };", "struct S { int a[2]; };",
            "S incompatible 8>8: a retyped");
        row("other pointee", "struct S { int* a; };", "struct S { long* a; };", "S incompatible 8>8: a retyped");
        row("other typedef", "struct S { int a; };", "typedef int I; struct S { I a; };", "");
        row("room was reserved", "struct S { int a, reserved[3]; };", "struct S { int a, b, reserved[2]; };",
            "S compatible 16>16: b added, reserved 4>8");
        row("bit field", "struct S { int a : 3, b : 2; };", "struct S { int a : 4, b : 2; };",
            "S incompatible 4>4: a retyped, b 0:3>0:4");
        row("hoisted into a base", "struct S { int a, b; };", "struct B { int a; }; struct S : B { int b; };",
            "S compatible 8>8: (base) B renamed");
        row("base inserted", "struct S { int a; };", "struct B { int z; }; struct S : B { int a; };",
            "S incompatible 4>8: (base) B added, a 0>4");
        row("behind a callback", "typedef struct { int a; } T; struct S { void (*on)(T**); };",
            "typedef struct { long a; } T; struct S { void (*on)(T**); };", "T incompatible 4>8: a retyped");
        row("variable", "struct S { int a; };", "struct S { int a, b; };", "S incompatible 4>8: b added", "S s;");
        row("not exported", "struct S { int a; };", "struct S { long a; };", "", "static S s; int f() { return s.a; }");
        row("enumerator inserted", "enum S { A, B };", "enum S { A, N = -1, X = 1, B };",
            "S incompatible 4>4: N added, X added, B 1>2");
        row("enumerator appended", "enum S { A, S_COUNT };", "enum S { A, B, S_COUNT };",
            "S compatible 4>4: B added, S_COUNT 1>2");
        row("virtual inserted", "struct S { virtual void a(); virtual void b(); };",
            "struct S { virtual void a(); virtual void x(int); virtual void b(); };",
            "S incompatible 8>8: x(int) added, b() 1>2", "void S::a() {}");
        row("virtual appended", "struct S { virtual void a(); };", "struct S { virtual void a(); virtual void b(); };",
            "S risky 8>8: b() added", "void S::a() {}");
        row("wider typedef", "typedef int S;", "typedef long S;", "S incompatible 4>8: ", "extern \"C\" void f(S*) {}");
        row("opaque", "typedef struct P S;", "typedef struct P S;", "",
            "struct Inner { WIDTH a; }; struct P { WIDTH a; Inner* inner; }; void f(S*) {}");
        row("pimpl", "struct S { struct P; P* p; };", "struct S { struct P; P* p; };", "",
            "struct S::P { WIDTH a; }; S::P hidden; void f(S*) {}");
    }
    void changesAreJudged()
    {
        QFETCH(const QString, before);
        QFETCH(const QString, after);
        QFETCH(const QString, users);
        QFETCH(const QString, expected);
        const Workshop dir;
        dir.write("old/api.h", before.toStdString());
        dir.write("new/api.h", after.toStdString());
        const auto source = "#include \"api.h\"\n" + users.toStdString();
        const auto layouts = compare(dir, build(dir, "old/lib.so", source, "gcc -g -DWIDTH=int", ".cc"),
                                     build(dir, "new/lib.so", source, "gcc -g -DWIDTH=long", ".cc"));
        QCOMPARE(summaryOf(layouts), expected.toStdString());
        QCOMPARE(!layouts->opaque.empty(), users.contains("WIDTH"));
    }

    void aTypeIsFoundByItsName()
    {
        const Workshop dir;
        const std::string rest = " } Descr; static Descr d; int init(void) { return d.size; }";
        build(dir, "old.so", "typedef struct _descr { int size;" + rest);
        build(dir, "new.so", "typedef struct _descr { long flags; int size;" + rest);
        QCOMPARE(summaryOf(compare(dir, "old.so", "new.so")), "");
        QCOMPARE(summaryOf(compare(dir, "old.so", "new.so", "Descr")),
                 "Descr incompatible 4>16: flags added, size 0>8");
        QVERIFY(summaryOf(compare(dir, "old.so", "new.so", "struct _descr")).starts_with("_descr incompatible"));
        QCOMPARE(summaryOf(compare(dir, "old.so", "new.so", "absent")), "new.so defines no type absent");
    }

    void otherFormatsAndPackings_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("then");
        const auto row = [](const char* name, const char* command, const char* then = "") {
            QTest::newRow(name) << command << then;
        };
        row("zlib", "gcc -g -gz=zlib");
        row("GNU zlib", "gcc -g", "objcopy --compress-debug-sections=zlib-gnu");
        row("zstd", "gcc -g", "llvm-objcopy --compress-debug-sections=zstd");
        row("32 bits, big-endian", "clang --no-default-config --target=powerpc-linux-gnu -fuse-ld=lld -g -gz=zlib");
        row("MinGW", "clang --no-default-config --target=x86_64-w64-mingw32 -fuse-ld=lld -g -Wl,--entry=sum");
    }
    void otherFormatsAndPackings()
    {
        QFETCH(const QString, command);
        QFETCH(const QString, then);
        const Workshop dir;
        for (const auto& name : {build(dir, "old.so", oldPoint, command), build(dir, "new.so", newPoint, command)})
            if (const auto words = wordsOf(then); !words.empty())
                dir.mustRun({toolchainProgram(words[0]), words[1], name});
        QCOMPARE(summaryOf(compare(dir, "old.so", "new.so")), movedPoint);
    }

    void aDebugLinkIsFollowedAndChecked()
    {
        for (const char* command : {"gcc -g -Wl,--build-id", "gcc -g -Wl,--build-id=none"}) {
            const Workshop dir;
            build(dir, "old.so", oldPoint, command);
            build(dir, "new.so", newPoint, command);
            dir.mustRun({"objcopy", "--only-keep-debug", "new.so", "new.debug"});
            dir.mustRun({"objcopy", "--strip-debug", "--add-gnu-debuglink=new.debug", "new.so"});
            QCOMPARE(summaryOf(compare(dir, "old.so", "new.so")), movedPoint);
            dir.write(".debug/new.debug", dir.read("new.debug"));
            dir.remove("new.debug");
            QCOMPARE(compare(dir, "old.so", "new.so").value().newDebugFile, "/.debug/new.debug");
            dir.mustRun({"objcopy", "--only-keep-debug", "old.so", ".debug/new.debug"});
            QVERIFY(summaryOf(compare(dir, "old.so", "new.so")).contains("is that of another build"));
            dir.remove(".debug/new.debug");
            QVERIFY(summaryOf(compare(dir, "old.so", "new.so")).contains("is in new.debug, which was not found"));
        }
    }

    // As Debian packages it: stripped, found by build ID, and with what two libraries share in a third file.
    void aPackageThatDwzHasShrunkIsRead_data()
    {
        QTest::addColumn<Strings>("flags");
        QTest::newRow("GNU's forms") << Strings();
        QTest::newRow("DWARF 5's forms") << Strings{"--dwarf-5"};
    }
    void aPackageThatDwzHasShrunkIsRead()
    {
        QFETCH(Strings, flags);
        if (!QFile::exists("/usr/bin/dwz"))
            QSKIP("dwz is not installed");
        const Workshop dir;
        build(dir, "old.so", oldPoint);
        dir.write("point.h", "struct point { int x, z, y; };");
        const std::string source = "#include \"point.h\"\nint sum(struct point* p) { return p->y; }";
        build(dir, "new.so", source, "gcc -g -Wl,--build-id=0xabcdef01");
        build(dir, "twin.so", source + "int twin;");
        const std::string shared = "/usr/lib/debug/.dwz/geo.debug";
        flags.insert(flags.begin(), {"dwz", "-m", dir.write(shared.substr(1), ""), "-M", shared, "new.so", "twin.so"});
        dir.mustRun(flags);
        QVERIFY(!dir.read("new.so").contains(std::string("\0point\0", 7)));
        dir.mustRun({"objcopy", "--only-keep-debug", "--compress-debug-sections", "new.so",
                     dir.write("usr/lib/debug/.build-id/ab/cdef01.debug", "")});
        dir.mustRun({"strip", "new.so"});
        QCOMPARE(summaryOf(compare(dir, "old.so", "new.so")), movedPoint);
        dir.mustRun({"mv", "usr/lib/debug", "unpacked"});
        QCOMPARE(summaryOf(compare(dir, "old.so", "new.so", "", {"/unpacked"})), movedPoint);
        dir.remove("unpacked/.dwz/geo.debug");
        QVERIFY(
            summaryOf(compare(dir, "old.so", "new.so", "", {"/unpacked"})).contains("geo.debug, which was not found"));
    }

    void aDsymIsFoundBesideItsLibrary()
    {
        const Workshop dir;
        for (const auto& [name, source] : {std::pair{"old.dylib", oldPoint}, {"new.dylib", newPoint}}) {
            dir.mustRun({toolchainProgram("clang"), "--no-default-config", "--target=arm64-apple-macos12", "-gdwarf-5",
                         "-c", dir.write("point.c", source)});
            dir.mustRun({toolchainProgram("ld64.lld"), "-dylib", "-arch", "arm64", "-platform_version", "macos", "12",
                         "12", "-o", name, "point.o"});
            QVERIFY(summaryOf(compare(dir, name, name)).contains("run dsymutil"));
            dir.mustRun({toolchainProgram("dsymutil"), name});
        }
        QCOMPARE(summaryOf(compare(dir, "old.dylib", "new.dylib")), movedPoint);
    }

    void whatIsLackingIsSaid_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("words");
        QTest::newRow("none") << "gcc" << "new.so: it has no debug information. Build it with -g";
        QTest::newRow("lines") << "gcc -g1" << "describes no types";
        QTest::newRow("split") << "gcc -g -gsplit-dwarf" << ".dwo";
        QTest::newRow("object") << "gcc -g -c" << "object file";
        QTest::newRow("PDB") << "clang --no-default-config --target=x86_64-pc-windows-msvc -fuse-ld=lld -g -Wl,/noentry"
                             << "PDB files are not read";
    }
    void whatIsLackingIsSaid()
    {
        QFETCH(const QString, command);
        QFETCH(const QString, words);
        const Workshop dir;
        const auto said =
            summaryOf(compare(dir, build(dir, "old.so", oldPoint), build(dir, "new.so", newPoint, command)));
        QVERIFY2(said.contains(words.toStdString()), said.c_str());
    }

    void damageGivesAnAnswerOrNamesTheFile()
    {
        const Workshop dir;
        const auto sound = dir.read(build(dir, "lib.so", awkwardTypes, "gcc -g", ".cc"));
        const auto sections = debug::findDebugFiles(*openFolder(), dir.path("lib.so"), {}).value().main.sections;
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
        int refused = 0;
        for (int round = 0; round < 200; ++round) {
            auto bytes = sound;
            const auto range = sections.find(round % 4 == 0 ? "debug_abbrev" : "debug_info")->range;
            for (int hit = 0; hit < 3; ++hit)
                bytes[range.offset + (random() % range.size)] = static_cast<char>(random());
            const auto source = overlay(nullptr, {mountBytes("/a", sound), mountBytes("/b", bytes)});
            const auto layouts = compareLayouts({{source, "/a", "sound"}, {source, "/b", "broken"}});
            refused += layouts ? 0 : 1;
            QVERIFY2(layouts || layouts.error().message.starts_with("broken: "), summaryOf(layouts).c_str());
        }
        QVERIFY(refused > 0);
    }
};

QTEST_GUILESS_MAIN(LayoutsTest)
#include "layouts_test.moc"
