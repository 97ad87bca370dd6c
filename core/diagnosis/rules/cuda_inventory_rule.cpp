#include "core/base/paths.h"
#include "core/diagnosis/cuda_releases.h"
#include "core/diagnosis/cuda_survey.h"
#include "core/diagnosis/rule.h"
#include "core/environment/platform_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// How the loader answered each request for a CUDA library, in the loads that some code makes.
struct Requests {
    std::map<std::string, SearchRule> loaded; // by real path
    Strings missing;
    Strings missingIfUsed;
};

Requests requestsFor(const RuleContext& context)
{
    Requests requests;
    for (const auto& binary : context.analysis().binaries) {
        if (!binary.object || (binary.need == Need::Unused && binary.role != Role::Extension))
            continue;
        for (const auto& edge : binary.object->edges) {
            if (edge.broken() && isCudaLibrary(edge.name)) {
                addUnique(binary.need == Need::Always ? requests.missing : requests.missingIfUsed, edge.name);
            } else if (edge.state == Edge::State::Resolved && isCudaLibrary(edge.name)) {
                auto& rule =
                    requests.loaded.try_emplace(context.realPath(edge.target), SearchRule::AlreadyLoaded).first->second;
                if (rule == SearchRule::AlreadyLoaded && !edge.candidates.empty())
                    rule = edge.candidates.back().rule;
            }
        }
    }
    return requests;
}

// How each was told is worth a line only where they disagree.
void addBuilds(Strings& rows, const Environment& environment, const std::vector<CudaBuild>& builds)
{
    const auto agrees = [&](const CudaBuild& build) { return build.target() == builds.front().target(); };
    Strings labels;
    for (const auto& build : builds)
        labels.push_back(environment.package(build.package).label());
    if (builds.size() > 1 && std::ranges::all_of(builds, agrees)) {
        rows.push_back(
            fmt::format("{} were built for {}", listInWords(labels, labels.size()), builds.front().target()));
        return;
    }
    for (std::size_t i = 0; i < builds.size(); ++i)
        rows.push_back(fmt::format("{} was built for {}: {}", labels[i], builds[i].target(), builds[i].shownBy));
}

// The environment's own copies are what everyone expects, so only those from elsewhere are named.
void addLoaded(Strings& rows, const RuleContext& context, const Requests& requests)
{
    std::map<std::pair<std::string, SearchRule>, Strings> outside;
    std::size_t own = 0;
    for (const auto& [path, rule] : requests.loaded) {
        if (const auto id = context.analysis().find(path);
            id != BinaryId::None && context.analysis().binary(id).inTarget)
            ++own;
        else
            outside[{std::string(parentPath(path)), rule}].emplace_back(fileName(path));
    }
    if (own > 0)
        rows.push_back(fmt::format("Loaded from the environment: {}{}", counted(own, "CUDA library", "CUDA libraries"),
                                   outside.empty() ? ", and none from elsewhere" : ""));
    for (const auto& [place, names] : outside)
        rows.push_back(fmt::format("Loaded from {} ({}): {}", place.first,
                                   place.second == SearchRule::AlreadyLoaded ? "preloaded" : nameOf(place.second),
                                   join(names, ", ")));
}

std::set<std::string> cudnnCopies(const RuleContext& context, const std::vector<CudaToolkit>& toolkits)
{
    const auto& environment = context.environment();
    const auto& source = *environment.source;
    Strings folders;
    for (const auto& toolkit : toolkits)
        folders.insert(folders.end(), toolkit.libraryFolders.begin(), toolkit.libraryFolders.end());
    if (environment.platform.os == Os::Linux && environment.platform.hasSystem)
        for (auto& folder : systemLibraryFolders(source, environment.platform))
            folders.push_back(std::move(folder));
    if (const auto path = environment.variables.find("LD_LIBRARY_PATH"); path != environment.variables.end())
        for (const auto folder : split(path->second, ':'))
            folders.push_back(joinPath(environment.workingDirectory, folder));

    std::set<std::string> copies;
    const auto consider = [&](const std::string& path) {
        if (const auto name = fileName(path); name.starts_with("libcudnn.so") || matchesGlob("cudnn64_*.dll", name))
            if (const auto real = source.realPath(path))
                copies.insert(*real);
    };
    std::ranges::for_each(environment.files, consider);
    for (const auto& folder : folders)
        for (const auto& entry : source.entries(folder))
            if (entry.name.starts_with("libcudnn"))
                consider(joinPath(folder, entry.name));
    return copies;
}

std::string describeCudnn(const RuleContext& context, const std::string& path, bool loaded)
{
    const auto owner = context.simulation().ownership().ownerOf(path);
    return fmt::format("cuDNN: {}{}{}", context.analysis().display(path),
                       owner == PackageId::None ? "" : ", from " + context.environment().package(owner).label(),
                       loaded ? "; this copy loads" : "");
}

std::string describeDriver(const RuleContext& context, const std::optional<NvidiaDriver>& driver)
{
    const auto& platform = context.environment().platform;
    if (platform.os != Os::Linux || !platform.hasSystem)
        return "Driver and toolkits: unknown, as the target does not hold a Linux system's files";
    if (!driver)
        return "Driver: none, so nothing runs on a GPU here";
    return fmt::format("Driver: {}{}", driver->version.empty() ? "" : driver->version + ", in ", driver->path);
}

void survey(RuleContext& context)
{
    const auto& environment = context.environment();
    const auto builds = findCudaBuilds(context);
    const auto requests = requestsFor(context);
    const auto forGpu = [](const CudaBuild& build) { return !build.majors.empty(); };
    if (std::ranges::none_of(builds, forGpu) && requests.loaded.empty() && requests.missing.empty())
        return;

    Strings rows;
    addBuilds(rows, environment, builds);
    const bool seesSystem = environment.platform.os == Os::Linux && environment.platform.hasSystem;
    const auto driver = seesSystem ? findNvidiaDriver(context) : std::nullopt;
    rows.push_back(describeDriver(context, driver));
    const auto toolkits = findCudaToolkits(environment);
    for (const auto& toolkit : toolkits)
        rows.push_back(
            fmt::format("Toolkit: {}{}{}{}", toolkit.version.empty() ? "" : "CUDA " + toolkit.version + ", in ",
                        toolkit.root, toolkit.lacks.empty() ? "" : ", without " + listInWords(toolkit.lacks),
                        toolkits.size() > 1 && &toolkit == &toolkits.front() ? "; a build takes this one" : ""));
    for (const auto& path : cudnnCopies(context, toolkits))
        rows.push_back(describeCudnn(context, path, requests.loaded.contains(path)));
    addLoaded(rows, context, requests);

    if (!requests.missing.empty())
        rows.push_back("Missing to import: " + listInWords(requests.missing, 8));
    if (!requests.missingIfUsed.empty())
        rows.push_back("Missing for optional parts: " + listInWords(requests.missingIfUsed, 8));
    const auto* torch = torchAmong(builds);
    const auto build = std::ranges::find_if(
        builds, [&](const CudaBuild& one) { return forGpu(one) && (torch == nullptr || &one == torch); });
    if (seesSystem && build != builds.end()) {
        const auto obstacle = obstacleToCompiling(*build, toolkits);
        rows.push_back(fmt::format("To compile an extension for {}: {}", build->target(),
                                   obstacle.empty() ? "the toolkit is complete" : obstacle));
    }
    context.addInventory("CUDA", std::move(rows));
}

} // namespace

Rule cudaInventoryRule()
{
    return {.precedence = Precedence::Fallback, .survey = survey};
}

} // namespace ldscope
