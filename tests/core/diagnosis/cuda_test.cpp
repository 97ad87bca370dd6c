#include "core/facts/cuda.h"
#include "core/snapshot/snapshot.h"
#include "tests/support/python_env.h"

#include <QTest>

using namespace ldscope;
using namespace ldscope::test;

namespace {

// Stand-ins for torch and for a package that extends it. An empty `cuda` makes a CPU build.
struct CudaEnv : PythonEnv {
    std::string runtime(const std::string& folder, const std::string& cuda) const
    {
        return library(folder + "/libcudart.so." + cuda, "int cudaFree(void) { return 0; }");
    }

    void addTorch(const std::string& cuda, const Strings& requirements = {}) const
    {
        Strings flags{library(site("torch/lib/libc10.so"), "int c10(void) { return 0; }"), "-Wl,-rpath,$ORIGIN/lib"};
        if (!cuda.empty())
            flags.push_back(library(site("torch/lib/libc10_cuda.so"), "int gpu(void) { return 0; }",
                                    {runtime(site("nvidia/lib"), cuda), "-Wl,-rpath,$ORIGIN/../../nvidia/lib"}));
        extension("torch._C", "", flags);
        package("torch", "from . import _C");
        install("torch", "2.5.1", requirements);
    }

    void addVision(const std::string& cuda, bool bundlesRuntime = false) const
    {
        Strings flags{site("torch/lib/libc10.so"), "-Wl,-rpath,$ORIGIN"};
        if (!cuda.empty())
            flags.insert(flags.end(),
                         {library("build/libc10_cuda.so", "int gpu(void) { return 0; }"),
                          runtime(bundlesRuntime ? site("vision") : "build", cuda)});
        extension("vision._C", "", flags);
        package("vision", "import torch\nfrom . import _C");
        install("vision", cuda.empty() ? "0.20+cpu" : "0.20", {"torch"});
    }

    std::string addToolkit(const std::string& folder, const std::string& number, bool nvcc = true) const
    {
        write(folder + "/include/cuda_runtime_api.h", "#define CUDART_VERSION  " + number + "\n");
        write(folder + "/lib64/libcudart.so", "");
        if (nvcc)
            write(folder + "/bin/nvcc", "");
        return path(folder);
    }

    std::string addDriver(const std::string& version) const
    {
        link("driver/libcuda.so.1",
             library("driver/libcuda.so." + version, "int cuInit(void) { return 0; }", {"-Wl,-soname,libcuda.so.1"}));
        return path("driver");
    }
};

std::string inventoryOf(const Analysis& analysis)
{
    const auto cuda = std::ranges::find(analysis.inventory, "CUDA", &std::pair<std::string, Strings>::first);
    return cuda == analysis.inventory.end() ? "" : join(cuda->second, "\n");
}

} // namespace

class CudaTest : public QObject {
    Q_OBJECT
private slots:
    void namesTellTheirCuda()
    {
        QCOMPARE(cudaMajorOf("libcudart.so.11.0"), "11");
        QCOMPARE(cudaMajorOf("libcudart.3eda8113.so.13"), "13");
        QCOMPARE(cudaMajorOf("cudart64_110.dll"), "11");
        QCOMPARE(cudaMajorOf("libcufft.so.11"), "");
        QCOMPARE(cudaInBuildName("2.5.1+cu121"), "12.1");
        QCOMPARE(cudaInBuildName("py3.11_cuda11.8_cudnn8.7.0_0"), "11.8");
        QCOMPARE(cudaInBuildName("cpu_generic_py311"), "");
        QVERIFY(!isCudaLibrary("libcuda.so.1") && !isCudaLibrary("libcurl.so.4"));
        QVERIFY(isCudaLibrary("libnccl.so.2") && isCudaLibrary("libnccl-1a2b3c4d.so.2"));
    }

