#include "tests/support/workshop.h"

#include <QTest>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

using namespace ldscope;
using namespace ldscope::test;
using nlohmann::json;

namespace {

constexpr std::string_view registry = R"(#include <stdio.h>
#include <string.h>
static struct { char name[64]; int (*run)(void); } entries[400];
static int count;
void add(const char* space, const char* name, int (*run)(void)) {
    sprintf(entries[count].name, "%s::%.*s", space, (int)strcspn(name, ".("), name);
    entries[count++].run = run;
}
int call(const char* name) { /* it needs a schema, and a kernel */
    int declared = 0, (*run)(void) = 0;
    for (int i = 0; i < count; ++i)
        if (!strcmp(entries[i].name, name)) entries[i].run ? (run = entries[i].run, 0) : (declared = 1);
    return declared && run ? run() : (fprintf(stderr, "Unknown builtin op: %s.\n", name), 1);
})";

constexpr std::string_view program = "int call(const char*); int main(int c, char** v) { return call(v[c - 1]); }";

// In assembly, because 200 runs of a compiler would take too long.
std::string kernel(std::string_view space, std::string_view name, std::string_view global)
{
    return fmt::format(
        ".section .note.GNU-stack,\"\",@progbits\n.section .rodata\nspace: .asciz \"{}\"\nname: .asciz \"{}\"\n"
        ".fill 20000, 1, 1\n.text\n{}run: xor %eax, %eax\nret\n"
        "init: lea space(%rip), %rdi\nlea name(%rip), %rsi\nlea run(%rip), %rdx\njmp add@PLT\n"
        ".section .init_array,\"aw\"\n.quad init\n",
        space, name, global.empty() ? "" : fmt::format(".globl {0}\n{0}:\n", global));
}

json report(const Workshop& dir, Strings options, const Strings& command, int exitCode)
{
    options.insert(options.begin(), {"link", "--json"});
    options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    const auto ran = dir.ldscope(options);
    if (ran.exitCode != exitCode)
        throw std::runtime_error(
            fmt::format("exit code {}: {}{}", ran.exitCode, ran.err,
                        ran.out.substr(ran.out.size() - std::min<std::size_t>(ran.out.size(), 1500))));
    return json::parse(ran.out);
}

std::string fields(const json& list, const char* field)
{
    Strings values;
    for (const auto& item : list)
        values.push_back(item[field]);
    return join(values, " ");
}

void compile(const Workshop& dir, const std::string& name, std::string_view source, Strings command = {"gcc"})
{
    dir.write(name, source);
    command.insert(command.end(), {"-c", name});
    dir.mustRun(command);
}

} // namespace

class LinkCommandTest : public QObject {
    Q_OBJECT
    Workshop m_ops;

private slots:
    void initTestCase()
    {
        m_ops.write("main.c", program);
        compile(m_ops, "registry.c", registry);
        m_ops.mustRun({"ar", "rc", "libregistry.a", "registry.o"});
        std::string schemas =
            "void add(const char*, const char*, void*);\n__attribute__((constructor)) static void declare(void) {\n";
        Strings archive{"ar", "rc", "libops.a", "schemas.o"};
        for (int i = 0; i < 200; ++i) {
            // The last has the same name as op_1, in another namespace.
            const auto name = fmt::format("op_{}.Tensor", i == 199 ? 1 : i);
            m_ops.write("kernel.s",
                        kernel(i == 199 ? "quantized" : "aten", name, i % 2 == 0 ? fmt::format("kernel_{}", i) : ""));
            m_ops.mustRun({"as", "kernel.s", "-o", archive.emplace_back(fmt::format("kernel{}.o", i))});
            schemas += fmt::format("add(\"aten\", \"{}(Tensor self) -> Tensor\", 0);\n", name);
        }
        compile(m_ops, "schemas.c", schemas + "}");
        m_ops.mustRun(archive);
    }

