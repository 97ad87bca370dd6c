#include "core/diagnosis/cuda_releases.h"

#include <re2/re2.h>

namespace ldscope {

bool isCudaLibrary(std::string_view name)
{
    // NCCL is one file. Names such as libnccl_ep.so are add-ons, without which an installation is complete.
    static const RE2 library(
        R"((?i)(?:lib)?(?:cu(?:dart|blas|fft|rand|solver|sparse|pti|dnn|file|tensor)|nccl\b|npp[cis]|)"
        R"(nv(?:rtc|JitLink|jpeg|ToolsExt|shmem))[\w.-]*\.(?:so[.\d]*|dll))");
    return RE2::FullMatch(name, library);
}

bool isNvidiaDriver(std::string_view name)
{
    static const RE2 driver(R"((?i)lib(?:cuda|nvidia-ml|nvcuvid|nvidia-encode)\.so[.\d]*|nv(?:cuda|ml)\.dll)");
    return RE2::FullMatch(name, driver);
}

std::string cudaMajorOf(std::string_view name)
{
    // Windows runs the major and the minor together in some: cudart64_110.dll, cudart64_92.dll.
    static const RE2 library(R"((?i)(?:lib)?(?:cudart|cublas(?:Lt)?|nvrtc|nvJitLink|nvjpeg|npp[a-z]+))"
                             R"((?:[-.][0-9a-f]{8})?(?:\.so\.|(?:64)?_)(1\d|[7-9])[\w.]*)");
    std::string major;
    RE2::FullMatch(name, library, &major);
    return major;
}

std::string cudaInBuildName(std::string_view text)
{
    static const RE2 name(R"((?:^|[+_.])cu(?:da)?(1\d|[7-9])\.?(\d)(?:\D|$))");
    std::string major;
    std::string minor;
    return RE2::PartialMatch(text, name, &major, &minor) ? major + "." + minor : std::string();
}

// From NVIDIA's "Minor Version Compatibility": a driver runs every release of a major that it runs at all.
std::string_view oldestDriverFor(std::string_view cuda)
{
    const auto major = majorOf(cuda);
    if (major == "11")
        return "450.80.02";
    if (major == "12")
        return "525";
    return major == "13" ? "580" : "";
}

std::string majorOf(std::string_view version)
{
    return std::string(version.substr(0, version.find('.')));
}

} // namespace ldscope
