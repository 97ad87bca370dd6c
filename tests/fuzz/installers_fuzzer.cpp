// An input is what an installer printed, or a project's manifest, lock or list of requirements.
#include "core/diagnosis/commands/remedy.h"
#include "core/environment/installation/projects.h"
#include "core/environment/installation/requirement_lists.h"
#include "core/fix/indexes/conda_listing.h"
#include "core/fix/indexes/run_installer.h"
#include "core/fix/release_order.h"
#include "core/source/overlay_source.h"

using namespace ldscope;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string text(reinterpret_cast<const char*>(data), size);
    std::vector<Mount> mounts;
    for (const auto* path : {"/p/pyproject.toml", "/p/poetry.lock", "/p/requirements.txt", "/p/.venv/pyvenv.cfg"})
        mounts.push_back(mountBytes(path, text));
    const auto environment =
        readEnvironment({.source = overlay(nullptr, std::move(mounts)), .path = "/p/.venv"}).value();
    readLock(*environment.source, environment.installation.project.value());
    installCommands(environment, {{"a", "==1"}}, InstallMode::Only);
    notesOnChanging(environment, {{"a", "==1"}}, true);
    manifestInBrief(text);
    requirementListInBrief("/environment.yml", text);

    const auto views = lines(text);
    const Strings printed(views.begin(), views.end());
    fixing::inLikelyOrder(fixing::readCondaListing(printed, "a").releases, environment, {});
    std::ignore = fixing::installerFailure("pip", "list", printed);
    fixing::announcedSize(text);
    return 0;
}
