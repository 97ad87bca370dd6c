#include "core/diagnosis/cuda_survey.h"

#include "core/base/paths.h"
#include "core/diagnosis/cuda_releases.h"
#include "core/environment/platform_names.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ldscope {
namespace {

bool isTorchLibrary(std::string_view name)
{
    static const RE2 library(R"((?:lib)?(?:c10|torch(?:_cpu|_python)?)\.(?:so|dll|dylib))");
    return RE2::FullMatch(name, library);
}

// NVIDIA's own packages are the CUDA that others are built for.
bool isPartOfCuda(const Package& package)
{
    static const RE2 own(R"(nvidia-.*|cuda(?:toolkit|-.*)?|cudnn|nccl|lib(?:cu|nv|npp).*)");
    return RE2::FullMatch(normalPackageName(package.name), own);
}

void readBinary(CudaBuild& build, const BinaryResult& binary)
{
    const auto own = fileName(binary.path);
    build.isTorch = build.isTorch || isTorchLibrary(own);
    for (const auto& dependency : binary.facts->dependencies) {
        const auto name = fileName(dependency.name);
        build.extendsTorch = build.extendsTorch || isTorchLibrary(name) || isTorchGpuLibrary(name);
        if (const auto major = cudaMajorOf(name);
            !major.empty() && build.majors.insert(major).second && build.shownBy.empty())
            build.shownBy = fmt::format("{} needs {}", own, name);
    }
}

// False where nothing tells what it was built for.
bool readNames(CudaBuild& build, const Package& package)
{
    const auto& name = cudaInBuildName(package.version).empty() ? package.build : package.version;
    build.release = cudaInBuildName(name);
    if (!build.release.empty() && build.majors.empty()) {
        build.majors = {majorOf(build.release)};
        build.shownBy = "its name says " + name;
    } else if (build.majors != std::set{majorOf(build.release)}) {
        build.release.clear();
    }
    if (build.majors.empty()
        && (package.version.contains("+cpu") || package.build.starts_with("cpu") || package.build.contains("_cpu")))
        build.shownBy = "its name says " + (package.version.contains("+cpu") ? package.version : package.build);
    return !build.shownBy.empty();
}

std::string versionOfToolkit(const Source& source, const std::string& root, const std::string& header)
{
    static const RE2 stated(R"re((?:"cuda"\s*:\s*\{[^}]*?"version"\s*:\s*"|CUDA Version )(\d+\.\d+))re");
    static const RE2 macro(R"(define\s+CUDART_VERSION\s+(\d{4,5}))");
    static const RE2 folder(R"(cuda-(\d+\.\d+)$)");
    std::string version;
    for (const auto* name : {"version.json", "version.txt"})
        if (RE2::PartialMatch(source.readText(joinPath(root, name)).value_or(""), stated, &version))
            return version;
    if (int number = 0; !header.empty() && RE2::PartialMatch(source.readText(header).value_or(""), macro, &number))
        return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
    RE2::PartialMatch(root, folder, &version);
    return version;
}

CudaToolkit readToolkit(const Environment& environment, const std::string& root)
{
    const auto& source = *environment.source;
    const auto machine = unameMachine(environment.platform);
    const auto targets = fmt::format("targets/{}-linux/", machine == "aarch64" ? "sbsa" : machine);
    CudaToolkit toolkit{.root = root};
    std::string headers;
    for (const auto& folder : {joinPath(root, "include"), joinPath(root, targets + "include")})
        if (source.isFile(folder + "/cuda_runtime.h") || source.isFile(folder + "/cuda_runtime_api.h"))
            headers = folder;
    bool hasRuntime = false;
    for (const auto& name : Strings{"lib64", "lib", targets + "lib", "lib/" + linuxTriplet(environment.platform)}) {
        if (const auto folder = source.realPath(joinPath(root, name)); folder && source.isDirectory(*folder)) {
            addUnique(toolkit.libraryFolders, *folder);
            hasRuntime = hasRuntime || source.isFile(*folder + "/libcudart.so")
                || source.isFile(*folder + "/libcudart_static.a");
        }
    }
    if (!source.isFile(joinPath(root, "bin/nvcc")))
        toolkit.lacks.emplace_back("nvcc");
    if (headers.empty())
        toolkit.lacks.emplace_back("the headers");
    if (!hasRuntime)
        toolkit.lacks.emplace_back("libcudart.so");
    toolkit.version = versionOfToolkit(source, root, headers.empty() ? "" : headers + "/cuda_runtime_api.h");
    return toolkit;
}

} // namespace

