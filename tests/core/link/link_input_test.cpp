#include "core/link/needed_names.h"
#include "core/link/words.h"
#include "tests/core/link/link_maps.h"
#include "tests/support/zip_files.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::linking;
using namespace ldscope::test;

namespace {

// The command as ldscope understood it, or the error.
QString understood(const Workshop& dir, const Strings& given)
{
    const auto command = parseLinkCommand(*openFolder(), given, dir.path());
    return QString::fromStdString(command ? join(command->words(), "|") : command.error().message);
}

} // namespace

class LinkInputTest : public QObject {
    Q_OBJECT
private slots:
    void pastedCommands_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("words");
        QTest::newRow("continuations") << "$ g++ a.o \\\n  -lx \\ \r\n -o app\n" << "g++|a.o|-lx|-o|app";
        QTest::newRow("joined lines") << "g++ a.o \\ -lx" << "g++|a.o|-lx";
        QTest::newRow("quotes") << "cc 'a b.o' \"c\\\"d.o\" e\\ f.o" << "cc|a b.o|c\"d.o|e f.o";
        QTest::newRow("single quotes") << R"(cc '$HOME\`.o')" << R"(cc|$HOME\`.o)";
        QTest::newRow("Ninja") << "[3/3] : && ccache /usr/bin/c++ a.o -o app && :" << "/usr/bin/c++|a.o|-o|app";
        QTest::newRow("redirection") << "cc a.o 2>&1 | tee log" << "cc|a.o";
        QTest::newRow("-Wl") << "cc a.o -Wl,-z,defs,-u -Xlinker f" << "cc|a.o|-Wl,-z,defs|-Wl,-u,f";
        QTest::newRow("typo") << "cc a.o -Wl,--no-whole-arhive" << "cc|a.o|-Wl,--no-whole-archive";
        QTest::newRow("no -Wl") << "cc --whole-archive a.a" << "cc|-Wl,--whole-archive|a.a";
        QTest::newRow("digit for l") << "cc a.o -W1,--start-group" << "cc|a.o|-Wl,--start-group";
        QTest::newRow("Windows") << "link.exe /OUT:a.exe obj\\a.obj ^\r\n x.lib"
                                 << "link.exe|/OUT:a.exe|obj\\a.obj|x.lib";
        QTest::newRow("compile") << "cc -c a.c" << "this is not a link command: -c stops the compiler before it links";
        QTest::newRow("no input") << "cc --version"
                                  << "this is not a link command: it names no object, source file or library";
        QTest::newRow("open quote") << "cc 'a.o" << "the command has a quote that is never closed";
    }

    void pastedCommands()
    {
        QFETCH(QString, text);
        QTEST(understood(Workshop(), {text.toStdString()}), "words");
    }

    void responseFiles()
    {
        const Workshop dir;
        dir.write("outer.rsp",
                  "\xEF\xBB\xBF"
                  "a.o\r\n@inner.rsp\r\n");
        dir.write("inner.rsp", std::string("\xFF\xFE'\0b\0 \0\xE9\0\x40\xD8\x00\xDC'\0", 16));
        dir.write("loop.rsp", "@loop.rsp");
        QCOMPARE(understood(dir, {"cc", "@outer.rsp"}), "cc|a.o|b é\U00020000");
        QVERIFY(understood(dir, {"cc", "@loop.rsp"}).contains("without end"));
        dir.write("unmarked.rsp", std::string("a\0.\0o\0", 6));
        QVERIFY(understood(dir, {"cc", "@unmarked.rsp"}).contains("unmarked.rsp is not text"));
        QVERIFY(understood(dir, {"cc", "@gone.rsp"}).contains("gone.rsp"));
    }

    void linkerScriptsNameTheirInputs()
    {
        const auto script = parseLinkerScript("/* GROUP(no.a) */ INPUT(\"a (1).o\", caf\xe9.o -lm) /* never closed (");
        Strings values;
        for (const auto& argument : script.value())
            values.push_back(argument.value);
        QCOMPARE(join(values, "|"), "a (1).o|caf\xe9.o|m");
        QVERIFY(!parseLinkerScript("INPUT(\"a.o)"));
    }

    void aSourceFileNeedNotBeNamedInUtf8()
    {
        const auto command = parseLinkCommand(*openFolder(), {"cc", "caf\xe9.CPP"}, "/");
        QVERIFY(command.value().has(Meaning::SourceFile));
    }

    void linkTxtRunsInItsBuildFolder()
    {
        const Workshop dir;
        dir.write("build/CMakeFiles/demo.dir/link.txt", "/usr/bin/c++ CMakeFiles/demo.dir/a.o -o bin/x\n");
        const auto command = parseLinkCommand(*openFolder(), {"build/CMakeFiles/demo.dir/link.txt"}, dir.path());
        QCOMPARE(command->directory, dir.path("build"));
        QCOMPARE(command->cmakeTarget, "demo");
    }

    void noRealOptionCountsAsATypo()
    {
        const Workshop dir;
        QStringList accused;
        int count = 0;
        for (const auto& linker : {std::string("ld.bfd"), toolchainProgram("ld.lld"), toolchainProgram("ld64.lld"),
                                   toolchainProgram("lld-link")}) {
            const auto help = QString::fromStdString(dir.run({linker, "--help"}).out);
            for (const auto& match : QRegularExpression(R"((?m)(?:^ +|, )([-/][-\w]+))").globalMatch(help)) {
                const auto command =
                    parseLinkCommand(*openFolder(), {linker, "a.o", match.captured(1).toStdString()}, "/");
                ++count;
                if (command && !command->arguments.back().mistyped.empty())
                    accused << match.captured(1);
            }
        }
        QVERIFY(count > 500);
        QCOMPARE(accused.join(' '), "");
    }

    void listsOfNames_data()
    {
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("lines") << QByteArray("\xEF\xBB\xBF# used\r\naten::mul\r\n\r\naten::add.Tensor\r\naten::mul");
        QTest::newRow("JSON") << QByteArray(R"(["aten::mul", "aten::add.Tensor"])");
        QTest::newRow("YAML list") << QByteArray("---\n- aten::mul\n- 'aten::add.Tensor'\n");
        QTest::newRow("selective build") << QByteArray(
            "operators:\n  aten::mul:\n    is_root_operator: true\n  aten::add.Tensor: {}\n");
        QTest::newRow("errors and schemas") << QByteArray(
            "RuntimeError: Unknown builtin op: aten::mul.\naten::add.Tensor(Tensor a, Tensor b) -> Tensor");
    }

    void listsOfNames()
    {
        QFETCH(QByteArray, text);
        QCOMPARE(join(namesInList(text.toStdString()), " "), "aten::mul aten::add.Tensor");
    }

    void torchScriptModels()
    {
        const Workshop dir;
        buildZip(dir, "model.pt",
                 {{"m/code/__torch__/net.py",
                   "class Net(Module):\n  conv : __torch__.torch.nn.Conv2d\n"
                   "  def forward(self, x: Tensor) -> Tensor:\n"
                   "    y = __torch__.torch.nn.functional.gelu(x)\n"
                   "    return ops.quantized.add(torch.mul(torch.relu_(y), x))\n"}});
        buildZip(dir, "weights.pt", {{"eager/data.pkl", ""}});
        QCOMPARE(join(readNeededNames(openFolder(), dir.path("model.pt")).value(), " "),
                 "quantized::add aten::mul aten::relu_");
        QCOMPARE(join(namesInTorchScript("n = int(size[0])"), " "), "aten::__getitem__ aten::Int");
        QCOMPARE(join(namesInTorchScript("__annotations__[\"0\"] = List[int]\nx = float(\"inf\")"), " "), "");
        QVERIFY(readNeededNames(openFolder(), dir.path("weights.pt")).error().message.contains("torch.jit.save"));
        QVERIFY(readNeededNames(openFolder(), "/bin/sh").error().message.contains("neither a list"));
    }
};

QTEST_GUILESS_MAIN(LinkInputTest)
#include "link_input_test.moc"
