#include "core/link/advice.h"
#include "core/source/overlay_source.h"

using namespace ldscope;

// The input is an archive, an object or a linker script, and goes through the whole of a link.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const auto source = overlay(nullptr, {mountBytes("/input", {reinterpret_cast<const char*>(data), size})});
    const auto command = linking::parseLinkCommand(*source, {"ld", "-u", "main", "input"}, "/");
    const auto link = linking::replayLink(source, command.value(), false);
    if (!link || !linking::advise(**link, {{"ops::mul", "a_name_longer_than_a_vector"}}))
        return 0;
    for (const auto id : (*link)->members())
        (*link)->reason((*link)->chain(id).front());
    return 0;
}
