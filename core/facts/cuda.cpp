#include "core/facts/cuda.h"

#include "core/facts/table.h"

#include <re2/re2.h>

namespace ldscope {
namespace {

const RE2& cudaName(std::string_view what)
{
    static const auto table = factTable("cuda_names");
    return factPattern(rowNamed(table, what)->back());
}

} // namespace

bool isCudaLibrary(std::string_view name)
{
    return RE2::FullMatch(name, cudaName("library"));
}

bool isNvidiaDriver(std::string_view name)
{
    return RE2::FullMatch(name, cudaName("driver"));
}

bool isCudnn(std::string_view name)
{
    return RE2::FullMatch(name, cudaName("cudnn"));
}

bool isCudaHeader(std::string_view path)
{
    return RE2::FullMatch(path, cudaName("header"));
}

bool isCudaPackage(std::string_view normalName)
{
    return RE2::FullMatch(normalName, cudaName("package"));
}

bool isCudaWheelFolder(std::string_view folder)
{
    return RE2::FullMatch(folder, cudaName("wheel folder"));
}

bool isCpuBuildName(std::string_view text)
{
    return RE2::FullMatch(text, cudaName("cpu build"));
}

std::string cudaMajorOf(std::string_view name)
{
    std::string major;
    RE2::FullMatch(name, cudaName("numbered library"), &major);
    return major;
}

std::string cudaInBuildName(std::string_view text)
{
    std::string major;
    std::string minor;
    return RE2::FullMatch(text, cudaName("gpu build"), &major, &minor) ? major + "." + minor : std::string();
}

std::string_view oldestDriverFor(std::string_view cuda)
{
    static const auto table = factTable("cuda_drivers");
    const auto* row = rowNamed(table, majorOf(cuda));
    return row == nullptr ? "" : row->back();
}

std::string majorOf(std::string_view version)
{
    return std::string(version.substr(0, version.find('.')));
}

} // namespace ldscope
