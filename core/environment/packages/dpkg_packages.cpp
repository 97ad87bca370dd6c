#include "core/base/paths.h"
#include "core/environment/packages/packages.h"

#include <algorithm>

namespace ldscope {
namespace {

constexpr std::string_view listFolder = "/var/lib/dpkg/info";

// With a merged /usr, dpkg still lists many files under /lib.
std::string_view withoutUsr(std::string_view path)
{
    return path.starts_with("/usr/") ? path.substr(4) : path;
}

std::string_view packageOfList(std::string_view name)
{
    return name.substr(0, std::min(name.find(':'), name.rfind('.')));
}

// dpkg has no index from files to packages, only a list of files for each of thousands of packages. Debian names a
// library's package after its soname, so the lists are read in the order of this score, until all files are found.
std::size_t ownerLikelihood(std::string_view package, const Strings& hints)
{
    std::size_t best = package == "libc6" ? 100 : 0;
    for (const auto& hint : hints)
        best = std::max(best, static_cast<std::size_t>(std::ranges::mismatch(package, hint).in1 - package.begin()));
    return package.ends_with("-dev") ? 0 : best + (package == "zlib1g" ? 50 : 0);
}

std::string dpkgVersionOf(std::string_view status, const std::string& package)
{
    const auto header = "Package: " + package + "\n";
    const auto start = status.starts_with(header) ? 0 : status.find("\n" + header);
    const auto at = status.find("\nVersion: ", start);
    if (at == std::string_view::npos)
        return {};
    const auto rest = status.substr(at + 10);
    return std::string(rest.substr(0, rest.find('\n')));
}

} // namespace

StringMap<PackageId> findDpkgOwners(Environment& environment, const Strings& realPaths)
{
    const auto& source = *environment.source;
    StringMap<std::string> wanted;
    Strings hints;
    for (const auto& path : realPaths) {
        const auto shortPath = withoutUsr(path);
        if (shortPath.starts_with("/lib") || shortPath.starts_with("/bin/")) {
            wanted.emplace(shortPath, path);
            addUnique(hints, lowercase(fileName(path)).substr(0, 10));
        }
    }
    std::vector<std::pair<std::size_t, std::string>> lists;
    if (!wanted.empty())
        for (const auto& entry : source.entries(listFolder))
            if (entry.name.ends_with(".list"))
                lists.emplace_back(ownerLikelihood(packageOfList(entry.name), hints), entry.name);
    std::ranges::stable_sort(lists, std::greater<>(), [](const auto& list) { return list.first; });

    StringMap<PackageId> owners;
    const auto status = lists.empty() ? "" : source.readText("/var/lib/dpkg/status").value_or("");
    for (const auto& [score, name] : lists) {
        if (wanted.empty())
            break;
        const auto listPath = joinPath(listFolder, name);
        const auto text = source.readText(listPath).value_or("");
        Package package{
            .name = std::string(packageOfList(name)), .installer = Installer::Dpkg, .metadataPath = listPath};
        for (const auto line : lines(text)) {
            if (const auto found = wanted.find(withoutUsr(line)); found != wanted.end()) {
                package.nativeFiles.push_back(found->second);
                wanted.erase(found);
            }
        }
        if (package.nativeFiles.empty())
            continue;
        package.version = dpkgVersionOf(status, package.name);
        environment.packages.push_back(std::move(package));
    }
    // In an order that does not depend on the guesses above.
    const auto first = std::ranges::find(environment.packages, Installer::Dpkg, &Package::installer);
    std::ranges::sort(first, environment.packages.end(), {}, &Package::name);
    for (auto package = first; package != environment.packages.end(); ++package)
        for (const auto& path : package->nativeFiles)
            owners.emplace(path, static_cast<PackageId>(package - environment.packages.begin()));
    return owners;
}

} // namespace ldscope
