#include "tests/support/locations.h"

#include "core/base/paths.h"

#include <unistd.h>

#include <cstdlib>

namespace ldscope::test {

std::string sourcePath(std::string_view relative)
{
    return joinPath(SOURCE_DIR, relative);
}

std::string builtProgram(std::string_view name)
{
    return joinPath(BINARY_DIR "/bin", name);
}

std::string toolchainProgram(std::string_view name)
{
    const auto path = joinPath(TOOLCHAIN_BIN, name);
    return ::access(path.c_str(), X_OK) == 0 ? path : std::string(name);
}

std::string downloadPath(std::string_view relative)
{
    if (const char* cache = std::getenv("LDSCOPE_CACHE"))
        return joinPath(cache, relative);
    const char* home = std::getenv("HOME");
    return joinPath(joinPath(home != nullptr ? home : "/", ".cache/ldscope"), relative);
}

} // namespace ldscope::test
