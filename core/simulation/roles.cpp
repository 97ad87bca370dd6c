#include "core/simulation/roles.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/simulation/python_abi.h"

#include <algorithm>

namespace ldscope {
namespace {

std::string_view suffixOf(std::string_view path)
{
    const auto name = fileName(path);
    return name.substr(stemOf(name).size());
}

// ".so", ".pyd", or one of them after a tag. "MPI.mpich.cpython-311-….so" has more, and is no module.
bool isModuleSuffix(std::string_view suffix)
{
    return suffix == ".so" || suffix == ".pyd"
        || (std::ranges::count(suffix, '.') == 2 && hasAbiTag(suffix)
            && isLibraryName(std::string("x").append(suffix)));
}

bool exportsAnyInit(const Binary& binary)
{
    return std::ranges::any_of(binary.exports, [](const Export& symbol) {
        return symbol.name.starts_with("PyInit_") || symbol.name.starts_with("_PyInit_");
    });
}

Role roleOf(const BinaryResult& binary, std::string_view module)
{
    const auto& facts = *binary.facts;
    const auto name = fileName(binary.path);
    if (facts.format == Format::Archive)
        return Role::Archive;
    if (facts.kind == BinaryKind::Executable || facts.kind == BinaryKind::PieExecutable)
        return isLibraryName(name) && hasAbiTag(name) ? Role::Extension : Role::Executable;
    if (!isModuleSuffix(suffixOf(name)))
        return hasAbiTag(name) ? Role::Plugin : Role::Library;
    if (hasInitFunction(facts, module.empty() ? stemOf(name) : module))
        return Role::Extension;
    // A tag alone proves nothing: setuptools also puts one on libraries that are meant for ctypes.
    if (hasAbiTag(name))
        return facts.defect != Defect::None || exportsAnyInit(facts) ? Role::Extension : Role::Plugin;
    return module.contains('.') && !name.starts_with("lib") ? Role::Plugin : Role::Library;
}

} // namespace

BinaryResult describeBinary(Simulation& simulation, BinaryId binary)
{
    const auto& catalog = simulation.catalog();
    BinaryResult result{.path = catalog.path(binary),
                        .facts = catalog.shared(binary),
                        .inTarget = static_cast<std::size_t>(binary) < simulation.ownCount(),
                        .package = simulation.ownership().ownerOf(catalog.path(binary))};
    auto module = simulation.modules().nameOfFile(result.path);
    // The finder of an editable install can give a file in a build folder any name.
    const auto place = joinPath(parentPath(result.path), stemOf(fileName(result.path)));
    for (const auto& [name, mapped] : simulation.environment().editableModules)
        if (mapped == place)
            module = name;
    result.role = binary == simulation.interpreter() ? Role::Interpreter : roleOf(result, module);
    if (result.role == Role::Extension)
        result.module = std::move(module);
    return result;
}

ModuleId ownPackageOf(Simulation& simulation, const BinaryResult& binary)
{
    auto& modules = simulation.modules();
    const auto isPackage = [&](ModuleId id) {
        return modules.at(id).kind == Module::Kind::Package && !modules.at(id).standard;
    };
    const auto& roots = simulation.environment().importPath;
    // The file's own name, and folders such as .dylibs, need not be importable.
    std::string name;
    for (auto path = std::string_view(binary.path); name.empty() && path.size() > 1; path = parentPath(path)) {
        if (std::ranges::contains(roots, path))
            break;
        name = modules.nameOfFile(joinPath(parentPath(path), "__init__.py"));
    }
    if (simulation.environment().editableModules.contains(binary.module))
        name = binary.module;
    for (std::size_t end = 0; end < name.size();) {
        end = std::min(name.find('.', end + 1), name.size());
        if (const auto id = modules.find(std::string_view(name).substr(0, end)); isPackage(id))
            return id;
    }

    if (binary.package != PackageId::None) {
        const auto& owner = simulation.environment().package(binary.package);
        const auto likely = replaceAll(normalPackageName(owner.distribution), "-", "_");
        auto names = owner.topLevel;
        std::ranges::stable_partition(names, [&](const std::string& top) { return lowercase(top) == likely; });
        for (const auto& top : names)
            if (isPackage(modules.find(top)))
                return modules.find(top);
    }
    if (binary.module.empty() || isSpareStandardModule(modules, binary))
        return ModuleId::None;
    const auto self = modules.find(binary.module);
    return modules.at(self).standard || !modules.at(self).native ? ModuleId::None : self;
}

bool isSpareStandardModule(Modules& modules, const BinaryResult& binary)
{
    if (std::ranges::count(binary.module, '.') != 1)
        return false;
    const auto& folder = modules.at(modules.at(modules.find(binary.module)).parent);
    return folder.kind == Module::Kind::Namespace && modules.at(modules.find(lastPartOf(binary.module))).standard;
}

bool hasForeignTag(const Modules& modules, const BinaryResult& binary)
{
    return !binary.module.empty() && !modules.isExtensionSuffix(suffixOf(binary.path));
}

bool suitsPlatform(const Platform& platform, const BinaryResult& binary)
{
    const auto name = lowercase(fileName(binary.path));
    if (binary.role == Role::Extension || binary.facts->format == platform.format())
        return true;
    if (name.ends_with(".dll") || name.ends_with(".pyd") || name.ends_with(".exe"))
        return platform.os == Os::Windows;
    return name.ends_with(".dylib") ? platform.os == Os::MacOs
                                    : platform.os != Os::Windows && binary.role != Role::Executable;
}

} // namespace ldscope
