#include "core/link/advice.h"
#include "core/link/needed_names.h"
#include "core/source/overlay_source.h"

using namespace ldscope;

// The input is a pasted command, a response file, a list of names and machine code. No compiler is run.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string text(reinterpret_cast<const char*>(data), size);
    const auto source = overlay(nullptr, {mountBytes("/text", text), mountBytes("/libx.a", "!<arch>\n")});
    for (const Strings& words : {Strings{text}, {"cc", "@text"}, {"link.exe", "@text"}}) {
        const auto link = linking::parseLinkCommand(*source, words, "/").and_then([&](const auto& command) {
            return linking::replayLink(source, command, false);
        });
        if (link)
            linking::commandLine(**link, linking::advise(**link, {{"name"}}).value().proposal);
    }
    linking::namesInList(text);
    linking::namesInTorchScript(text);
    linking::storedStrings(text);
    return 0;
}
