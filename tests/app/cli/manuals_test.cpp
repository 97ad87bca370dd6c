#include "tests/support/workshop.h"

#include <QStandardPaths>
#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

#define NEEDS(program)                                                                                                 \
    if (QStandardPaths::findExecutable(program).isEmpty())                                                             \
    QSKIP("NOT RUN: " program " is not installed")

// The man page and the completions, read by the programs that they are for.
class ManualsTest : public QObject {
    Q_OBJECT
    Workshop m_dir;

    std::string bashOffers(const std::string& words)
    {
        const auto script = "source bash.txt; COMP_WORDS=(" + words + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); ";
        return m_dir.mustRun({"bash", "-c", script + "_ldscope; echo \"${COMPREPLY[*]}\""}).out;
    }

private slots:
    void initTestCase()
    {
        for (const auto* shell : {"bash", "zsh", "fish"})
            m_dir.write(std::string(shell) + ".txt", m_dir.ldscope({"completions", shell}).out);
    }

    void bash()
    {
        QCOMPARE(bashOffers("ldscope dem"), "demangle\n");
        QCOMPARE(bashOffers("ldscope link --nee"), "--need --need-from\n");
        QCOMPARE(bashOffers("ldscope check --nee"), "\n");
        QCOMPARE(bashOffers("ldscope link -- gcc --nee"), "\n");
    }

    void fish()
    {
        NEEDS("fish");
        const auto ran = m_dir.mustRun({"fish", "-c", "source fish.txt; complete -C 'ldscope link --need-f'"});
        QVERIFY2(ran.out.starts_with("--need-from\tThe same for each name"), ran.out.c_str());
    }

    void zsh()
    {
        NEEDS("zsh");
        m_dir.write("functions/_ldscope", m_dir.read("zsh.txt"));
        // zsh completes only in a terminal.
        m_dir.write("type.zsh", R"(zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=(functions $fpath); autoload compinit; compinit -u -D; ldscope() { print -r -- $* >typed; exit }'
zpty -w shell $'ldscope lin\t--need-f\t'
zpty -r shell >/dev/null)");
        m_dir.mustRun({"zsh", "-f", "type.zsh"});
        QCOMPARE(m_dir.read("typed"), "link --need-from\n");
    }

    void anotherShellIsRefused()
    {
        const auto ran = m_dir.ldscope({"completions", "csh"});
        QCOMPARE(ran.exitCode, 2);
        QVERIFY(ran.err.contains("bash, zsh and fish"));
    }

    void manPage()
    {
        NEEDS("groff");
        m_dir.write("ldscope.1", m_dir.ldscope({"manual"}).out);
        const auto ran = m_dir.mustRun({"groff", "-man", "-ww", "-Tutf8", "-P-cbu", "ldscope.1"});
        QCOMPARE(ran.err, "");
        QVERIFY(ran.out.contains("ldscope link COMMAND..."));
        QVERIFY(ran.out.contains("--need-from FILE"));
    }
};

QTEST_GUILESS_MAIN(ManualsTest)
#include "manuals_test.moc"