    void theProposalWorksAndIsSmall()
    {
        const Strings command{"gcc", "main.c", "-L.", "-lregistry", "-lops", "-o", "app"};
        m_ops.mustRun(command);
        const auto failure = m_ops.run({m_ops.path("app"), "aten::op_1"}).err;
        QCOMPARE(failure, "Unknown builtin op: aten::op_1.\n");
        const auto archive = m_ops.read("libops.a");

        m_ops.write("ops.txt", "aten::op_42\n");
        const auto found =
            report(m_ops, {"--need", failure, "--need-from", "ops.txt", "--out-dir", "kept"}, command, 1);
        QCOMPARE(fields(found["keep"], "member"), "schemas.o kernel1.o kernel42.o");
        QCOMPARE(found["keep"][2]["symbol"], "kernel_42");
        QCOMPARE(fields(found["findings"], "kind"), "initializer-dropped");
        QCOMPARE(fields(found["needs"][0]["candidates"], "member"), "schemas.o kernel1.o kernel199.o");
        QCOMPARE(found["members"].size(), 202U);
        QVERIFY(m_ops.read("libops.a") == archive);

        const Strings proposed = found["command"];
        m_ops.mustRun(proposed);
        m_ops.mustRun({m_ops.path("app"), "aten::op_1"});
        m_ops.mustRun({m_ops.path("app"), "aten::op_42"});
        m_ops.mustRun({"gcc", "main.c", "-Wl,--whole-archive", "libops.a", "-Wl,--no-whole-archive", "libregistry.a",
                       "-o", "whole"});
        QCOMPARE_LT(m_ops.read("app").size() * 10, m_ops.read("whole").size());

        const auto again = report(m_ops, {"--need", "aten::op_1", "--need", "aten::op_42"}, proposed, 0);
        QCOMPARE(fields(again["keep"], "member"), "");
        QCOMPARE(fields(again["findings"], "kind"), "");
    }

    void theCmakeLinesWork()
    {
        const auto lists =
            "cmake_minimum_required(VERSION 3.24)\nproject(demo C)\nadd_executable(demo main.c)\n"
            "target_link_libraries(demo PRIVATE ${CMAKE_SOURCE_DIR}/libops.a ${CMAKE_SOURCE_DIR}/libregistry.a)\n";
        m_ops.write("CMakeLists.txt", lists);
        const auto cmake = toolchainProgram("cmake");
        m_ops.mustRun({cmake, "-B", "build", "-G", "Unix Makefiles"});
        m_ops.mustRun({cmake, "--build", "build"});
        const auto found = report(m_ops, {"--need", "aten::op_8", "--out-dir", "odd $name"},
                                  {"build/CMakeFiles/demo.dir/link.txt"}, 1);
        m_ops.write("CMakeLists.txt", lists + join(found["cmake"], "\n"));
        m_ops.mustRun({cmake, "--build", "build"});
        m_ops.mustRun({m_ops.path("build/demo"), "aten::op_8"});
    }

    // Each of protobuf's well-known types adds itself to a pool, from a member that nothing refers to.
    void protobufFindsItsTypeAgain()
    {
        const Workshop dir;
        if (!dir.mustRun({"/usr/bin/g++", "-print-file-name=libprotobuf.a"}).out.starts_with('/'))
            QSKIP("NOT RUN: libprotobuf-dev is not installed");
        compile(dir, "main.cpp",
                "#include <google/protobuf/descriptor.h>\nint main(int, char** v) {\n"
                "return !google::protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(v[1]); }",
                {"/usr/bin/g++"});
        const Strings command{"/usr/bin/g++", "main.o", "-l:libprotobuf.a", "-pthread"};
        if (dir.run(command).exitCode != 0)
            QSKIP("NOT RUN: this libprotobuf.a does not link without Abseil");
        const Strings lookUp{dir.path("a.out"), "google.protobuf.Timestamp"};
        QCOMPARE(dir.run(lookUp).exitCode, 1);

        const auto found = report(dir, {"--need", "google/protobuf/timestamp.proto"}, command, 1);
        QCOMPARE(fields(found["keep"], "member"), "timestamp.pb.o");
        QVERIFY(!fields(found["keep"], "archive").contains("/../"));
        dir.mustRun(found["command"]);
        dir.mustRun(lookUp);
    }

    void aPastedWholeArchiveCommandWithATypo()
    {
        const auto found =
            report(m_ops, {"--need", "aten::op_4", "--out-dir", "kept"},
                   {"gcc main.c \\\n -Wl,--start-group libregistry.a \\\n -Wl,--whole-archive libops.a \\\n"
                    " -Wl,--no-whole-arhive -Wl,--end-group -o app\n"},
                   1);
        QCOMPARE(fields(found["findings"], "summary"), "--no-whole-arhive is no option that GNU ld knows.");
        m_ops.mustRun(found["command"]);
        const auto whole = m_ops.read("app").size();
        m_ops.mustRun(found["smaller"]["command"]);
        m_ops.mustRun({m_ops.path("app"), "aten::op_4"});
        QCOMPARE_LT(m_ops.read("app").size() * 10, whole);
    }

