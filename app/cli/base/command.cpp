#include "app/cli/base/command.h"

#include <fmt/format.h>

namespace ldscope::cli {

bool Arguments::has(std::string_view name) const
{
    return given.contains(name);
}

std::string Arguments::value(std::string_view name) const
{
    const auto all = values(name);
    return all.empty() ? std::string() : all.back();
}

Strings Arguments::values(std::string_view name) const
{
    const auto found = given.find(name);
    return found == given.end() ? Strings() : found->second;
}

Parameter targetParameter(std::string name)
{
    return {std::move(name), Parameter::Kind::Value, "",
            "An environment (its folder, its python, or a name from `ldscope envs`), a folder, a binary, a wheel or a "
            "snapshot",
            true};
}

Parameter jsonFlag()
{
    return {"--json", Parameter::Kind::Flag, "", "Print one JSON object"};
}

std::vector<Parameter> withTargetOptions(std::vector<Parameter> own)
{
    using enum Parameter::Kind;
    own.insert(own.end(),
               {jsonFlag(),
                {"--import", Values, "A,B", "Import these modules into one process, in this order"},
                {"--env", Values, "NAME=VALUE", "Set a variable that the loader reads; an empty value unsets it"},
                {"--with", Values, "WHEEL", "As if this wheel were installed; nothing is changed"},
                {"--sysroot", Value, "DIR", "Take DIR as /, for an unpacked container image"},
                {"--platform", Value, "TAG", "Judge for this wheel platform, such as macosx_12_0_arm64"},
                {"--sdk", Value, "DIR", "A macOS SDK, whose .tbd files stand for the system libraries"},
                {"--no-cache", Flag, "", "Read every file afresh. ldscope keeps no cache, so it always does"}});
    return own;
}

Result<Request> requestFor(const Arguments& arguments, std::string_view targetName)
{
    Request request{.target = arguments.value(targetName),
                    .sysroot = arguments.value("--sysroot"),
                    .sdk = arguments.value("--sdk"),
                    .platform = arguments.value("--platform"),
                    .caller = processVariables(),
                    .withWheels = arguments.values("--with")};
    for (const auto& setting : arguments.values("--env")) {
        const auto equals = setting.find('=');
        if (equals == 0 || equals == std::string::npos)
            return fail(Error::Kind::Invalid, fmt::format("--env {}: expected NAME=VALUE", setting));
        request.variables[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    for (const auto& list : arguments.values("--import"))
        for (const auto name : split(list, ','))
            if (!trim(name).empty())
                request.imports.emplace_back(trim(name));
    return request;
}

Result<AnalysisPtr> analyzeTarget(const Arguments& arguments, std::string_view targetName)
{
    return requestFor(arguments, targetName).and_then([&](const Request& request) {
        // Never freed: the process is about to end, and taking an analysis apart is a thirtieth of its time.
        static auto* const kept = new std::vector<Result<AnalysisPtr>>;
        return kept->emplace_back(analyze(request, arguments.job));
    });
}

} // namespace ldscope::cli
