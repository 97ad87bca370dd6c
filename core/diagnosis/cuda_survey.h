#pragma once

#include "core/diagnosis/rule_context.h"

#include <set>

// What a target and its system hold of CUDA. The CUDA rules share it.
namespace ldscope {

// What one package was built for, where its name or its binaries tell.
struct CudaBuild {
    PackageId package = PackageId::None;
    std::set<std::string> majors; // none for a CPU build; some packages bring a library for each
    std::string release;          // "12.1", where its version or build string says so
    std::string shownBy;          // "libtorch_cuda.so needs libcudart.so.12"
    bool isTorch = false;
    bool extendsTorch = false;

    std::string target() const; // "CUDA 12.1", "CUDA 11 and 12", "the CPU"
};
std::vector<CudaBuild> findCudaBuilds(const RuleContext& context);
const CudaBuild* torchAmong(const std::vector<CudaBuild>& builds); // null without one
bool isTorchGpuLibrary(std::string_view name);

struct CudaToolkit {
    std::string root;
    std::string version; // empty where its files do not say
    std::string namedBy; // the variable that points to it, if one does
    Strings lacks;       // "nvcc", "the headers"
    Strings libraryFolders;
};
// The first is the one that a build would take. A variable's folder is listed even if it is empty or absent.
std::vector<CudaToolkit> findCudaToolkits(const Environment& environment);
// Why an extension for that build cannot be compiled with the first toolkit. Empty if nothing shows a reason.
std::string obstacleToCompiling(const CudaBuild& build, const std::vector<CudaToolkit>& toolkits);

struct NvidiaDriver {
    std::string path;
    std::string version; // from the name of its file; may be empty
};
std::optional<NvidiaDriver> findNvidiaDriver(const RuleContext& context); // as the loader would

} // namespace ldscope
