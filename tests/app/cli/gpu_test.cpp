// From fatbins and the machine's GPUs to findings and fixes. No test here needs a GPU or nvcc.
#include "core/binary/gpu_code.h"
#include "core/explain/explain.h"
#include "core/host/attached_run.h"
#include "core/record/record.h"
#include "core/snapshot/snapshot.h"
#include "core/source/folder_source.h"
#include "core/source/overlay_source.h"
#include "core/source/snapshot/container.h"
#include "tests/support/fix_lab.h"
#include "tests/support/gpu_files.h"
#include "tests/support/zip_files.h"

#include <QTest>
#include <fmt/format.h>

using namespace ldscope;
using namespace ldscope::test;

namespace {

const std::string noKernel = "warning gpu-architecture-unsupported";
const std::string launchError = "RuntimeError: CUDA error: no kernel image is available for execution on the device";

std::string describe(const GpuCode& code)
{
    Strings groups;
    for (const auto& group : code.groups) {
        auto text = std::to_string(group.count);
        for (const auto& target : group.targets)
            text += " " + target.name();
        groups.push_back(text + (group.hasKernels ? "" : " empty"));
    }
    return join(groups, ", ") + (code.problem.empty() ? "" : "; " + code.problem);
}

std::string repeated(std::string_view seed, std::size_t times)
{
    return join(Strings(times, fatbin(seed)), "");
}

// C source that puts these bytes where a build with -rdc=true keeps the objects of its device link.
std::string withObjects(const Workshop& dir, const std::string& fatbins)
{
    return replaceAll(withFatbins(dir, fatbins), ".nv_fatbin", "__nv_relfatbin");
}

// Stand-ins for the files of NVIDIA's driver.
std::vector<Mount> driverFiles(const Strings& deviceIds)
{
    std::vector<Mount> files{
        mountBytes("/proc/driver/nvidia/version",
                   "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.178.04  Release Build\n"
                   "GCC version:  gcc version 12.2.0\n")};
    for (std::size_t i = 0; i < deviceIds.size(); ++i) {
        const auto address = fmt::format("0000:0{}:00.0", i);
        files.push_back(mountBytes(
            "/proc/driver/nvidia/gpus/" + address + "/information",
            fmt::format("Model: \t\t Card {}\nIRQ:   \t\t 24\nGPU UUID: \t GPU-serial\n", deviceIds[i].substr(2))));
        files.push_back(mountBytes("/sys/bus/pci/devices/" + address + "/device", deviceIds[i] + "\n"));
    }
    return files;
}

struct GpuEnv : PythonEnv {
    void add(const std::string& name, const std::string& fatbins, const std::string& objects = {}) const
    {
        extension(name + "._ops", withFatbins(*this, fatbins) + (objects.empty() ? "" : withObjects(*this, objects)));
        package(name, "from . import _ops");
        install(name, "1.0");
    }

    void addTorch(const std::string& fatbins) const
    {
        Strings flags{library(site("torch/lib/libc10.so"), "int c10;"), "-Wl,-rpath,$ORIGIN/lib"};
        if (!fatbins.empty())
            flags.push_back(library(site("torch/lib/libtorch_cuda.so"), withFatbins(*this, fatbins)));
        extension("torch._C", "", flags);
        package("torch", "from . import _C");
        install("torch", "2.5.1");
    }

    AnalysisPtr on(std::uint32_t architecture, const std::string& driver = {}) const
    {
        return mustAnalyze({.target = root(), .gpus = std::vector<Gpu>{{architecture}}, .driver = driver});
    }

