#include "app/options/target_options.h"
#include "core/host/this_process.h"

#include <array>

namespace ldscope {

std::span<const TargetOption> targetOptions()
{
    static constexpr auto options = std::to_array<TargetOption>({
        {"--import", "A,B", true, "Import these modules into one process, in this order"},
        {"--env", "NAME=VALUE", true, "Set a variable that the loader reads; an empty value unsets it"},
        {"--with", "PACKAGE", true, "As if this wheel or conda package were installed; nothing is changed"},
        {"--sysroot", "DIR", false, "Take DIR as /, for an unpacked container image"},
        {"--platform", "TAG", false, "Judge for this wheel platform, such as macosx_12_0_arm64"},
        {"--sdk", "DIR", false, "A macOS SDK, whose .tbd files stand for the system libraries"},
        {"--no-cache", "", false, "Has no effect: an analysis keeps no cache"},
    });
    return options;
}

Result<Request> requestFromOptions(const std::function<Strings(std::string_view)>& valuesOf)
{
    const auto lastOf = [&](std::string_view name) {
        const auto values = valuesOf(name);
        return values.empty() ? std::string() : values.back();
    };
    Request request{.sysroot = lastOf("--sysroot"),
                    .sdk = lastOf("--sdk"),
                    .platform = lastOf("--platform"),
                    .caller = host::variables(),
                    .withWheels = valuesOf("--with")};
    for (const auto& assignment : valuesOf("--env")) {
        const auto equals = assignment.find('=');
        if (equals == 0 || equals == std::string::npos)
            return fail(Error::Kind::Invalid, "--env " + assignment + ": expected NAME=VALUE");
        request.variables[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    }
    for (const auto& list : valuesOf("--import"))
        for (const auto name : split(list, ','))
            if (!trim(name).empty())
                request.imports.emplace_back(trim(name));
    return request;
}

} // namespace ldscope
