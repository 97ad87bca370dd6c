#include "core/loader/windows/messages.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

constexpr WindowsError procedureNotFound{127, "The specified procedure could not be found"};
constexpr WindowsError invalidOrdinal{182, "The operating system cannot run %1"};
constexpr WindowsError badFormat{193, "%1 is not a valid Win32 application"};

} // namespace

WindowsError errorOfMissingDll(const Edge& edge)
{
    return edge.refusal() == Refusal::None ? moduleNotFound : badFormat;
}

WindowsError errorOfMissingExport(std::string_view name)
{
    return name.starts_with('#') ? invalidOrdinal : procedureNotFound;
}

std::string startMessage(const WindowsError& error, std::string_view name, std::string_view requester)
{
    if (error == moduleNotFound)
        return fmt::format("The code execution cannot proceed because {} was not found.", name);
    if (error == badFormat)
        return "The application was unable to start correctly (0xc000007b).";
    const auto what = error == invalidOrdinal ? fmt::format("ordinal {}", name.substr(1))
                                              : fmt::format("procedure entry point {}", name);
    return fmt::format("The {} could not be located in the dynamic link library {}.", what, requester);
}

} // namespace ldscope