    Target onMachine(const Strings& deviceIds) const
    {
        auto target = openTarget({.target = root()}).value();
        target.source = overlay(target.source, driverFiles(deviceIds), {"/proc", "/sys"});
        return target;
    }
};

std::string inventoryOf(const Analysis& analysis)
{
    return analysis.inventory.empty() ? "" : join(analysis.inventory.front().second, "\n");
}

Guess firstGuess(const std::string& text, const AnalysisPtr& target)
{
    return explainLog(text, target.get()).value().guesses.at(0);
}

void gpuWheel(const FixLab& lab, const std::string& version, const std::string& fatbins, bool isBroken = false)
{
    const auto source = initFunction("_ops") + (fatbins.empty() ? "" : withFatbins(lab, fatbins))
        + (isBroken ? "extern int gone; int* use = &gone;" : "");
    lab.library("build/_ops.so", source);
    buildWheel(lab, fmt::format("wheels/kern-{}-py3-none-any.whl", version),
               {{"kern/__init__.py", "from . import _ops"}, {"kern/_ops.so", lab.read("build/_ops.so")}});
}

nlohmann::json fixesFor(const FixLab& lab, const std::string& gpu)
{
    return lab.fixes({"--offline", "--find-links", "wheels", "--gpu", gpu});
}

} // namespace

class GpuTest : public QObject {
    Q_OBJECT

private slots:
    // Each outcome is that of a launch on an H100, which is sm_90, with a driver of the 580 branch.
    void buildsAreJudgedAsAnH100RanThem_data()
    {
        QTest::addColumn<bool>("runs");
        for (const auto* build : {"sm_90", "sm_90_compressed", "sm_90a", "compute_80"})
            QTest::newRow(build) << true;
        for (const auto* build : {"sm_80", "sm_89", "compute_100"})
            QTest::newRow(build) << false;
    }

    void buildsAreJudgedAsAnH100RanThem()
    {
        QFETCH(bool, runs);
        const std::string build = QTest::currentDataTag();
        const GpuEnv env;
        env.add("kern", fatbin(build));
        QCOMPARE(env.importError("kern"), "");
        const auto analysis = analyze(env.onMachine({"0x2330"}), {}).value();
        QCOMPARE(kindsOf(*analysis), runs ? "" : noKernel);
        if (!runs)
            QCOMPARE(analysis->findings.front().summary,
                     "kern 1.0 has no kernels for sm_90 (Card 2330): it was built for " + build + ".");
    }

    void eachTargetServesItsOwnRange()
    {
        const auto served = [](std::string_view seed) {
            const auto group = readFatbins(MemoryFile(fatbin(seed))).groups.at(0);
            Strings all;
            for (const std::uint32_t gpu : {75, 80, 86, 89, 90, 100, 103, 120})
                if (group.fit(gpu, "") != GpuFit::NoImage)
                    all.push_back(std::to_string(gpu));
            return join(all, " ");
        };
        QCOMPARE(served("sm_80"), "80 86 89");
        QCOMPARE(served("sm_89"), "89");
        QCOMPARE(served("sm_90a"), "90");
        QCOMPARE(served("sm_100f"), "100 103");
        QCOMPARE(served("compute_80"), "80 86 89 90 100 103 120");
        QCOMPARE(served("compute_90a"), "90");
        QCOMPARE(served("compute_100"), "100 103 120");
        QCOMPARE(served("compute_100f"), "100 103");
    }

    void elfAndPeFilesAreRead()
    {
        const Workshop dir;
        const auto bytes = repeated("sm_80_and_90", 2) + std::string(24, '\0') + fatbin("sm_100f")
            + fatbin("compute_90a") + fatbin("no_kernel_sm_75");
        const auto objects = fatbin("compute_100f");
        dir.write(
            "k.s",
            fmt::format(".section .nv_fatb,\"dr\"\n.incbin \"{}\"\n.section __nv_relfatbin,\"dr\"\n.incbin \"{}\"\n",
                        dir.write("all", bytes), dir.write("objects", objects)));
        dir.mustRun(
            {toolchainProgram("llvm-mc"), "--filetype=obj", "--triple=x86_64-pc-windows-msvc", "k.s", "-o", "k.obj"});
        dir.mustRun({toolchainProgram("lld-link"), "/dll", "/noentry", "/out:k.dll", "k.obj"});
        for (const auto& path :
             {dir.library("libk.so", withFatbins(dir, bytes) + withObjects(dir, objects)), dir.path("k.dll")})
            QCOMPARE(describe(readGpuCode(*openFolder(), path)),
                     "2 sm_80 sm_90, 1 sm_75 empty, 1 compute_90a, 1 sm_100f compute_100f");
        QCOMPARE(describe(readGpuCode(*openFolder(), dir.library("libplain.so", "int f;"))), "");
    }

