#include "core/loader/windows/messages.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

struct WindowsError {
    int code;
    std::string_view text;
    bool operator==(const WindowsError&) const = default;
};

constexpr WindowsError moduleNotFound{126, "The specified module could not be found"};
constexpr WindowsError procedureNotFound{127, "The specified procedure could not be found"};
constexpr WindowsError invalidOrdinal{182, "The operating system cannot run %1"};
constexpr WindowsError badFormat{193, "%1 is not a valid Win32 application"};

WindowsError errorOf(const Failure& failure)
{
    if (failure.kind == Failure::Kind::SymbolMissing)
        return failure.name.starts_with('#') ? invalidOrdinal : procedureNotFound;
    const bool sawAFile = failure.kind == Failure::Kind::FileRejected
        || std::ranges::contains(failure.edge.candidates, Candidate::Outcome::Skipped, &Candidate::outcome);
    return sawAFile ? badFormat : moduleNotFound;
}

} // namespace

std::string startMessage(const Failure& failure, std::string_view requester)
{
    const auto error = errorOf(failure);
    if (error == moduleNotFound)
        return fmt::format("The code execution cannot proceed because {} was not found.", failure.name);
    if (error == badFormat)
        return "The application was unable to start correctly (0xc000007b).";
    return fmt::format("The {} could not be located in the dynamic link library {}.",
                       error == invalidOrdinal ? "ordinal " + failure.name.substr(1)
                                               : "procedure entry point " + failure.name,
                       requester);
}

std::string pythonMessage(const Failure& failure, const OpenRequest& request, bool beforePython38)
{
    const auto error = errorOf(failure);
    if (!request.module.empty() && beforePython38)
        return fmt::format("DLL load failed: {}.", error.text);
    if (!request.module.empty())
        return fmt::format("DLL load failed while importing {}: {}.", split(request.module, '.').back(), error.text);
    if (error == moduleNotFound && !beforePython38)
        return fmt::format("Could not find module '{}' (or one of its dependencies). Try using the full path with "
                           "constructor syntax.",
                           request.name);
    return fmt::format("[WinError {}] {}", error.code, error.text);
}

} // namespace ldscope