    void anOpenWholeArchive()
    {
        const Strings command{"gcc", "main.c", "-Wl,--whole-archive", "libregistry.a"};
        QVERIFY(m_ops.run(command).err.contains("multiple definition"));
        const auto found = report(m_ops, {}, command, 1);
        QCOMPARE(fields(found["findings"], "kind"), "linker-flag");
        m_ops.mustRun(found["command"]);
    }

    void aNameThatNoFileShows()
    {
        const auto found = report(m_ops, {"--need", "aten::absent"}, {"gcc", "main.c", "libops.a", "libregistry.a"}, 0);
        QVERIFY(found["keep"].empty());
        QCOMPARE(fields(found["findings"], "summary"), "The files do not show which member registers aten::absent.");
    }

    void anArchiveByItself()
    {
        const auto member = report(m_ops, {}, {"libops.a"}, 0)["members"][1];
        QCOMPARE(member["defines"].dump() + member["initializer"].dump(), R"(["kernel_0"]true)");
        const auto text = m_ops.ldscope({"link", "libops.a"}).out;
        QVERIFY(text.contains("initializer  declare\n"));
        QVERIFY(text.ends_with("201 members, 201 with static initializers.\n"));
        QVERIFY(m_ops.ldscope({"symbols", "libops.a", "kernel_198"}).out.contains("libops.a(kernel198.o)"));
    }

    void namesThatAnOptimiserHasFoldedIntoCode_data()
    {
        QTest::addColumn<QString>("compiler");
        QTest::newRow("system GCC") << "g++";
        QTest::newRow("Clang") << QString::fromStdString(toolchainProgram("clang++"));
    }

    void namesThatAnOptimiserHasFoldedIntoCode()
    {
        QFETCH(QString, compiler);
        const Workshop dir;
        const Strings names{"mul", "mul2", "aten::add", "conv_transpose", "adaptive_avg_pool2d_backward"};
        std::string source =
            "#include <string>\nint add(const std::string&);\n[[gnu::flatten, gnu::noinline]] int all() {\n";
        for (const auto& name : names)
            source += fmt::format("add(\"{}\");\n", name);
        compile(dir, "ops.cpp", source + "return 0; }\nstatic int done = all();", {compiler.toStdString(), "-O2"});
        QVERIFY(!dir.read("ops.o").contains(compiler == "g++" ? "aten::add" : std::string_view("mul2\0", 5)));
        dir.mustRun({"ar", "rc", "libops.a", "ops.o"});
        Strings options{"--need", "conv"};
        for (const auto& name : names)
            options.insert(options.end(), {"--need", name});
        const auto needs = report(dir, options, {"libops.a"}, 0)["needs"];
        for (const auto& need : needs)
            QVERIFY2(need["candidates"].empty() == (need["name"] == "conv"), need.dump().c_str());
    }

    void weakerEvidenceAndListeners()
    {
        const Workshop dir;
        const std::string start = "void add(const void*); __attribute__((constructor)) static void ";
        compile(dir, "main.c", "void add(const void* p) {} void addRegistrationListener(void) {} int main(void) {}");
        compile(dir, "table.c", "const char* names[] = {\"png\"};");
        compile(dir, "walker.c", "extern const char* names[];" + start + "walk(void) { add(names); }");
        compile(dir, "symbol.c", start + "register_gif(void) { add(0); }");
        compile(dir, "message.c", start + "warn(void) { add(\"the tiff reader is gone\"); }");
        compile(dir, "bridge.c",
                "void addRegistrationListener(void);" + start + "go(void) { addRegistrationListener(); }");
        dir.mustRun({"ar", "rc", "libx.a", "table.o", "walker.o", "symbol.o", "message.o", "bridge.o"});
        const auto found =
            report(dir, {"--need", "png", "--need", "gif", "--need", "tiff"}, {"gcc", "main.o", "libx.a"}, 0);
        QCOMPARE(fields(found["keep"], "member"), "walker.o symbol.o bridge.o");
        QCOMPARE(fields(found["needs"][2]["candidates"], "evidence"), "mentions it in \"the tiff reader is gone\"");
    }

