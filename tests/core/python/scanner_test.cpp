#include "core/facts/platform.h"
#include "core/python/python_facts.h"

#include <QTest>
#include <fmt/format.h>

#include <array>
#include <utility>

using namespace ldscope;

namespace {

// "import a; try import b; if import c"
QString stepsOf(std::string_view code, Os os = Os::Linux)
{
    static constexpr std::array verbs{"import", "call", "load", "search", "flags"};
    Strings steps;
    for (const auto& step : scanPython(code).steps)
        if ((step.systems & (1U << std::to_underlying(os))) != 0)
            steps.emplace_back(
                trim(fmt::format("{}{}{}{} {}{}", step.tryBlock != 0 ? "try " : "", step.conditional ? "if " : "",
                                 step.global ? "global " : "", verbs.at(std::to_underlying(step.kind)), step.name,
                                 step.words.empty() ? "" : "(" + join(step.words, ",") + ")")));
    return QString::fromStdString(join(steps, "; "));
}

} // namespace

class ScannerTest : public QObject {
    Q_OBJECT
private slots:
    void pythonCode_data()
    {
        QTest::addColumn<QByteArray>("code");
        QTest::addColumn<QString>("steps");
        const auto row = [](const char* name, const char* code, const char* steps) {
            QTest::newRow(name) << QByteArray(code) << steps;
        };
        row("plain", "import a.b as c, d; from . import e", "import a.b; import d; import .(e)");
        row("over lines", "from ..a import (b,\n  c as d)\nimport \\\n  e", "import ..a(b,c); import e");
        row("in text", "'''\nimport a\n'''\n# import b\ns = 'import c'", "");
        row("CRLF and a BOM", "\xef\xbb\xbfimport a\r\nimport b\r\n", "import a; import b");
        row("CR alone", "import a\rimport b\r", "import a; import b");
        row("guarded", "try:\n  import a\nexcept ImportError:\n  pass\nimport b", "try import a; import b");
        row("only reworded", "try:\n  import a\nexcept ImportError:\n  raise Hint()", "import a");
        row("suppressed", "with contextlib.suppress(ImportError):\n  import a", "try import a");
        row("undecided", "if wanted:\n  import a\nelse:\n  import b", "if import a; if import b");
        row("by system", "if sys.platform == 'win32':\n  import a\nelse:\n  import b", "import b");
        row("for type checkers", "if TYPE_CHECKING:\n  import a", "");
        row("in a function", "def later():\n  import a", "");
        row("between functions",
            "def f():\n    import a\n# note\n\n    import b\nimport c\ndef g():\n    import d\n@h\nclass E:\n    "
            "import e",
            "import c; import e");
        row("between methods",
            "class A:\n    def f(self):\n        import a\n    import b\n    def g(self):\n        pass\nimport c",
            "import b; import c");
        row("a definition in a body's text",
            "def f():\n    s = '''\ndef g(): pass\nimport a\n'''\n    return s\ndef h(): pass\nimport b", "import b");
        row("long quotes that open nothing",
            "def f():\n    s = '\"\"\"'  # '''\n    return s\ndef g(): pass\nimport a\n\"\"\"text\"\"\"", "import a");
        row("a shallow line in a body's brackets",
            "def f():\n    x = [\none, two,\n]\n    import a\ndef g(): pass\nimport b", "import b");
        row("a joined line in a body", "def f():\n    s = 'a\\\ndef g(): pass'\n    import a\nimport b", "import b");
        row("by name", "importlib.import_module('a.b')", "import a.b");
        row("a preload", "ctypes.CDLL('liba.so', mode=ctypes.RTLD_GLOBAL)", "global load liba.so(liba.so)");
    }

    void pythonCode()
    {
        QFETCH(QByteArray, code);
        QTEST(stepsOf(code.toStdString()), "steps");
    }

    void aLoaderCallIsSeenAtEveryOffset()
    {
        for (const auto* call : {"CDLL", "LoadLibrary", "add_dll_directory", "dlopen", "load_library", "load_lib"})
            for (std::size_t padding = 0; padding < 40; ++padding)
                QVERIFY2(stepsOf(fmt::format("#{}\ndef f():\n {}('a')\n#{}", std::string(padding, ' '), call,
                                             std::string(40 - padding, ' ')))
                             .contains("(a)"),
                         call);
    }

    void stepsKnowTheirLines()
    {
        const auto steps = scanPython("'''one\ntwo'''\nimport a, b\n\nx = (1,\n  2)\nimport c").steps;
        QCOMPARE(steps.at(1).line, 3U);
        QCOMPARE(steps.at(2).line, 7U);
    }
};

QTEST_GUILESS_MAIN(ScannerTest)
#include "scanner_test.moc"
