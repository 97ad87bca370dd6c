#include "tests/support/fix_lab.h"

#include <QDebug>
#include <fmt/format.h>

#include <stdexcept>

namespace ldscope::test {
namespace {

std::string labelOf(const nlohmann::json& candidate)
{
    return candidate["package"].get<std::string>() + " " + candidate["version"].get<std::string>();
}

} // namespace

FixLab::FixLab()
    : variables{{"PATH", path("tools") + ":/usr/bin:/bin"},
                {"PIP_CONFIG_FILE", "/dev/null"},
                {"PIP_NO_INDEX", "1"},
                {"UV_OFFLINE", "1"},
                {"MAMBA_ROOT_PREFIX", path("mamba")}}
{
    for (const std::string tool : {"uv", "micromamba"})
        link("tools/" + tool, toolchainProgram(tool));
}

void FixLab::sh(const std::string& line) const
{
    if (const auto ran = run({"/bin/sh", "-c", line}, variables); ran.exitCode != 0) {
        qWarning("%s\n%s%s", line.c_str(), ran.out.c_str(), ran.err.c_str());
        throw std::runtime_error(line);
    }
}

void FixLab::runAll(const nlohmann::json& commands) const
{
    for (const auto& command : commands)
        sh(command);
}

// Making a venv with pip takes seconds, so one is made and then copied.
void FixLab::makeVenv(const Strings& requirements) const
{
    static const Workshop model;
    static const auto made = model.mustRun({"/usr/bin/python3", "-m", "venv", "env"});
    sh(fmt::format("cp -a {} env && env/bin/python -m pip install -q --no-deps --no-index --find-links wheels {}",
                   shellWord(model.path("env")), join(requirements, " ")));
}

void FixLab::useIndex(const std::string& url)
{
    variables.erase("PIP_NO_INDEX");
    variables.erase("UV_OFFLINE");
    variables["PIP_INDEX_URL"] = variables["UV_DEFAULT_INDEX"] = url;
    variables["UV_HTTP_RETRIES"] = "0";
}

Ran FixLab::fix(Strings options, std::string_view input) const
{
    options.insert(options.begin(), {"fix", target});
    return ldscope(std::move(options), variables, input);
}

nlohmann::json FixLab::fixes(Strings options) const
{
    options.emplace_back("--json");
    const auto ran = fix(std::move(options));
    if (ran.out.empty())
        qWarning("%s", ran.err.c_str());
    return nlohmann::json::parse(ran.out);
}

bool FixLab::imports(const std::string& modules) const
{
    return run({target + "/bin/python", "-B", "-c", "import " + modules}, variables).exitCode == 0;
}

std::string changesOf(const nlohmann::json& plan)
{
    Strings all;
    const auto side = [](const nlohmann::json& version) { return version.is_null() ? "" : version.get<std::string>(); };
    for (const auto& change : plan.at("changes"))
        all.push_back(fmt::format("{} {}>{}", side(change["package"]), side(change["from"]), side(change["to"])));
    return join(all, ", ");
}

std::string verdictsOf(const nlohmann::json& report)
{
    Strings all;
    for (const auto& candidate : report.at("candidates"))
        all.push_back(labelOf(candidate) + " " + candidate["verdict"].get<std::string>());
    return join(all, ", ");
}

std::string reasonFor(const nlohmann::json& report, std::string_view release)
{
    for (const auto& candidate : report.at("candidates"))
        if (labelOf(candidate) == release)
            return candidate["reason"];
    return "not tried";
}

} // namespace ldscope::test
