#include "app/cli/base/command.h"

#include "app/cli/base/keep_until_exit.h"
#include "app/options/target_options.h"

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

Parameter targetParameter(const std::string& name)
{
    const bool isImplied = name == "TARGET" || name == "--in";
    return {name,
            Parameter::Kind::Value,
            name == "--in" ? "TARGET" : "",
            std::string("An environment (its folder, its python, or a name from `ldscope envs`), pid:N, kernel:NAME, a "
                        "script, a folder, a binary, a wheel, a conda package, a saved container image or a snapshot")
                + (isImplied ? ". Default: the active environment, else the project's" : ""),
            !isImplied,
            isImplied};
}

Parameter jsonFlag()
{
    return {"--json", Parameter::Kind::Flag, "", "Print one JSON object"};
}

std::vector<Parameter> withTargetOptions(std::vector<Parameter> own)
{
    using enum Parameter::Kind;
    own.push_back(jsonFlag());
    for (const auto& [name, valueName, repeatable, help] : targetOptions()) {
        const auto withValue = repeatable ? Values : Value;
        own.push_back(
            {std::string(name), valueName.empty() ? Flag : withValue, std::string(valueName), std::string(help)});
    }
    return own;
}

Result<Request> requestFor(const Arguments& arguments, std::string_view targetName)
{
    auto request = requestFromOptions([&](std::string_view name) { return arguments.values(name); });
    if (request)
        request->target = arguments.value(targetName);
    return request;
}

Result<AnalysisPtr> analyzeTarget(const Arguments& arguments, std::string_view targetName)
{
    return requestFor(arguments, targetName).and_then([&](const Request& request) {
        return analyze(request, arguments.job).transform(keepUntilExit);
    });
}

} // namespace ldscope::cli
