#include "core/binary/runtime_release.h"
#include "core/facts/releases.h"
#include "core/facts/table.h"

#include <QTest>

using namespace ldscope;

namespace {

Binary defining(const Strings& labels)
{
    Binary library;
    for (const auto& label : labels)
        library.versions.push_back({.name = label, .file = {}});
    library.versions.push_back({.name = "GLIBC_2.99", .file = "ld-linux-x86-64.so.2"});
    return library;
}

} // namespace

class ReleasesTest : public QObject {
    Q_OBJECT
private slots:
    void labelsNameTheirGcc()
    {
        QCOMPARE(gccForLabel("GLIBCXX_3.4.29"), "11");
        QCOMPARE(gccForLabel("GLIBCXX_3.4.32"), "13.2");
        QCOMPARE(gccForLabel("GLIBCXX_3.4.28"), "9.3");
        QCOMPARE(gccForLabel("GCC_12.0.0"), "12");
        QCOMPARE(gccForLabel("GCC_4.8.0"), "4.8");
        QCOMPARE(gccForLabel("GLIBCXX_3.4.99"), "");
    }

    void unversionedSymbolsHaveALabel()
    {
        QCOMPARE(libstdcxxLabelOf("_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv"), "CXXABI_1.3.13");
        QCOMPARE(libstdcxxLabelOf("_ZSt9terminatev"), "");
        for (const auto& row : factTable("libstdcxx_symbols"))
            QVERIFY(!gccForLabel(row.at(1)).empty());
    }

    void librariesAreDatedByWhatTheyDefine()
    {
        QCOMPARE(gccOfLibstdcxx(defining({"GLIBCXX_3.4.9", "GLIBCXX_3.4.30", "GLIBCXX_LDBL_3.4"})), "12");
        QCOMPARE(gccOfLibstdcxx(defining({"GLIBCXX_3.4.28"})), "9.3 or 10");
        QCOMPARE(gccOfLibstdcxx(defining({})), "");
        const auto libc = defining({"GLIBC_2.9", "GLIBC_2.30", "GLIBC_PRIVATE"});
        QCOMPARE(glibcOf(libc, "/lib/libc.so.6"), "2.30");
        QCOMPARE(glibcOf(libc, "/lib/libc-2.31.so"), "2.31");
    }

    void glibcSymbolsThatOnlyMovedAreOld()
    {
        QCOMPARE(glibcOfSymbol("getrandom"), "2.25");
        QCOMPARE(glibcOfSymbol("pthread_create"), "");
        QCOMPARE(join(distributionsWithGlibc("2.28"), ", "), "Debian 10, Ubuntu 20.04, RHEL 8, Amazon Linux 2023");
    }

    void pythonSymbolsHaveRanges()
    {
        QCOMPARE(pythonsExporting("PyCMethod_New").text(), "3.9 and later");
        QCOMPARE(pythonsExporting("_PyGen_Send").text(), "up to 3.9");
        QVERIFY(!pythonsExporting("PyCMethod_New").has(8));
        QVERIFY(pythonsExporting("PyNothing").minors.empty());
    }
};

QTEST_GUILESS_MAIN(ReleasesTest)
#include "releases_test.moc"