    void buildsThatFitAreQuiet()
    {
        for (const std::string cuda : {"", "12"}) {
            const CudaEnv machine;
            machine.addTorch(cuda);
            machine.addVision(cuda);
            QCOMPARE(machine.importError("vision"), "");
            const auto analysis = machine.check();
            QCOMPARE(kindsOf(*analysis), "");
            for (const auto* words : {"torch 2.5.1 and vision 0.20 were built for CUDA 12\n", "none from elsewhere"})
                QCOMPARE(inventoryOf(*analysis).contains(words), !cuda.empty());
        }
    }

    void aCudaExtensionNeedsTheSameCuda()
    {
        for (const std::string cuda : {"", "12"}) {
            const CudaEnv machine;
            machine.addTorch(cuda);
            machine.addVision("11");
            const auto analysis = machine.check();
            QCOMPARE(kindsOf(*analysis), "error accelerator-mismatch");
            QCOMPARE(machine.importError("vision"), "ImportError: " + analysis->findings.front().loaderMessage);
            QCOMPARE(analysis->findings.front().summary,
                     "vision 0.20 was built for CUDA 11, and torch 2.5.1 for "
                         + std::string(cuda.empty() ? "the CPU." : "CUDA 12."));
        }
    }

    void anOptionalModuleForAnotherCudaIsAWarning()
    {
        const CudaEnv machine;
        machine.addTorch("12");
        machine.addVision("11");
        machine.extension("vision._plain", "");
        machine.package("vision", "import torch\nfrom . import _plain");
        machine.install("vision", "0.20", {"torch"});
        QCOMPARE(machine.importError("vision"), "");
        QCOMPARE(kindsOf(*machine.check()), "warning accelerator-mismatch");
        QVERIFY(machine.importError("vision._C").contains("libcudart.so.11"));
        QCOMPARE(kindsOf(*mustAnalyze({.target = machine.root(), .imports = {"vision._C"}})),
                 "error accelerator-mismatch");
    }

    void aMixThatLoadsIsAWarning()
    {
        for (const std::string cuda : {"", "11"}) {
            const CudaEnv machine;
            machine.addTorch("12");
            machine.addVision(cuda, true);
            QCOMPARE(machine.importError("vision"), "");
            QCOMPARE(kindsOf(*machine.check()), "warning accelerator-mismatch");
        }
    }

    void anotherMajorIsNoStandIn()
    {
        const CudaEnv machine;
        machine.addTorch("12");
        machine.package("infer", "from . import _gpu");
        machine.extension("infer._gpu", "", {machine.runtime("build", "11.0")});
        QVERIFY(machine.importError("infer").contains("libcudart.so.11.0"));
        QCOMPARE(kindsOf(*machine.check()), "error accelerator-mismatch");
    }

    void missingLibrariesComeFromTheRequirements()
    {
        const CudaEnv machine;
        machine.addTorch("12", {"nvidia-cuda-runtime-cu12==12.4.127"});
        machine.remove(machine.site("nvidia/lib/libcudart.so.12"));
        const auto analysis = machine.check();
        QCOMPARE(kindsOf(*analysis), "error cuda-toolkit-incomplete");
        QCOMPARE(machine.importError("torch"), "ImportError: " + analysis->findings.front().loaderMessage);
        QVERIFY(analysis->findings.front().commands.at(0).contains("nvidia-cuda-runtime-cu12==12.4.127"));

        const auto toolkit = machine.addToolkit("cuda", "12040");
        machine.runtime("cuda/lib64", "12");
        const auto offPath = machine.check({{"CUDA_HOME", toolkit}})->findings.at(0);
        QCOMPARE(offPath.kind, FindingKind::LibraryNotOnPath);
        QVERIFY(offPath.fix.contains(toolkit + "/lib64"));
        QCOMPARE(machine.importError("torch", {{"LD_LIBRARY_PATH", toolkit + "/lib64"}}), "");
        const auto mended = machine.check({{"LD_LIBRARY_PATH", toolkit + "/lib64"}});
        QCOMPARE(kindsOf(*mended), "");
        QVERIFY(inventoryOf(*mended).contains(toolkit + "/lib64 (LD_LIBRARY_PATH): libcudart.so.12"));
    }

