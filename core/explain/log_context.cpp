#include "core/explain/message.h"
#include "core/facts/libraries.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ldscope {
namespace {

constexpr std::size_t mostListed = 64;

bool isVersion(std::string_view text)
{
    return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

void readReportField(ReportedMachine& machine, const std::string& text, std::size_t line)
{
    static const RE2 field(R"(^[\s`]*(PyTorch version|CUDA used to build PyTorch|CUDA runtime version|)"
                           R"(Nvidia driver version|Libc version|Python version|OS)\s*:\s*(.*?)[\s`]*$)");
    std::string name;
    std::string value;
    if (!RE2::PartialMatch(text, field, &name, &value))
        return;
    static const RE2 release(R"((\d+\.\d+))");
    static constexpr auto framework = "torch";
    if (name == "PyTorch version" && isVersion(value))
        machine.packages[framework] = {value, line};
    else if (name == "CUDA used to build PyTorch") {
        machine.framework = framework;
        machine.frameworkCuda = {isVersion(value) ? value : "", line};
        machine.frameworkIsForCpu = value == "None";
    } else if (name == "CUDA runtime version") {
        machine.nvcc = {isVersion(value) ? value : "", line};
        machine.lacksNvcc = value == "Could not collect" || value == "No CUDA";
    } else if (name == "Nvidia driver version" && isVersion(value))
        machine.driver = {value, line};
    else if (name == "Libc version")
        RE2::PartialMatch(value, release, &machine.glibc);
    else if (name == "Python version")
        RE2::PartialMatch(value, release, &machine.python);
    else if (name == "OS")
        machine.system = value;
}

void readPaths(ReportedMachine& machine, const std::string& text)
{
    static const RE2 python(R"([/\\][Pp]ython(3)\.?(\d+)t?[/\\])");
    static const RE2 cudnn(R"(libcudnn\.so\.(\d[\d.]*))");
    static const RE2 toolkit(R"(/cuda-(\d+\.\d+)/)");
    std::string found;
    if (machine.python.empty() && text.contains("ython3") && RE2::PartialMatch(text, python, nullptr, &found))
        machine.python = "3." + found;
    if (!trim(text).starts_with('/') || !text.contains("libcudnn") || text.contains(": "))
        return;
    if (machine.cudnnVersions.size() < mostListed && RE2::PartialMatch(text, cudnn, &found))
        addUnique(machine.cudnnVersions, found);
    if (machine.toolkits.size() < mostListed && RE2::PartialMatch(text, toolkit, &found))
        addUnique(machine.toolkits, found);
}

} // namespace

Strings describe(const ReportedMachine& machine)
{
    Strings found;
    const auto add = [&](std::string_view name, const std::string& version) {
        if (isVersion(version))
            found.push_back(fmt::format("{} {}", name, version));
    };
    if (!machine.system.empty())
        found.push_back(machine.system);
    add("glibc", machine.glibc);
    add("Python", machine.python);
    for (const auto& [name, stated] : machine.packages)
        if (isFramework(name))
            add(name, stated.value);
    add(machine.framework + " built for CUDA", machine.frameworkCuda.value);
    add("nvcc", machine.nvcc.value);
    add("NVIDIA driver", machine.driver.value);
    add("cuDNN", listInWords(machine.cudnnVersions, 8));
    return found;
}

ReportedMachine readMachine(const std::vector<LogLine>& lines, const Job& job)
{
    ReportedMachine machine;
    std::string name;
    std::string version;
    for (std::size_t i = 0; i < lines.size() && !job.stopped(); ++i) {
        const auto& text = lines[i].text;
        readReportField(machine, text, i);
        readPaths(machine, text);
        machine.hasTraceback = machine.hasTraceback || text.contains("Traceback (most");
        if (RE2::PartialMatch(text, logPattern("listed package"), &name, &version))
            machine.packages.try_emplace(normalPackageName(name), ReportedMachine::Stated{version, i});
        if (!machine.firstBuildError && lines[i].mark != LogLine::Mark::Probe
            && RE2::PartialMatch(text, logPattern("build error")) && !text.contains("ld returned")
            && !text.contains("cmTC_"))
            machine.firstBuildError = i;
    }
    return machine;
}

} // namespace ldscope