    void iostreamsAloneAreNoInitializerAndCostsIncludeWhatIsPulledIn()
    {
        const Workshop dir;
        compile(dir, "main.c", "int main(void) {}");
        compile(dir, "quiet.cpp", "#include <iostream>\nvoid say() { std::cout << 1; }", {"g++", "-O1"});
        compile(dir, "loud.cpp", "#include <iostream>\nint big(); static int done = big();", {"g++"});
        compile(dir, "big.cpp", "char data[50000] = {1}; int big() { return data[0]; }", {"g++"});
        dir.mustRun({"ar", "rc", "libx.a", "quiet.o", "loud.o", "big.o"});
        const auto dropped = report(dir, {}, {"g++", "main.o", "libx.a"}, 0)["dropped_initializers"];
        QCOMPARE(fields(dropped, "member"), "loud.o");
        QVERIFY(dir.ldscope({"link", "libx.a"}).out.contains("initializer  keyed to loud.cpp\n"));
        QVERIFY(dropped[0]["cost"] > 50000 && dropped[0]["members"] == 2);
        QCOMPARE(fields(report(dir, {"--keep", "libx.a(big.o)"}, {"g++", "main.o", "libx.a"}, 0)["keep"], "symbol"),
                 "data");
    }

    void brokenLinksGetOneFindingEach()
    {
        const Workshop dir;
        compile(dir, "main.c", "int upper(void); int main(void) { return upper(); }");
        compile(dir, "upper.c", "int lower(void); int upper(void) { return lower(); }");
        compile(dir, "lower.c", "int shared = 1; int lower(void) { return 0; }");
        compile(dir, "own.c", "int shared = 2;");
        compile(dir, "lto.c", "int lower(void) { return 0; }", {"gcc", "-flto"});
        dir.mustRun({"ar", "rc", "libupper.a", "upper.o"});
        dir.mustRun({"ar", "rc", "liblower.a", "lower.o"});
        dir.mustRun({"ar", "rcS", "libbare.a", "lower.o"});
        dir.mustRun({"gcc-ar", "rc", "liblto.a", "lto.o"});
        const std::map<std::string, Strings> cases{
            {"archive-order", {"gcc", "main.o", "liblower.a", "libupper.a"}},
            {"symbol-missing", {"gcc", "main.o", "libupper.a"}},
            {"corrupt-file", {"gcc", "main.o", "libupper.a", "libbare.a"}},
            {"duplicate-definition", {"gcc", "main.o", "own.o", "libupper.a", "liblower.a"}}};
        for (const auto& [kind, command] : cases) {
            const auto found = report(dir, {}, command, 1);
            QCOMPARE(fields(found["findings"], "kind"), kind);
            QVERIFY(dir.run(command).err.contains(fields(found["findings"], "loader_message")));
            if (kind == "archive-order")
                dir.mustRun(found["command"]);
        }
        const auto lto = report(dir, {}, {"gcc", "main.o", "libupper.a", "liblto.a"}, 0);
        QVERIFY(fields(lto["findings"], "summary").contains("1 member of LTO bitcode"));
        const auto why =
            dir.ldscope({"link", "--why", "lower.o", "--", "gcc", "main.o", "libupper.a", "liblower.a"}).out;
        QVERIFY(why.contains("main.o needs upper") && why.contains("libupper.a(upper.o) needs lower"));
    }

    void wrongCalls_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("message");
        QTest::newRow("archive") << "-- gcc main.c libgone.a" << "cannot find libgone.a";
        QTest::newRow("library") << "-- gcc main.c -L. -lgone" << "cannot find -lgone in .";
        QTest::newRow("lone archive") << "libgone.a" << "libgone.a";
        QTest::newRow("cut archive") << "-- gcc main.c cut.a" << "cut.a: the archive is cut short";
        QTest::newRow("not a link") << "-- touch ran" << "not a link command";
        QTest::newRow("late option") << "-- gcc main.c --need aten::mul" << "put it before --";
        QTest::newRow("bad source") << "-- gcc bad.c" << "cannot compile bad.c";
        QTest::newRow("no compiler") << "--no-compiler -- gcc main.c" << "main.c is a source file";
        QTest::newRow("list") << "--need-from gone.txt -- gcc main.c" << "gone.txt";
        QTest::newRow("member") << "--keep gone.o -- gcc main.c libops.a" << "has a member gone.o";
    }

    void wrongCalls()
    {
        QFETCH(QString, arguments);
        QFETCH(QString, message);
        m_ops.write("bad.c", "int main( {");
        m_ops.write("cut.a", m_ops.read("libops.a").substr(0, 30000));
        Strings words{"link"};
        for (const auto& word : arguments.split(' '))
            words.push_back(word.toStdString());
        const auto ran = m_ops.ldscope(words);
        QCOMPARE(ran.exitCode, 2);
        QVERIFY2(ran.err.contains(message.toStdString()), ran.err.c_str());
        QVERIFY(!QFile::exists(QString::fromStdString(m_ops.path("ran"))));
    }
};

QTEST_GUILESS_MAIN(LinkCommandTest)
#include "link_command_test.moc"