    void anAddOnOrADeletedFileIsNoIncompleteToolkit()
    {
        const CudaEnv machine;
        machine.extension("torch._extra", "", {machine.library("build/libnccl_ep.so.0", "int extra;")});
        machine.addTorch("12");
        machine.install("nvidia", "12.4");
        QCOMPARE(machine.importError("torch"), "");
        QCOMPARE(kindsOf(*machine.check()), "warning library-missing");

        machine.remove(machine.site("nvidia/lib/libcudart.so.12"));
        QCOMPARE(machine.check()->findings.at(0).fix, "Reinstall nvidia 12.4.");
    }

    void aMissingToolkitExplainsAnExtensionThatWasNeverBuilt()
    {
        const CudaEnv machine;
        machine.addTorch("12");
        machine.package("learning", "import torch\nfrom ._native import run");
        machine.write(machine.site("learning/csrc/native.cpp"), "");
        machine.install("learning", "0.1");
        QVERIFY(machine.importError("learning").contains("No module named 'learning._native'"));
        const auto analysis = machine.check({{"CUDA_HOME", machine.addToolkit("runtime", "12010", false)}});
        QCOMPARE(kindsOf(*analysis), "error extension-missing, warning cuda-toolkit-incomplete");
        QVERIFY(textOf(analysis->findings.back()).contains("never built"));
    }

    void theToolkitThatABuildTakesMustFit()
    {
        const CudaEnv machine;
        machine.addTorch("12");
        const auto summaryWith = [&](const std::string& toolkit) {
            const auto analysis = machine.check({{"CUDA_HOME", toolkit}});
            return analysis->findings.empty() ? "" : kindsOf(*analysis) + analysis->findings.front().summary;
        };
        QCOMPARE(summaryWith(machine.addToolkit("fits", "12010")), "");
        QVERIFY(summaryWith(machine.addToolkit("older", "11080")).ends_with("is CUDA 11.8."));
        QVERIFY(summaryWith(machine.addToolkit("runtime", "12010", false)).ends_with("lacks nvcc."));
        QVERIFY(summaryWith(machine.path("nowhere")).starts_with("warning cuda-toolkit-incomplete"));
    }

    void aDriverMayBeTooOld()
    {
        for (const std::string version : {"470.57.02", "550.90.07"}) {
            const CudaEnv machine;
            machine.addTorch("12");
            const auto analysis = machine.check({{"LD_LIBRARY_PATH", machine.addDriver(version)}});
            QCOMPARE(kindsOf(*analysis), version.starts_with('4') ? "warning runtime-too-old" : "");
            QVERIFY(inventoryOf(*analysis).contains("Driver: " + version));
        }
    }

    void theInventoryNamesTheCopyThatLoadsAndSurvivesASnapshot()
    {
        const CudaEnv machine;
        machine.addTorch("12");
        const auto toolkit = machine.addToolkit("cuda", "11080");
        machine.library("cuda/lib64/libcudnn.so.8.9.2", "int cudnn(void) { return 8; }");
        const auto own = machine.library(machine.site("net/libcudnn.so.9"), "int cudnn(void) { return 9; }");
        machine.extension("net._core", "", {own, "-Wl,-rpath,$ORIGIN"});
        machine.package("net", "from . import _core");
        const auto live = machine.check({{"CUDA_HOME", toolkit}, {"LD_LIBRARY_PATH", machine.addDriver("470.57.02")}});
        const auto inventory = inventoryOf(*live);
        QVERIFY2(inventory.contains("net/libcudnn.so.9; this copy loads") && inventory.contains("libcudnn.so.8.9.2\n"),
                 inventory.c_str());

        const auto file = machine.write("env.ldscope", makeSnapshot(live->target, live->request).value());
        const auto recorded = mustAnalyze({.target = file});
        QCOMPARE(inventoryOf(*recorded), inventory);
        QCOMPARE(kindsOf(*recorded), kindsOf(*live));
    }
};

QTEST_GUILESS_MAIN(CudaTest)
#include "cuda_test.moc"
