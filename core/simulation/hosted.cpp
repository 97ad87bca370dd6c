#include "core/simulation/hosted.h"

#include "core/base/paths.h"

#include <algorithm>

namespace ldscope {
namespace {

bool isExportedByAProgram(const Simulation& simulation, std::string_view symbol)
{
    for (std::size_t i = 0; i < simulation.ownCount(); ++i) {
        const auto& file = simulation.catalog().binary(static_cast<BinaryId>(i));
        if ((file.kind == BinaryKind::Executable || file.kind == BinaryKind::PieExecutable)
            && file.findExport(symbol) != nullptr)
            return true;
    }
    return false;
}

} // namespace

bool isSystemFile(const Environment& environment, std::string_view path)
{
    static constexpr std::array folders{"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/libexec"};
    return environment.platform.hasLinuxSystem() && path != environment.focus
        && std::ranges::any_of(folders, [&](std::string_view folder) { return isInside(path, folder); });
}

bool mayHaveHost(Simulation& simulation, BinaryId file, const Load& load)
{
    const auto& environment = simulation.environment();
    const auto& path = simulation.catalog().path(file);
    const bool ofSystem = isSystemFile(environment, path);
    const auto hostCanSupply = [&](const Failure& failure) {
        switch (failure.kind) {
        case Failure::Kind::SymbolMissing:
            return failure.file == BinaryId::None && (ofSystem || isExportedByAProgram(simulation, failure.name));
        case Failure::Kind::LibraryMissing:
            return ofSystem && std::ranges::contains(environment.files, failure.name, fileName);
        case Failure::Kind::StaticTls: // a program that links the library has room for it
            return ofSystem;
        default:
            return false;
        }
    };
    return path != environment.focus && !load.failures.empty() && std::ranges::all_of(load.failures, hostCanSupply);
}

} // namespace ldscope
