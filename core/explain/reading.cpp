#include "core/explain/reading.h"

#include "core/loader/process_base.h"

#include <re2/re2.h>

#include <array>

namespace ldscope {
namespace {

std::string shortPath(std::string_view path)
{
    auto inside = pathInSitePackages(path);
    return inside.empty() ? leafOf(path) : inside;
}

std::optional<Reading> readLddLine(const Clue& clue)
{
    // Every extension leaves Python's C API to the interpreter.
    auto reading = isCApiName(clue.message.symbol) ? std::nullopt : readLoaderError(clue);
    if (reading) {
        reading->confidence = Confidence::Possible;
        reading->evidence.emplace_back("This line is from ldd, which looks at a file alone. In Python, an earlier "
                                       "import may supply what it misses.");
    }
    return reading;
}

} // namespace

bool isCApiName(std::string_view symbol)
{
    return isPythonApi(symbol) && !symbol.starts_with("PyInit_");
}

std::string Clue::subject() const
{
    if (!message.file.empty())
        return shortPath(message.file);
    if (!message.module.empty())
        return "The module " + message.module;
    return message.package.empty() ? "A native module" : "A native module of " + message.package;
}

std::string Clue::library() const
{
    if (!message.library.empty())
        return shortPath(message.library);
    return message.module.empty() ? "A library" : subject();
}

std::string Clue::package() const
{
    return message.package.empty() ? "the package" : context.label(message.package);
}

std::optional<Reading> readMessage(const Clue& clue)
{
    if (clue.message.fromLdd)
        return readLddLine(clue);
    for (const auto read : {readLoaderError, readPythonError, readCudaError, readBuildError})
        if (auto reading = read(clue))
            return reading;
    return std::nullopt;
}

std::optional<SymbolHome> homeOf(std::string_view symbol)
{
    struct Family {
        RE2 names;
        SymbolHome home;
    };
    static const std::array<Family, 12> families{{
        {R"(__gxx_personality\w+|__cxa_(?:\w+_exception|throw|pure_virtual|\w+_catch|guard_\w+)|_ZT[VI]N10__cxxabiv1.*|)"
         R"(_Z(?:T[VIT])?N?K?S[tsoid].*|_Z[nd][wla].*|(?:(?:vtable|typeinfo) for )?(?:std|__cxxabiv1)::.*|)"
         R"(operator (?:new|delete).*)",
         {"the C++ runtime", "g++ or clang++ in place of gcc or clang"}},
        {R"((?:GOMP|omp|__kmpc)_\w+)", {"the OpenMP runtime", "-fopenmp"}},
        {R"(_gfortran_\w+)", {"the Fortran runtime", "-lgfortran"}},
        {R"(__atomic_\w+)", {"libatomic", "-latomic"}},
        {R"(__(?:asan|tsan|ubsan)_\w+)", {"a sanitizer's runtime", "the -fsanitize flag that it was compiled with"}},
        {R"((?:cblas|LAPACKE)_\w+|[sdcz](?:gemm|gemv|gesv|getrf|potrf|axpy|dot|syev)_)",
         {"BLAS or LAPACK", "a BLAS, such as -lopenblas"}},
        {R"((?:pthread|sem)_\w+)", {"the threads library", "-pthread"}},
        {R"(dl(?:open|sym|close|error|addr))", {"libdl", "-ldl"}},
        {R"(shm_(?:open|unlink)|clock_gettime)", {"librt", "-lrt"}},
        {R"((?:a?sinh?|a?cosh?|a?tanh?|atan2|exp|log|log10|pow|sqrt|floor|ceil|fmod)f?)", {"libm", "-lm"}},
        {R"((?:in|de)flate(?:Init2?_|End|Reset)?|gz(?:open|read|write|close))", {"zlib", "-lz"}},
        {R"(__cuda(?:Un)?[rR]egister\w+|cuda(?:Malloc|Free|Memcpy|LaunchKernel))", {"the CUDA runtime", "-lcudart"}},
    }};
    for (const auto& family : families)
        if (RE2::FullMatch(symbol, family.names))
            return family.home;
    return std::nullopt;
}

std::string_view projectOf(std::string_view demangled)
{
    static const RE2 outermost(R"(^(?:[^(<]*?[ &*])??([A-Za-z_]\w*)::)");
    static const StringMap<std::string_view> projects{{"at", "torch"},
                                                      {"c10", "torch"},
                                                      {"c10d", "torch"},
                                                      {"caffe2", "torch"},
                                                      {"torch", "torch"},
                                                      {"tsl", "tensorflow"},
                                                      {"tensorflow", "tensorflow"},
                                                      {"absl", "Abseil"},
                                                      {"google", "protobuf, glog or gflags"},
                                                      {"boost", "Boost"},
                                                      {"cv", "OpenCV"},
                                                      {"arrow", "Arrow"},
                                                      {"grpc", "gRPC"},
                                                      {"llvm", "LLVM"},
                                                      {"tbb", "TBB"}};
    std::string name;
    if (!RE2::PartialMatch(demangled, outermost, &name))
        return {};
    if (const auto project = projects.find(name); project != projects.end())
        return project->second;
    static const RE2 qt(R"(Qt?[A-Z][a-z]\w+)");
    return RE2::FullMatch(name, qt) ? "Qt" : "";
}

bool takesString(std::string_view demangled)
{
    return demangled.contains("std::__cxx11::") || demangled.contains("[abi:cxx11]")
        || demangled.contains("std::string") || demangled.contains("std::basic_string<");
}

} // namespace ldscope
