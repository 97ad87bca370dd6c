#include "core/environment/gpus.h"

#include "core/facts/gpu.h"
#include "core/facts/table.h"
#include "core/source/open_following.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>

namespace ldscope {
namespace {

auto driverFilesFor(std::string_view what)
{
    static const auto table = factTable("nvidia_driver_files");
    return table | std::views::filter([what](const FactRow& row) { return row.front() == what; });
}

// Empty if no file tells.
std::string toldByDriver(const Source& source, std::string_view what, std::string_view address = {})
{
    constexpr std::uint64_t longest = 4096;
    std::string value;
    for (const auto& row : driverFilesFor(what)) {
        const auto file = openFollowing(source, replaceAll(row.at(1), "{}", address));
        if (file && RE2::PartialMatch((*file)->readUpTo(longest).value_or(""), factPattern(row.at(2)), &value))
            break;
    }
    return value;
}

Strings gpuAddresses(const Source& source)
{
    Strings addresses;
    for (const auto& row : driverFilesFor("gpus")) {
        for (const auto& entry : source.entries(row.at(1)))
            if (entry.name.contains(':'))
                addresses.push_back(entry.name);
        if (source.isDirectory(row.at(1)))
            break;
    }
    return addresses;
}

void addGpuOnce(GpuMachine& machine, Gpu gpu)
{
    constexpr std::size_t mostModels = 64;
    if (machine.gpus.size() < mostModels && !std::ranges::contains(machine.gpus, gpu))
        machine.gpus.push_back(std::move(gpu));
}

} // namespace

std::string Gpu::label() const
{
    if (architecture != 0)
        return architectureName(architecture) + (model.empty() ? "" : fmt::format(" ({})", model));
    return (model.empty() ? "an NVIDIA GPU" : model) + (pciId.empty() ? "" : fmt::format(" (PCI id {})", pciId));
}

std::vector<Gpu> GpuMachine::known() const
{
    std::vector<Gpu> found;
    for (const auto& gpu : gpus)
        if (gpu.architecture != 0 && !std::ranges::contains(found, gpu.architecture, &Gpu::architecture))
            found.push_back(gpu);
    return found;
}

GpuMachine detectGpus(const Source& source)
{
    GpuMachine machine{.driver = toldByDriver(source, "driver")};
    for (const auto& address : machine.driver.empty() ? Strings() : gpuAddresses(source)) {
        Gpu gpu{.model = toldByDriver(source, "model", address), .pciId = toldByDriver(source, "id", address)};
        gpu.architecture = architectureOfPciDevice(gpu.pciId);
        addGpuOnce(machine, std::move(gpu));
    }
    return machine;
}

GpuMachine gpusOfListing(std::string_view text)
{
    static const RE2 row(R"(\s*(.+), *([^,]+), *(\d+\.[\d.]+)\s*)");
    GpuMachine machine;
    for (const auto line : split(text, ';'))
        if (std::string model, capability; RE2::FullMatch(line, row, &model, &capability, &machine.driver))
            addGpuOnce(machine, {.architecture = parseArchitecture(capability).value_or(0), .model = model});
    return machine;
}

} // namespace ldscope
