#include "core/facts/cuda.h"
#include "core/facts/libraries.h"
#include "core/facts/platform.h"
#include "core/facts/table.h"
#include "tests/support/locations.h"

#include <QTest>

#include <filesystem>
#include <set>

using namespace ldscope;

class FactsTest : public QObject {
    Q_OBJECT

private slots:
    // Spaces typed in place of a tab would shift a row's columns.
    void everyRowOfATableHasTheSameColumns_data()
    {
        QTest::addColumn<std::string>("table");
        for (const auto& file : std::filesystem::directory_iterator(test::sourcePath("resources/facts")))
            if (file.path().extension() == ".tsv")
                QTest::newRow(file.path().filename().c_str()) << file.path().stem().string();
    }

    void everyRowOfATableHasTheSameColumns()
    {
        QFETCH(std::string, table);
        const std::set<std::string> mayEndEarly{"load_outcomes", "msvc_codes", "operator_names", "windows_system_dlls"};
        const auto rows = factTable(table);
        QVERIFY(!rows.empty());
        for (const auto& row : rows)
            QVERIFY(row.size() == rows.front().size() || mayEndEarly.contains(table));
    }

    void frameworksAreKnownByTheirLibraries()
    {
        using enum FrameworkLibrary::Part;
        QCOMPARE(frameworkLibrary("c10.dll").value().part, Core);
        QCOMPARE(frameworkLibrary("libtorch_cuda_cu.so").value().part, Cuda);
        QCOMPARE(frameworkLibrary("libc10_hip.so").value().part, Rocm);
        QCOMPARE(frameworkLibrary("libtorch_cpu.dylib").value().framework, "torch");
        QVERIFY(!frameworkLibrary("libtorchaudio.so"));
        QCOMPARE(frameworkExtendedBy("torchvision"), "torch");
        QCOMPARE(frameworkExtendedBy("torch"), "");
        QCOMPARE(frameworkOfOperators("aten"), "torch");
    }

    void symbolsLeadToTheirLibraries()
    {
        QCOMPARE(forgottenLibraryOf("GOMP_parallel").value().linkWith, "-fopenmp");
        QCOMPARE(forgottenLibraryOf("crypt").value().linkWith, "-lcrypt");
        QVERIFY(!forgottenLibraryOf("cryptic"));
        QCOMPARE(cxxProjectOf("void at::native::f(cv::Mat)").name, "torch");
        QCOMPARE(cxxProjectOf("QString::size() const").name, "Qt");
        QCOMPARE(cxxProjectOf("f(at::Tensor)").name, "");
    }

    void buildsAreKnownByTheirNames()
    {
        QCOMPARE(cudaInBuildName("2.5.1+cu121"), "12.1");
        QCOMPARE(cudaInBuildName("py3.11_cuda11.8_cudnn9"), "11.8");
        QVERIFY(isCpuBuildName("2.5.1+cpu") && isCpuBuildName("cpu_generic_h1") && !isCpuBuildName("cuda120_py311"));
        QCOMPARE(oldestDriverFor("12.4"), "525");
        QCOMPARE(oldestDriverFor("9.2"), "");
    }

    void platformsDifferByTheirTraits()
    {
        QCOMPARE(traitsOf(Os::MacOs).withoutPrefix("_PyInit_x"), "PyInit_x");
        QCOMPARE(traitsOf(Os::Linux).withoutPrefix("_Py_Dealloc"), "_Py_Dealloc");
        QVERIFY(traitsOf(Os::Windows).sameName("ZLIB.dll", "zlib.DLL"));
        QVERIFY(!traitsOf(Os::Linux).sameName("libZ.so", "libz.so"));
    }
};

QTEST_GUILESS_MAIN(FactsTest)
#include "facts_test.moc"