    // nvcc's manual is the source here: the driver links again if every object has code for the GPU.
    void relocatableCodeKeepsItsPtxInTheObjects()
    {
        const Workshop dir;
        const auto read = [&](const std::string& finished, const std::string& objects) {
            const auto path = dir.library("libk.so", withFatbins(dir, finished) + withObjects(dir, objects));
            return describe(readGpuCode(*openFolder(), path));
        };
        const auto linked = fatbin("sm_80");
        const auto object = fatbin("object_80_with_ptx");
        const auto noImage = linked.substr(0, 8) + std::string(8, '\0');
        QCOMPARE(read(linked, object + object), "1 sm_80 compute_80");
        QCOMPARE(read(linked, object + fatbin("sm_80")), "1 sm_80");
        QCOMPARE(read(linked, object + fatbin("compute_100")), "1 sm_80 compute_100");
        QCOMPARE(read(linked + noImage, fatbin("compute_80")), "1 sm_80, 1 compute_80");
        QCOMPARE(read(repeated("sm_80_and_90", 2) + linked, object), "2 sm_80 sm_90, 1 sm_80 compute_80");
        QVERIFY(read(linked, object.substr(0, 100)).starts_with("1 sm_80; a fatbin does not fit its section"));

        const GpuEnv env;
        env.add("kern", linked, object);
        QCOMPARE(kindsOf(*env.on(90)), "");
        QCOMPARE(kindsOf(*env.on(90, "575.57")), "warning runtime-too-old");
        QCOMPARE(kindsOf(*env.on(75)), noKernel);
    }

    void damagedFatbinsAreUnknown()
    {
        const auto whole = fatbin("sm_80");
        QCOMPARE(describe(readFatbins(MemoryFile(whole + whole.substr(0, 100)))),
                 fmt::format("1 sm_80; a fatbin does not fit its section at byte {}", whole.size()));
        auto bytes = whole;
        bytes[20] = 0; // the size of the image's header
        QCOMPARE(describe(readFatbins(MemoryFile(bytes))), "; an image does not fit its fatbin at byte 16");
        const GpuEnv env;
        env.add("kern", whole + std::string(32, 'x'));
        const auto analysis = env.on(90);
        QCOMPARE(kindsOf(*analysis), "warning unreadable");
        QVERIFY(analysis->findings.front().summary.contains("there is no fatbin at byte"));
    }

    void nothingIsReadWithoutAGpu()
    {
        const GpuEnv env;
        env.add("kern", fatbin("sm_80"));
        const auto analysis = analyze(env.onMachine({}), {}).value();
        QCOMPARE(kindsOf(*analysis), "");
        QVERIFY(std::ranges::none_of(analysis->binaries, [](const auto& one) { return one.gpuCode != nullptr; }));
        QCOMPARE(kindsOf(*analyze(env.onMachine({"0x2330"}), {.gpus = std::vector<Gpu>()}).value()), "");
    }

    void aPackageIsJudgedAsAWhole()
    {
        const GpuEnv env;
        env.library(env.site("kern/libhopper.so"), withFatbins(env, repeated("sm_90a", 100)));
        env.add("kern", repeated("sm_80_and_90", 2));
        env.add("linked", fatbin("no_kernel_sm_75"));
        env.add("nvidia_cusparselt", fatbin("sm_90a"));
        QCOMPARE(kindsOf(*env.on(86)), "");
        const auto analysis = env.on(120);
        QCOMPARE(kindsOf(*analysis), noKernel);
        QCOMPARE(analysis->findings.front().binaries.size(), 2U);
        QVERIFY(analysis->findings.front().fix.starts_with("Install a later release of kern,"));
        QVERIFY(env.on(75)->findings.at(0).fix.starts_with("Install an earlier release of kern,"));
        QCOMPARE(kindsOf(*mustAnalyze({.target = env.site("kern/libhopper.so"), .gpus = std::vector<Gpu>{{86}}})), "");
    }

