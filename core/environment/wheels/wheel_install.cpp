#include "core/base/paths.h"
#include "core/environment/platform_detection.h"
#include "core/environment/wheels/wheels.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

// Laid out as in a real prefix, because search paths such as $ORIGIN/../../.. count on that.
std::string emptySitePackages(const WheelChoice& choice)
{
    if (choice.platform && choice.platform->os == Os::Windows)
        return "/ldscope-wheels/Lib/site-packages";
    return fmt::format("/ldscope-wheels/lib/python{}/site-packages",
                       choice.interpreter ? choice.interpreter->version : "3");
}

} // namespace

Result<Target> installAlone(Target target, std::vector<WheelFile> wheels, bool onSystem, const Job& job)
{
    const auto offered = wheels.size();
    auto choice = chooseWheels({std::move(wheels), target.platform, {}});
    if (!choice)
        return fail(choice.error().kind, fmt::format("{}: {}", target.label, choice.error().message));
    const auto sitePackages = emptySitePackages(*choice);
    std::vector<Mount> mounts;
    for (const auto& wheel : choice->wheels) {
        const auto opened = openWheel(target.source, wheel, job);
        if (!opened)
            return std::unexpected(opened.error());
        std::ranges::move(opened->layOut({}, sitePackages), std::back_inserter(mounts));
    }

    Target installed{.source = overlay(onSystem ? target.source : nullptr, std::move(mounts)),
                     .path = sitePackages,
                     .label = target.label,
                     .platform = choice->platform,
                     .wheels = true};
    if (onSystem && installed.platform && !target.platform) {
        installed.platform->hasSystem = true;
        installed.platform->version.clear(); // the system's own files tell
    }
    // Otherwise the system libraries would be assumed, and a wheel for another CPU would pass.
    if (onSystem && installed.platform && installed.platform->os == Os::Linux
        && !detectPlatform(installed, {.source = installed.source}).hasSystem)
        return fail(Error::Kind::Invalid,
                    fmt::format("{}: it is for {}, and the sysroot has no such C library", target.label,
                                describe(*installed.platform)));
    if (const auto& python = choice->interpreter)
        installed.pythonVersion = python->version + (python->freeThreaded ? "t" : "");
    if (choice->wheels.size() < offered) {
        Strings names;
        for (const auto& wheel : choice->wheels)
            names.emplace_back(fileName(wheel.path));
        installed.label += fmt::format(" ({} of its {} wheels: {})", names.size(), offered, listInWords(names));
    }
    return installed;
}

} // namespace ldscope