std::string CudaBuild::target() const
{
    if (majors.empty())
        return "the CPU";
    return "CUDA " + (release.empty() ? listInWords({majors.begin(), majors.end()}) : release);
}

bool isTorchGpuLibrary(std::string_view name)
{
    static const RE2 library(R"((?:lib)?(?:c10|torch)_(?:cuda(?:_cu|_cpp)?|hip)\.(?:so|dll))");
    return RE2::FullMatch(name, library);
}

std::vector<CudaBuild> findCudaBuilds(const RuleContext& context)
{
    std::map<PackageId, CudaBuild> byPackage;
    bool torchHasGpu = false;
    // The files that always load are the better witnesses.
    for (const bool always : {true, false}) {
        for (const auto& binary : context.analysis().binaries) {
            if (binary.inTarget && binary.package != PackageId::None && (binary.need == Need::Always) == always) {
                readBinary(byPackage[binary.package], binary);
                torchHasGpu = torchHasGpu || isTorchGpuLibrary(fileName(binary.path));
            }
        }
    }
    std::vector<CudaBuild> builds;
    for (auto& [id, build] : byPackage) {
        const auto& package = context.environment().package(id);
        build.package = id;
        if (!readNames(build, package) && build.isTorch && !torchHasGpu)
            build.shownBy = "it has no GPU library";
        if (!build.shownBy.empty() && !isPartOfCuda(package))
            builds.push_back(std::move(build));
    }
    return builds;
}

const CudaBuild* torchAmong(const std::vector<CudaBuild>& builds)
{
    const auto torch = std::ranges::find_if(builds, &CudaBuild::isTorch);
    return torch == builds.end() ? nullptr : &*torch;
}

std::vector<CudaToolkit> findCudaToolkits(const Environment& environment)
{
    std::vector<CudaToolkit> toolkits;
    if (environment.platform.os != Os::Linux || !environment.platform.hasSystem)
        return toolkits;
    const auto& source = *environment.source;
    const auto add = [&](const std::string& folder, std::string_view variable = {}) {
        const auto root = source.realPath(folder).value_or(folder);
        if (std::ranges::contains(toolkits, root, &CudaToolkit::root)
            || (variable.empty() && !source.isDirectory(root)))
            return;
        toolkits.push_back(readToolkit(environment, root));
        toolkits.back().namedBy = variable;
    };
    // As PyTorch looks: the variables, then the nvcc on PATH, then /usr/local/cuda.
    for (const auto* variable : {"CUDA_HOME", "CUDA_PATH"})
        if (const auto value = environment.variables.find(variable);
            value != environment.variables.end() && !value->second.empty())
            add(normalPath(joinPath(environment.workingDirectory, value->second)), variable);
    for (const auto& prefix : Strings{environment.root, "/usr"})
        if (source.isFile(joinPath(prefix, "bin/nvcc")))
            add(prefix);
    for (const std::string parent : {"/usr/local", "/opt"})
        for (const auto& entry : source.entries(parent))
            if (entry.name == "cuda" || matchesGlob("cuda-[0-9]*", entry.name))
                add(joinPath(parent, entry.name));
    return toolkits;
}

std::string obstacleToCompiling(const CudaBuild& build, const std::vector<CudaToolkit>& toolkits)
{
    if (toolkits.empty())
        return "there is no toolkit in the usual places, and CUDA_HOME is not set";
    const auto& toolkit = toolkits.front();
    const auto name = toolkit.namedBy.empty() ? "the toolkit in " + toolkit.root
                                              : fmt::format("{} ({})", toolkit.namedBy, toolkit.root);
    if (!toolkit.lacks.empty())
        return fmt::format("{} lacks {}", name, listInWords(toolkit.lacks));
    if (!toolkit.version.empty() && !build.majors.contains(majorOf(toolkit.version)))
        return fmt::format("{} is CUDA {}", name, toolkit.version);
    return {};
}

std::optional<NvidiaDriver> findNvidiaDriver(const RuleContext& context)
{
    const auto load = context.simulation().startedInterpreter().clone()->open({.name = "libcuda.so.1"});
    if (load.request.state != Edge::State::Resolved)
        return std::nullopt;
    NvidiaDriver driver{.path = context.realPath(load.request.target)};
    static const RE2 version(R"(\.so\.(\d{3}[\d.]*)$)");
    RE2::PartialMatch(driver.path, version, &driver.version);
    return driver;
}

} // namespace ldscope