    void aStrayOrBundledFatbinIsNoExcuse()
    {
        const GpuEnv env;
        env.library(env.site("torch/lib/libcusparseLt-f80c68d1.so.0"), withFatbins(env, repeated("compute_80", 9)));
        env.addTorch(repeated("sm_80_and_90", 60) + fatbin("compute_80"));
        QCOMPARE(env.on(120)->findings.at(0).summary, "torch 2.5.1 has next to no kernels for sm_120.");
        QCOMPARE(kindsOf(*env.on(89)), "");
    }

    void rapidsIsNoPartOfCuda()
    {
        const GpuEnv env;
        env.add("libcudf", fatbin("sm_80_and_90"));
        QCOMPARE(kindsOf(*env.on(70)), noKernel);
    }

    void ptxNeedsADriverOfItsAge()
    {
        const GpuEnv env;
        env.add("kern", fatbin("compute_80"));
        QCOMPARE(kindsOf(*env.on(90)), "");
        QCOMPARE(kindsOf(*env.on(90, "580.65.06")), "");
        const auto analysis = env.on(90, "575.57");
        QCOMPARE(kindsOf(*analysis), "warning runtime-too-old");
        QVERIFY(analysis->findings.front().fix.starts_with("Update the driver to 580 or later"));
        const auto guess = firstGuess("CUDA error: " + analysis->findings.front().loaderMessage, analysis);
        QCOMPARE(guess.confidence, Confidence::Confirmed);
        QCOMPARE(guess.finding.severity, Severity::Error);

        const GpuTarget future{GpuTarget::Form::Ptx, 80, GpuTarget::Reach::Plain, 99, 0};
        QCOMPARE(fitOf(future, 90, "580.1"), GpuFit::DriverTooOld);
        QCOMPARE(fitOf(future, 90, "9000.1"), GpuFit::IsCompiled);
    }

    void gpusAreLearntFromTheKernelsFiles()
    {
        const GpuEnv env;
        env.add("kern", fatbin("sm_90"));
        const auto analysis = analyze(env.onMachine({"0x2330", "0x2330", "0x2b85", "0xfffe"}), {}).value();
        QCOMPARE(analysis->environment.gpuMachine.driver, "580.178.04");
        QCOMPARE(kindsOf(*analysis), noKernel);
        for (const auto* line : {"GPU: sm_90 (Card 2330) and sm_120 (Card 2b85)\n",
                                 "GPU: Card fffe (PCI id 0xfffe), whose architecture is unknown",
                                 "Kernels of kern 1.0: sm_90; they run on sm_90; none for sm_120"})
            QVERIFY2(inventoryOf(*analysis).contains(line), inventoryOf(*analysis).c_str());
        QCOMPARE(kindsOf(*analyze(env.onMachine({"0xfffe"}), {}).value()), "");
        // The real ones claim to be empty.
        QVERIFY(openFolder()->open("/proc/version").value()->readUpTo(4096).value().starts_with("Linux"));
    }

    void aCpuBuildBesideAGpuIsANote()
    {
        const GpuEnv env;
        env.addTorch("");
        QCOMPARE(kindsOf(*env.check()), "");
        const auto analysis = env.on(90);
        QCOMPARE(kindsOf(*analysis), "note accelerator-mismatch");
        QCOMPARE(firstGuess("AssertionError: Torch not compiled with CUDA enabled", analysis).confidence,
                 Confidence::Confirmed);
        QVERIFY(firstGuess("PyTorch and vision were compiled with different CUDA versions", analysis).confidence
                != Confidence::Confirmed);
    }

