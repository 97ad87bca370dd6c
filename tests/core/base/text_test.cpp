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
    }

    void shellWordsStayOneWord()
    {
        QCOMPARE(shellWord("torch==2.5.1"), "torch==2.5.1");
        QCOMPARE(shellWord("a';$(x)"), R"('a'\'';$(x)')");
        QCOMPARE(shellWord(""), "''");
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
    }
};

QTEST_GUILESS_MAIN(TextTest)
#include "text_test.moc"
