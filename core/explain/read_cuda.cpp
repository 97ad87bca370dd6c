#include "core/diagnosis/cuda_releases.h"
#include "core/explain/reading.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

using enum Confidence;
using enum FindingKind;

constexpr auto sameCuda = "Install torch and the packages that extend it together, from one index, for one CUDA.";
constexpr auto newerDriver = "Update NVIDIA's driver, or install builds for an older CUDA.";

Reading noToolkit(std::string summary, Confidence confidence)
{
    return {.kind = CudaToolkitIncomplete,
            .confidence = confidence,
            .cause = "toolkit",
            .summary = std::move(summary),
            .fix = "Install the CUDA toolkit that torch was built for, and set CUDA_HOME to it. With no use for a GPU, "
                   "install the CPU build of torch, which needs none.",
            .wouldSettle = "The machine's files show its toolkits, and what each lacks."};
}

using Placed = std::vector<std::pair<Reading, std::size_t>>;

void addMixedBuilds(Placed& found, const LogContext& context)
{
    const auto torch = context.packages.find("torch");
    if (torch == context.packages.end())
        return;
    const auto flavourOf = [](const std::string& version) {
        return version.contains("+cpu") ? "None" : majorOf(cudaInBuildName(version));
    };
    const auto own =
        context.torchCuda.value.empty() ? flavourOf(torch->second.value) : majorOf(context.torchCuda.value);
    for (const auto& [name, stated] : context.packages) {
        const auto other = flavourOf(stated.value);
        if (name.starts_with("torch") && name != "torch" && !own.empty() && !other.empty() && other != own)
            found.emplace_back(
                Reading{.kind = AcceleratorMismatch,
                        .confidence = Likely,
                        .cause = name,
                        .summary = fmt::format("{} was built for {}, and {} for {}.", context.label(name),
                                               other == "None" ? "the CPU" : "CUDA " + other, context.label("torch"),
                                               own == "None" ? "the CPU" : "CUDA " + own),
                        .fix = sameCuda,
                        .wouldSettle = "The environment's files show whether its libraries load.",
                        .severity = Severity::Warning},
                stated.line);
    }
}

void addToolkit(Placed& found, const LogContext& context)
{
    const auto& cuda = context.torchCuda.value;
    const auto& nvcc = context.nvcc.value;
    Reading reading;
    if (nvcc == "Could not collect" || nvcc == "No CUDA") {
        reading = noToolkit(
            fmt::format("torch was built for CUDA {}, and no nvcc was found to compile against it.", cuda), Likely);
    } else if (parseNumber(majorOf(nvcc)) && majorOf(nvcc) != majorOf(cuda)) {
        reading = noToolkit(fmt::format("torch was built for CUDA {}, and nvcc is {}.", cuda, nvcc), Likely);
    } else if (context.cudnnVersions.size() > 1) {
        reading =
            noToolkit(fmt::format("The machine has {} releases of cuDNN, and the build may have taken the wrong one.",
                                  context.cudnnVersions.size()),
                      Possible);
        reading.evidence = {fmt::format("cuDNN {}.", listInWords(context.cudnnVersions, 8))};
        if (!context.toolkits.empty())
            reading.evidence.push_back(
                fmt::format("Toolkits {}; torch was built for CUDA {}.", listInWords(context.toolkits, 8), cuda));
        reading.wouldSettle =
            "The build's first error would tell. Many copies side by side are no fault in themselves.";
    } else {
        return;
    }
    reading.severity = Severity::Warning;
    found.emplace_back(std::move(reading), nvcc.empty() ? context.torchCuda.line : context.nvcc.line);
}

} // namespace

std::optional<Reading> readCudaError(const Clue& clue)
{
    const auto& message = clue.message;
    const auto mismatch = [](std::string cause, std::string summary, std::string fix, Confidence confidence = Certain) {
        return Reading{.kind = AcceleratorMismatch,
                       .confidence = confidence,
                       .cause = std::move(cause),
                       .summary = std::move(summary),
                       .fix = std::move(fix),
                       .wouldSettle = "The environment's files show which CUDA each package was built for."};
    };
    switch (message.symptom) {
    case Symptom::MixedCuda:
        if (message.detail.contains("detected"))
            return mismatch(
                "toolkit", "The CUDA toolkit that the build found is not the one that torch was built for.",
                "Set CUDA_HOME to a toolkit of torch's CUDA major, or install a torch for the toolkit that you have.");
        if (message.module.empty())
            return mismatch("cudnn", "torch loaded another cuDNN than the one that it was built with.",
                            "Take the other cuDNN off LD_LIBRARY_PATH: torch brings its own.");
        return mismatch(message.module,
                        fmt::format("torch and {} were built for different CUDA releases.", message.module), sameCuda);
    case Symptom::CpuBuild:
        return mismatch(message.module.empty() ? "torch" : message.module,
                        fmt::format("The program asks for a GPU, and {} is a build without CUDA.",
                                    message.module.empty() || message.module == "aten" ? "torch" : message.module),
                        sameCuda, message.module.empty() ? Certain : (message.module == "aten" ? Possible : Likely));
    case Symptom::OtherGpu:
        return mismatch("gpu", "A package holds no code for this generation of GPU.",
                        "Install a build that lists this GPU's compute capability, or build it with "
                        "TORCH_CUDA_ARCH_LIST set to that.");
    case Symptom::OldDriver:
        return Reading{.kind = RuntimeTooOld,
                       .confidence = Likely,
                       .cause = "driver",
                       .summary = "NVIDIA's driver is absent, or older than this CUDA release needs.",
                       .fix = newerDriver,
                       .wouldSettle = "`nvidia-smi` shows the newest CUDA that the driver runs."};
    case Symptom::NoCudaToolkit:
        return noToolkit(fmt::format("The build needs {}, and did not find it.",
                                     message.detail == "cuDNN" ? "cuDNN" : "a CUDA toolkit"),
                         Certain);
    case Symptom::HeaderNotFound:
        if (const auto& header = message.library; !message.probe
            && (header.starts_with("cuda") || header.starts_with("cudnn") || header.starts_with("cublas")
                || header.starts_with("cusparse") || header.starts_with("cusolver") || header.starts_with("thrust/")
                || header.starts_with("crt/")))
            return noToolkit(fmt::format("The build needs CUDA's header {}, and did not find it.", header), Certain);
        return std::nullopt;
    default:
        return std::nullopt;
    }
}

Placed readReport(const LogContext& context, bool buildFailed)
{
    Placed found;
    addMixedBuilds(found, context);
    const auto& cuda = context.torchCuda.value;
    if (!parseNumber(majorOf(cuda)))
        return found;
    if (buildFailed)
        addToolkit(found, context);
    if (const auto oldest = oldestDriverFor(cuda);
        !context.driver.value.empty() && compareVersions(context.driver.value, oldest) < 0)
        found.emplace_back(
            Reading{.kind = RuntimeTooOld,
                    .confidence = Likely,
                    .cause = "driver",
                    .summary = fmt::format("CUDA {} needs NVIDIA's driver {} or later, and this one is {}.", cuda,
                                           oldest, context.driver.value),
                    .fix = newerDriver,
                    .wouldSettle = "torch.cuda.is_available() tells whether a compatibility package makes up for it.",
                    .severity = Severity::Warning},
            context.driver.line);
    return found;
}

} // namespace ldscope