    void aTextMakesItAnError()
    {
        const GpuEnv env;
        env.add("kern", fatbin("sm_80"));
        env.addTorch(fatbin("sm_80_and_90"));
        const std::string warning =
            "UserWarning: \nNVIDIA GeForce RTX 5090 with CUDA capability sm_120 is not compatible with the current "
            "PyTorch installation.\n";
        for (const auto& [text, gpu, package] : {std::tuple{launchError, 90U, "kern"}, {warning, 120U, "torch"}}) {
            const auto guess = firstGuess(text, env.on(gpu));
            QCOMPARE(guess.confidence, Confidence::Confirmed);
            QCOMPARE(guess.finding.severity, Severity::Error);
            QCOMPARE(guess.finding.packages.at(0).name, package);
            QCOMPARE(firstGuess(text, nullptr).finding.kind, FindingKind::GpuArchitectureUnsupported);
        }
        QVERIFY(firstGuess(warning, env.on(75)).inTarget.contains("judged for sm_75, and the text is from sm_120"));
        QCOMPARE(firstGuess(warning, env.check()).confidence, Confidence::Confirmed); // it names its GPU
        QVERIFY(firstGuess(launchError, env.check()).inTarget.contains("Name it with --gpu."));
    }

    // Only a package that the run has loaded can have failed in it.
    void aRunMakesItAnError()
    {
        const GpuEnv env;
        env.add("idle", fatbin("sm_80"));
        env.add("kern", fatbin("sm_80"));
        const auto launch = [](const host::Command& command, const std::function<void(std::string_view)>& takeErrors) {
            return host::runAttached(command, true, takeErrors);
        };
        for (const auto* ending : {"sys.exit('{}')", "print('{}', file=sys.stderr)"}) {
            const auto code = "import kern, sys; " + replaceAll(ending, "{}", launchError);
            auto recording = recordRun({.words = {env.python(), "-B", "-c", code}}, {}, launch).value();
            recording.target.value().gpuMachine = {.gpus = {{90}}};
            const auto findings = judgeRun(std::move(recording), {}).value().findings;
            QCOMPARE(findings.size(), 1U);
            QCOMPARE(findings.front().severity, Severity::Error);
            QCOMPARE(findings.front().summary, "kern 1.0 has no kernels for sm_90: it was built for sm_80.");
        }
    }

    void aSnapshotKeepsTheGpuAndAnswersForOthers()
    {
        const GpuEnv env;
        env.add("kern", fatbin("sm_80"));
        const auto stored = env.write("h100.ldscope", makeSnapshot(env.onMachine({"0x2330"}), {}).value());
        const auto analysis = mustAnalyze({.target = stored});
        QCOMPARE(kindsOf(*analysis), noKernel);
        QCOMPARE(analysis->environment.gpuMachine, detectGpus(*env.onMachine({"0x2330"}).source));
        QVERIFY(!analysis->environment.source->isDirectory("/proc/driver"));
        QVERIFY(!snapshot::unpack(MemoryFile(env.read(stored))).value().contains("GPU-serial"));
        QCOMPARE(kindsOf(*mustAnalyze({.target = stored, .gpus = std::vector<Gpu>{{86}}})), "");

        const auto plain = env.write("laptop.ldscope", makeSnapshot(env.onMachine({}), {}).value());
        QCOMPARE(kindsOf(*mustAnalyze({.target = plain})), "");
        QCOMPARE(kindsOf(*mustAnalyze({.target = plain, .gpus = std::vector<Gpu>{{90}}})), noKernel);

        const auto old = env.ldscope({"check", sourcePath("tests/app/cli/version2.ldscope"), "--gpu", "sm_90"});
        QVERIFY2(old.out.contains("Take the snapshot again"), old.out.c_str());
    }

    void aPackKeepsTheGpu()
    {
        const GpuEnv env;
        env.add("kern", fatbin("sm_80"));
        env.program(
            "tools/nvidia-smi",
            R"(int puts(const char*); int main(void) { return puts("NVIDIA H100 PCIe, 9.0, 580.65.06") < 0; })");
        const auto ran = env.run(
            {toolchainProgram("python"), "-ISB", sourcePath("packaging/ldscope_pack.py"), env.root(), "-o", "pack.zip"},
            {{"PATH", env.path("tools")}});
        QCOMPARE(ran.exitCode, 0);
        const auto analysis = mustAnalyze({.target = env.path("pack.zip")});
        QCOMPARE(analysis->environment.gpuMachine, (GpuMachine{{{90, "NVIDIA H100 PCIe"}}, "580.65.06"}));
        QVERIFY(kindsOf(*analysis).contains(noKernel));
    }

