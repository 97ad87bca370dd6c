#include "core/diagnosis/reported_failure.h"

#include "core/base/paths.h"

namespace ldscope {

std::string ReportedMachine::versionOf(std::string_view package) const
{
    const auto found = packages.find(normalPackageName(package));
    return found == packages.end() ? "" : found->second.value;
}

std::string ReportedMachine::label(std::string_view package) const
{
    const auto version = versionOf(package);
    return std::string(package) + (version.empty() ? "" : " " + version);
}

std::string ReportedFailure::missingModule() const
{
    return detail.empty() || module.empty() ? module + detail : module + "." + detail;
}

bool ReportedFailure::lacksVersion() const
{
    return symptom == Symptom::VersionNotFound || (symptom == Symptom::UndefinedSymbol && !version.empty());
}

std::string ReportedFailure::versionedLibrary() const
{
    // NVIDIA names its symbol versions after the library.
    return library.empty() && version.contains(".so") ? version : leafOf(library);
}

std::string pathInSitePackages(std::string_view path)
{
    const auto plain = normalPath(replaceAll(path, "\\", "/"));
    constexpr std::string_view folder = "-packages/";
    const auto at = plain.rfind(folder);
    return at == std::string::npos ? std::string{} : plain.substr(at + folder.size());
}

std::string leafOf(std::string_view path)
{
    return std::string(path.substr(path.find_last_of("/\\") + 1));
}

std::string shortPath(std::string_view path)
{
    auto inside = pathInSitePackages(path);
    return inside.empty() ? leafOf(path) : inside;
}

} // namespace ldscope
