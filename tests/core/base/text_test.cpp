#include "core/base/home_mask.h"
#include "core/base/paths.h"
#include "core/base/text.h"

#include <QTest>

using namespace ldscope;

class TextTest : public QObject {
    Q_OBJECT
private slots:
    void hostileTextBecomesVisible()
    {
        QCOMPARE(printable("a\x1b[2Jb\n"), R"(a\x1b[2Jb\x0a)");
        QCOMPARE(printable("caf\xc3\xa9 \xff"), "caf\xc3\xa9 \\xff");
        QCOMPARE(printable("\xc2\x9b"), R"(\xc2\x9b)");
        QCOMPARE(printable("\xe2\x80\xa8 \u2027 \xed\xa0\x80 \xe2\x80"),
                 "\\xe2\\x80\\xa8 \u2027 \\xed\\xa0\\x80 \\xe2\\x80");
        QCOMPARE(escapeStrayBytes("a\t\xe9\xe9\xc3\xa9"), "a\t\\xe9\\xe9\xc3\xa9");
    }

    void shellWordsStayOneWord()
    {
        QCOMPARE(shellWord("torch==2.5.1"), "torch==2.5.1");
        QCOMPARE(shellWord("a';$(x)"), R"('a'\'';$(x)')");
        QCOMPARE(shellWord(""), "''");
        QCOMPARE(shellWord("A=/~/lib:/opt/~/x"), R"(A="$HOME"'/lib:/opt/~/x')");
    }

    void aHomeIsMaskedInEveryCaseThatItsSystemTakes()
    {
        QCOMPARE(maskHome(R"(c:\users\ADA\Env C:/Users/ada/Env /c:/Users/Ada/Env C:\Users\Adam)", "/C:/Users/Ada"),
                 R"(~\Env ~/Env ~/Env C:\Users\Adam)");
        QCOMPARE(maskHome("/users/Ada/Env", "/Users/ada"), "~/Env");
        QCOMPARE(maskHome("/home/Ada/Env", "/home/ada"), "/home/Ada/Env");
    }

    void versionsCompareByValue()
    {
        QVERIFY(compareVersions("GLIBCXX_3.4.9", "GLIBCXX_3.4.21") < 0);
        QVERIFY(compareVersions("2.2.5", "2.2") > 0);
        QCOMPARE(compareVersions("1.02", "1.2"), 0);
    }

    void globsMatchWholeNames()
    {
        QVERIFY(matchesGlob("libcublas.so.*[0-9]", "libcublas.so.12"));
        QVERIFY(!matchesGlob("libcublas.so.*[0-9]", "libcublas.so.x"));
        QVERIFY(!matchesGlob("lib?.so", "libab.so"));
    }

    void pathsFoldByTextAlone()
    {
        QCOMPARE(normalPath("/a//b/../../../c/."), "/c");
        QCOMPARE(normalPath("../a/../b"), "../b");
        QVERIFY(!isInside("/env2/lib", "/env"));
        QCOMPARE(relativeTo("/env/lib", "/env"), "lib");
        QVERIFY(isOnDrive("/C:") && isOnDrive("/d:/Python"));
        QVERIFY(!isOnDrive("/C:name") && !isOnDrive("/1:/Python") && !isOnDrive("C:/") && !isOnDrive(""));
    }
};

QTEST_GUILESS_MAIN(TextTest)
#include "text_test.moc"
