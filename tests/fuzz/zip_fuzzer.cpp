// An input is a zip archive, opened as a wheel and as a pack.
#include "core/base/paths.h"
#include "core/environment/stored/stored.h"
#include "core/environment/wheels/wheels.h"

#include <cstdlib>

using namespace ldscope;

namespace {

// An archive that was accepted must give all that it lists.
void readAll(const Source& source, const std::string& folder)
{
    for (const auto& entry : source.entries(folder)) {
        const auto path = joinPath(folder, entry.name);
        if (entry.kind == EntryKind::Directory)
            readAll(source, path);
        else if (entry.kind == EntryKind::File && !source.sha256(path))
            std::abort();
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const auto holder = overlay(nullptr, {mountBytes("/input.whl", {reinterpret_cast<const char*>(data), size})});
    if (const auto pack = openPacked(holder, "/input.whl", "input", {}))
        readAll(*pack->source, "/");
    const auto installed = findWheels(holder, "/input.whl", {}).and_then([&](std::vector<WheelFile> wheels) {
        return installAlone({.source = holder}, std::move(wheels), false, {});
    });
    if (installed && readEnvironment(*installed))
        readAll(*installed->source, "/");
    return 0;
}