    void theOptionsAreCheckedAndReported()
    {
        const GpuEnv env;
        env.add("kern", fatbin("sm_80"));
        const auto ran = env.ldscope({"check", env.root(), "--gpu", "8.6,sm_90a", "--driver", "550.54"});
        QCOMPARE(ran.exitCode, 0);
        for (const auto* words : {"no kernels for sm_90", "Driver: 550.54", "--gpu sm_86,sm_90 --driver 550.54"})
            QVERIFY2(ran.out.contains(words), ran.out.c_str());
        const auto report = nlohmann::json::parse(env.ldscope({"check", env.root(), "--gpu", "120", "--json"}).out);
        QCOMPARE(report["target"]["gpus"][0]["architecture"], "sm_120");
        QVERIFY(report["binaries"].dump().contains(R"("targets":["sm_80"])"));
        for (const auto& [option, value] :
             {std::pair{"--gpu", "h100"}, {"--gpu", "sm_9"}, {"--driver", "12.4"}, {"--driver", "new"}}) {
            const auto refused = env.ldscope({"check", env.root(), option, value});
            QCOMPARE(refused.exitCode, 2);
            QVERIFY2(refused.err.contains(fmt::format("{} {}: expected", option, value)), refused.err.c_str());
        }
    }

    void fixFindsABuildForTheGpu()
    {
        const FixLab lab;
        gpuWheel(lab, "0.9+cu121", fatbin("sm_80"));
        gpuWheel(lab, "1.0+cu121", fatbin("sm_80"));
        gpuWheel(lab, "1.1+cu121", "");
        gpuWheel(lab, "1.2+cu121", fatbin("sm_89"));
        gpuWheel(lab, "1.3+cu128", fatbin("sm_80_and_90"));
        lab.makeVenv({"kern==1.0+cu121"});
        QCOMPARE(fixesFor(lab, "sm_86")["plans"].size(), 0U);
        const auto report = fixesFor(lab, "sm_90");
        QCOMPARE(verdictsOf(report), "kern 1.3+cu128 fits, kern 1.2+cu121 fails, kern 1.1+cu121 fails");
        QCOMPARE(reasonFor(report, "kern 1.1+cu121"), "It has no CUDA kernels at all.");
        QCOMPARE(changesOf(report["plans"].at(0)), "kern 1.0+cu121>1.3+cu128");
        lab.runAll(report["plans"][0]["commands"]);
        QVERIFY(lab.imports("kern"));
        QCOMPARE(fixesFor(lab, "sm_90")["findings"].size(), 0U);
    }

    void fixDoesNotCureAnImportAtTheCostOfTheGpu()
    {
        const FixLab lab;
        gpuWheel(lab, "1.0", fatbin("sm_80_and_90"), true);
        gpuWheel(lab, "1.1", fatbin("sm_90"));
        gpuWheel(lab, "1.2", fatbin("sm_80_and_90"));
        lab.makeVenv({"kern==1.0"});
        QCOMPARE(changesOf(fixesFor(lab, "none")["plans"].at(0)), "kern 1.0>1.1");
        QCOMPARE(changesOf(fixesFor(lab, "sm_80")["plans"].at(0)), "kern 1.0>1.2");
    }

    void pythonPackagesSupplySomeOutsideLibraries()
    {
        for (const auto& [library, supplier] : {std::pair{"libnvinfer.so.99", "tensorrt-cu12-libs"},
                                                {"libmpi.so.99", "mpich or openmpi"},
                                                {"libnvidia-absent.so.1", ""}}) {
            const PythonEnv env;
            env.extension("app._ext", "", {env.library(std::string("build/") + library, "int f;")});
            env.package("app", "from . import _ext");
            env.install("app", "1.0");
            const auto text = textOf(env.check()->findings.at(0));
            QVERIFY2(text.contains(supplier) && !text.contains("never"), text.c_str());
            QCOMPARE(text.contains("A Python package can supply it"), *supplier != '\0');
        }
    }
};

QTEST_GUILESS_MAIN(GpuTest)
#include "gpu_test.moc"
