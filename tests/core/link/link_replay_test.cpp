#include "core/base/paths.h"
#include "core/link/advice.h"
#include "tests/core/link/link_maps.h"

#include <QTest>
#include <fmt/format.h>

#include <random>

using namespace ldscope;
using namespace ldscope::linking;
using namespace ldscope::test;

namespace {

Strings operator+(Strings left, const Strings& right)
{
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

void assemble(const Workshop& dir, const std::string& name, const std::string& text)
{
    dir.write("unit.s", ".text\nnop\n" + text);
    dir.mustRun({"as", "unit.s", "-o", name});
}

std::string defines(const std::string& symbol)
{
    return fmt::format(".data\n.globl {0}\n{0}: .quad 0\n", symbol);
}

std::string needs(const std::string& symbol)
{
    return ".data\n.quad " + symbol + "\n";
}

// Strong and weak definitions and references over few names, so that they meet often.
std::string randomObject(std::mt19937& random, std::size_t definitions, std::size_t references)
{
    Strings names;
    while (names.size() < definitions + references)
        addUnique(names, fmt::format("s{}", random() % 30));
    std::string text;
    for (std::size_t i = 0; i < names.size(); ++i)
        text += (i < definitions ? defines(names[i]) : needs(names[i]))
            + (random() % 5 == 0 ? ".weak " + names[i] + "\n" : "");
    return text;
}

Strings randomInputs(std::mt19937& random)
{
    Strings words;
    bool inGroup = false;
    const auto mainAt = random() % 3;
    for (unsigned i = 0; i < 6; ++i) {
        if (i == mainAt)
            words.push_back(fmt::format("main{}.o", random() % 4));
        if (random() % 4 == 0)
            words.emplace_back(std::exchange(inGroup, !inGroup) ? "--end-group" : "--start-group");
        const auto archive = random() % 5;
        if (random() % 12 == 0)
            words = words + Strings{"--whole-archive", fmt::format("lib{}.a", archive), "--no-whole-archive"};
        else
            words.push_back(random() % 2 == 0 ? fmt::format("lib{}.a", archive) : fmt::format("-l{}", archive));
    }
    if (inGroup)
        words.emplace_back("--end-group");
    if (random() % 3 == 0)
        words = words + Strings{"-u", fmt::format("s{}", random() % 30)};
    return words;
}

void compileFor(const Workshop& dir, const std::string& target)
{
    dir.write("main.cpp", "int used(); int main() { return used(); }");
    dir.write("used.cpp", "int deep(); int used() { return deep(); }");
    dir.write("deep.cpp", "int deep() { return 0; }");
    dir.write("idle.cpp", "void add(const char*); static int done = (add(\"ops::idle\"), 0);");
    dir.write("open.cpp", "void add(const char*); int opened = (add(\"ops::open\"), 0);");
    dir.write("add.cpp", "void add(const char*) {}");
    dir.mustRun({toolchainProgram("clang"), "--no-default-config", "--target=" + target, "-c", "main.cpp", "used.cpp",
                 "deep.cpp", "idle.cpp", "open.cpp", "add.cpp"});
}

QStringList labels(std::initializer_list<const char*> items)
{
    return {items.begin(), items.end()};
}

} // namespace

class LinkReplayTest : public QObject {
    Q_OBJECT
private slots:
    void generatedCasesEqualTheLinkMaps()
    {
        const Workshop dir;
        std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the same cases on every run
        for (int i = 0; i < 4; ++i)
            assemble(dir, fmt::format("main{}.o", i), defines("_start") + randomObject(random, 1, 3));
        for (int archive = 0; archive < 5; ++archive) {
            Strings command{"ar", "rc", fmt::format("lib{}.a", archive)};
            for (int member = 0; member < 5; ++member)
                assemble(dir, command.emplace_back(fmt::format("m{}{}.o", archive, member)),
                         randomObject(random, 1 + (random() % 2), random() % 3));
            dir.mustRun(command);
        }
        int disagreements = 0;
        for (int round = 0; round < 40; ++round) {
            const auto inputs = Strings{"-L."} + randomInputs(random);
            QList<QStringList> taken;
            for (const auto& linker : {std::string("ld.bfd"), toolchainProgram("ld.lld")}) {
                const auto ran = dir.mustRun(Strings{linker, "--noinhibit-exec", "-Map=map"} + inputs);
                const auto link = replayIn(dir, Strings{linker} + inputs);
                taken << mappedMembers(dir.read("map"));
                const auto context = fmt::format("{} {}\n{}", linker, join(inputs, " "), ran.err);
                QVERIFY2(linkedMembers(*link) == taken.back(), context.c_str());
                QVERIFY2(link->outcome.unresolved.empty() != ran.err.contains("undefined "), context.c_str());
                QVERIFY2(link->outcome.clashes.empty()
                             != (ran.err.contains("multiple definition") || ran.err.contains("duplicate symbol")),
                         context.c_str());
            }
            disagreements += taken[0] != taken[1] ? 1 : 0;
        }
        QVERIFY(disagreements > 5); // the cases tell the two linkers apart
    }

