#include "core/explain/log_context.h"

#include "core/environment/environment.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ldscope {
namespace {

constexpr std::size_t mostListed = 64;

bool isVersion(std::string_view text)
{
    return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

void readReportField(LogContext& context, const std::string& text, std::size_t line)
{
    static const RE2 field(R"(^[\s`]*(PyTorch version|CUDA used to build PyTorch|CUDA runtime version|)"
                           R"(Nvidia driver version|Libc version|Python version|OS)\s*:\s*(.*?)[\s`]*$)");
    std::string name;
    std::string value;
    if (!RE2::PartialMatch(text, field, &name, &value))
        return;
    static const RE2 release(R"((\d+\.\d+))");
    if (name == "PyTorch version" && isVersion(value))
        context.packages["torch"] = {value, line};
    else if (name == "CUDA used to build PyTorch")
        context.torchCuda = {value, line};
    else if (name == "CUDA runtime version")
        context.nvcc = {value, line};
    else if (name == "Nvidia driver version" && isVersion(value))
        context.driver = {value, line};
    else if (name == "Libc version")
        RE2::PartialMatch(value, release, &context.glibc);
    else if (name == "Python version")
        RE2::PartialMatch(value, release, &context.python);
    else if (name == "OS")
        context.system = value;
}

void readPaths(LogContext& context, const std::string& text)
{
    static const RE2 python(R"([/\\][Pp]ython(3)\.?(\d+)t?[/\\])");
    static const RE2 cudnn(R"(libcudnn\.so\.(\d[\d.]*))");
    static const RE2 toolkit(R"(/cuda-(\d+\.\d+)/)");
    std::string found;
    if (context.python.empty() && text.contains("ython3") && RE2::PartialMatch(text, python, nullptr, &found))
        context.python = "3." + found;
    if (!trim(text).starts_with('/') || !text.contains("libcudnn") || text.contains(": "))
        return;
    if (context.cudnnVersions.size() < mostListed && RE2::PartialMatch(text, cudnn, &found))
        addUnique(context.cudnnVersions, found);
    if (context.toolkits.size() < mostListed && RE2::PartialMatch(text, toolkit, &found))
        addUnique(context.toolkits, found);
}

} // namespace

std::string LogContext::label(std::string_view package) const
{
    const auto found = packages.find(normalPackageName(package));
    return found == packages.end() ? std::string(package) : fmt::format("{} {}", package, found->second.value);
}

Strings LogContext::facts() const
{
    Strings found;
    const auto add = [&](std::string_view name, const std::string& version) {
        if (isVersion(version))
            found.push_back(fmt::format("{} {}", name, version));
    };
    if (!system.empty())
        found.push_back(system);
    add("glibc", glibc);
    add("Python", python);
    if (packages.contains("torch"))
        found.push_back(label("torch"));
    add("torch built for CUDA", torchCuda.value);
    add("nvcc", nvcc.value);
    add("NVIDIA driver", driver.value);
    add("cuDNN", listInWords(cudnnVersions, 8));
    return found;
}

LogContext readContext(const std::vector<LogLine>& lines, const Job& job)
{
    // As pip freeze, pip list, conda list and collect_env print them.
    static const RE2 listed(R"(^\s*(?:\[(?:pip3?|conda)\] )?([A-Za-z][\w.-]*)(?:==|\s+)(\d+\.[\w.+!]*\w)(?:\s|$))");
    static const RE2 buildError(
        R"(CMake Error|: (?:fatal )?error(?: [A-Z]+\d+)?: |^\s*FAILED: |ninja: error|nvcc fatal)");
    LogContext context;
    std::string name;
    std::string version;
    for (std::size_t i = 0; i < lines.size() && !job.stopped(); ++i) {
        const auto& text = lines[i].text;
        readReportField(context, text, i);
        readPaths(context, text);
        context.hasTraceback = context.hasTraceback || text.contains("Traceback (most");
        if (RE2::PartialMatch(text, listed, &name, &version))
            context.packages.try_emplace(normalPackageName(name), LogContext::Stated{version, i});
        if (!context.firstBuildError && lines[i].mark != LogLine::Mark::Probe && RE2::PartialMatch(text, buildError)
            && !text.contains("ld returned") && !text.contains("cmTC_"))
            context.firstBuildError = i;
    }
    return context;
}

} // namespace ldscope
