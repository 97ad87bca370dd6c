// An input is a conda package, or the tar archive inside one.
#include "core/environment/conda/conda_files.h"

using namespace ldscope;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const auto holder = overlay(nullptr, {mountBytes("/a-1-0.conda", {reinterpret_cast<const char*>(data), size})});
    if (const auto installed = installAlone({.source = holder}, findCondaFiles(*holder, "/"), false, {}))
        std::ignore = readEnvironment(*installed);
    return 0;
}