    void specialInputsEqualTheLinkMaps_data()
    {
        QTest::addColumn<QString>("inputs");
        QTest::newRow("a script with a group") << "main.o -lscript";
        QTest::newRow("a shared library first") << "main.o -lboth libb.a";
        QTest::newRow("-Bstatic") << "main.o -Bstatic -lboth -Bdynamic libb.a";
        QTest::newRow("a shared library's own needs") << "main.o libneedy.so libb.a libboth.a libb.a";
        QTest::newRow("--wrap") << "main.o --wrap=a libboth.a libb.a";
        QTest::newRow("--defsym") << "--defsym=a=1 main.o libboth.a libb.a";
        QTest::newRow("--defsym of a symbol") << "--defsym=other=spare main.o libboth.a libb.a";
        QTest::newRow("a common variable") << "main.o common.o libboth.a libb.a";
        QTest::newRow("--push-state") << "main.o --push-state --whole-archive -l:libboth.a --pop-state libb.a";
        QTest::newRow("an entry point") << "-e spare main.o libboth.a libb.a";
    }

    void specialInputsEqualTheLinkMaps()
    {
        QFETCH(QString, inputs);
        const Workshop dir;
        assemble(dir, "main.o", defines("_start") + needs("a"));
        assemble(dir, "common.o", ".comm spare, 8\n");
        assemble(dir, "a.o", defines("a") + needs("b"));
        assemble(dir, "wrap.o", defines("__wrap_a"));
        assemble(dir, "b.o", defines("b"));
        assemble(dir, "spare.o", defines("spare"));
        dir.mustRun({"ar", "rc", "libboth.a", "a.o", "wrap.o"});
        dir.mustRun({"ar", "rc", "libb.a", "b.o", "spare.o"});
        dir.library("libboth.so", "long a;", {"-nostdlib"});
        dir.library("libneedy.so", "extern long spare; long get(void) { return spare; }", {"-nostdlib"});
        dir.write("libscript.so", "/* GNU ld script */\nGROUP ( libb.a -l:libboth.a )\n");
        Strings words{"-L."};
        for (const auto& word : inputs.split(' '))
            words.push_back(word.toStdString());
        for (const auto& linker : {std::string("ld.bfd"), toolchainProgram("ld.lld")}) {
            dir.mustRun(Strings{linker, "-Map=map"} + words);
            QCOMPARE(linkedMembers(*replayIn(dir, Strings{linker} + words)), mappedMembers(dir.read("map")));
        }
    }

    void aStaticProgramEqualsTheLinkMap()
    {
        const Workshop dir;
        dir.write("main.c", "#include <stdio.h>\nint main(void) { return printf(\"%f\", 1.0); }");
        const Strings command{"/usr/bin/gcc", "-static", "main.c", "-Wl,-Map=map"};
        dir.mustRun(command);
        const auto link = replayIn(dir, command);
        QVERIFY(linkedMembers(*link).size() > 100);
        QCOMPARE(linkedMembers(*link), mappedMembers(dir.read("map")));
        QVERIFY(advise(*link, {})->findings.empty());
    }

    void llvmEqualsTheLinkMaps_data()
    {
        QTest::addColumn<QString>("linker");
        QTest::newRow("GNU ld") << "bfd";
        QTest::newRow("lld") << "lld";
    }

    // LLVM's options register themselves, so a program knows only those of the members that it links.
    void llvmEqualsTheLinkMaps()
    {
        QFETCH(QString, linker);
        const auto config = toolchainProgram("llvm-config");
        if (!config.starts_with('/'))
            QSKIP("NOT RUN: this toolchain has no llvm-config, and so no static LLVM libraries");
        const Workshop dir;
        dir.write(
            "main.c",
            "void LLVMParseCommandLineOptions(int, char**, const char*); void* LLVMContextCreate(void);\n"
            "int main(int c, char** v) { LLVMParseCommandLineOptions(c, v, \"\"); return !LLVMContextCreate(); }");
        dir.mustRun({"/usr/bin/gcc", "-c", "main.c"});
        const auto libraries = dir.mustRun({config, "--link-static", "--libfiles", "analysis"}).out;
        Strings command{toolchainProgram("g++"), "-fuse-ld=" + linker.toStdString(),
                        "-B" + std::string(parentPath(config)), "main.o"};
        for (const auto library : split(trim(libraries), ' '))
            command.emplace_back(library);
        const auto folder = joinPath(parentPath(parentPath(config)), "lib");
        command = command + Strings{"-L" + folder,          "-lz",          "-lzstd", "-ldl", "-pthread",
                                    "-Wl,-rpath," + folder, "-Wl,-Map=map", "-o",     "app"};
        dir.mustRun(command);
        const auto link = replayIn(dir, command);
        QVERIFY(linkedMembers(*link).size() > 100);
        QCOMPARE(linkedMembers(*link), mappedMembers(dir.read("map")));
        QCOMPARE(countOf(advise(*link, {})->findings, Severity::Error), 0U);
        const auto knowsOption = [&] {
            return dir.mustRun({dir.path("app"), "--help-hidden"}).out.contains("--inlinehint-threshold");
        };
        QVERIFY(!knowsOption());

        const auto advice = advise(*link, {{"inlinehint-threshold"}});
        QCOMPARE(advice->proposal.keep.size(), 1U);
        QCOMPARE(link->unit(advice->proposal.keep[0].unit).label(), "libLLVMAnalysis.a(InlineCost.cpp.o)");
        dir.mustRun(advice->proposal.command);
        QCOMPARE(linkedMembers(*replayIn(dir, advice->proposal.command)), mappedMembers(dir.read("map")));
        QVERIFY(knowsOption());
    }

