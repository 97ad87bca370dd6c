#include "core/simulation/python_abi.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {

bool isPythonApi(std::string_view symbol)
{
    if (symbol.starts_with('_'))
        symbol.remove_prefix(1);
    return symbol.size() > 2 && symbol.starts_with("Py")
        && (symbol[2] == '_' || (symbol[2] >= 'A' && symbol[2] <= 'Z'));
}

std::string pythonOfDll(std::string_view name)
{
    const auto lower = lowercase(name);
    if (!matchesGlob("python[23][0-9]*.dll", lower))
        return {};
    return std::string{lower[6], '.'} + lower.substr(7, lower.size() - 11);
}

std::string_view lastPartOf(std::string_view module)
{
    return module.substr(module.rfind('.') + 1);
}

std::string initFunctionOf(std::string_view module, Format format)
{
    const auto leaf = lastPartOf(module);
    if (std::ranges::any_of(leaf, [](unsigned char c) { return c >= 0x80; }))
        return {};
    return fmt::format("{}PyInit_{}", format == Format::MachO ? "_" : "", leaf);
}

bool hasInitFunction(const Binary& binary, std::string_view module)
{
    const auto name = initFunctionOf(module, binary.format);
    if (name.empty())
        return std::ranges::any_of(binary.exports,
                                   [](const Export& symbol) { return symbol.name.contains("PyInitU_"); });
    return binary.findExport(name) != nullptr
        || binary.findExport(replaceAll(name, "PyInit_", "PyModExport_")) != nullptr;
}

} // namespace ldscope