    void machOEqualsTheLinkMap()
    {
        const Workshop dir;
        compileFor(dir, "arm64-apple-macos12");
        dir.mustRun({toolchainProgram("llvm-ar"), "--format=darwin", "rc", "libx.a", "deep.o", "used.o", "idle.o",
                     "open.o", "add.o"});
        const Strings start{
            toolchainProgram("ld64.lld"), "-arch", "arm64", "-platform_version", "macos", "12", "12", "-map", "map"};
        for (const Strings& inputs : {Strings{"libx.a", "main.o"},
                                      {"main.o", "-force_load", "libx.a"},
                                      {"main.o", "-all_load", "-L.", "-lx"}}) {
            dir.mustRun(start + inputs);
            QCOMPARE(linkedMembers(*replayIn(dir, start + inputs)), mappedMembers(dir.read("map")));
        }
        const auto link = replayIn(dir, start + Strings{"main.o", "libx.a"});
        QCOMPARE(link->dropped.size(), 2U);
        const auto advice = advise(*link, {{"ops::idle", "ops::open"}, {}, dir.path("kept")});
        QVERIFY(extractMembers(*link, advice->proposal));
        dir.mustRun(advice->proposal.command);
        QCOMPARE(mappedMembers(dir.read("map")),
                 labels({"libx.a(add.o)", "libx.a(deep.o)", "libx.a(open.o)", "libx.a(used.o)"}));
        QVERIFY(dir.read("a.out").contains("ops::idle"));
    }

    void coffEqualsWhatTheLinkerLoads()
    {
        const Workshop dir;
        compileFor(dir, "x86_64-pc-windows-msvc");
        dir.mustRun({toolchainProgram("llvm-lib"), "/out:x.lib", "deep.o", "used.o", "idle.o", "open.o", "add.o"});
        const Strings start{toolchainProgram("lld-link"),
                            "/entry:main",
                            "/subsystem:console",
                            "/nodefaultlib",
                            "/opt:noref",
                            "/out:app.exe",
                            "/verbose"};
        const auto loaded = [&](const Strings& command) {
            QStringList members;
            for (const auto& match : QRegularExpression(R"(Reading (x\.lib\(\S+\)))")
                                         .globalMatch(QString::fromStdString(dir.mustRun(command).err)))
                members << match.captured(1);
            return sorted(members);
        };
        for (const Strings& inputs : {Strings{"x.lib", "main.o"}, {"main.o", "/WHOLEARCHIVE:x.lib"}})
            QCOMPARE(linkedMembers(*replayIn(dir, start + inputs)), loaded(start + inputs));

        const auto link = replayIn(dir, start + Strings{"main.o", "/WHOLEARCHIVE:x.lib"});
        const auto smaller = advise(*link, {{"ops::open"}})->smaller.value();
        QCOMPARE(smaller.command.back(), "/INCLUDE:?opened@@3HA");
        QCOMPARE(loaded(smaller.command), labels({"x.lib(add.o)", "x.lib(deep.o)", "x.lib(open.o)", "x.lib(used.o)"}));
    }

    void thinArchivesAndRepeatedNames()
    {
        const Workshop dir;
        dir.write("one/x", "");
        dir.write("two/x", "");
        assemble(dir, "main.o", defines("_start") + needs("second"));
        assemble(dir, "one/same.o", defines("first"));
        assemble(dir, "two/same.o", defines("second"));
        for (const std::string mode : {"qc", "qcT"}) {
            dir.mustRun({"ar", mode, mode + ".a", "one/same.o", "two/same.o"});
            const auto link = replayIn(dir, {"ld", "main.o", mode + ".a"});
            const auto members = link->membersNamed("same.o");
            QCOMPARE(members.size(), 2U);
            QVERIFY(!link->outcome.isLinked(members[0]));
            QCOMPARE(link->reason(members[1]), "main.o needs second");
            QCOMPARE(link->unit(link->chain(members[1]).front()).label(), "main.o");
        }
    }
};

QTEST_GUILESS_MAIN(LinkReplayTest)
#include "link_replay_test.moc"
