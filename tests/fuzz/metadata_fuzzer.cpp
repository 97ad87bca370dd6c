#include "core/analysis/analysis.h"
#include "core/environment/packages/packages.h"
#include "core/environment/packages/requirements.h"
#include "core/source/overlay_source.h"

using namespace ldscope;

// The input holds an environment's text files, parted by form feeds, in the order of `paths`.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    static constexpr std::array paths{"/e/conda-meta/a-1-0.json",
                                      "/e/lib/python3.11/site-packages/b-1.dist-info/METADATA",
                                      "/e/lib/python3.11/site-packages/b-1.dist-info/RECORD",
                                      "/e/lib/python3.11/site-packages/b-1.dist-info/WHEEL",
                                      "/e/lib/python3.11/site-packages/b-1.dist-info/direct_url.json",
                                      "/e/lib/python3.11/site-packages/b.pth",
                                      "/e/lib/python3.11/site-packages/__editable___b_finder.py",
                                      "/e/lib/python3.11/site-packages/b/__init__.py",
                                      "/var/lib/dpkg/status",
                                      "/var/lib/dpkg/info/c.list",
                                      "/e/pyvenv.cfg"};
    const auto texts = split({reinterpret_cast<const char*>(data), size}, '\f');
    std::vector mounts{mountBytes("/e/lib/python3.11/site-packages/b/_c.so", "")};
    for (std::size_t i = 0; i < std::min(texts.size(), paths.size()); ++i)
        mounts.push_back(mountBytes(paths.at(i), std::string(texts[i])));
    if (const auto analysis = analyze({.source = overlay(nullptr, std::move(mounts)), .path = "/e"}, {})) {
        auto environment = (*analysis)->environment;
        findDpkgOwners(environment, {"/usr/lib/libc.so"});
    }
    if (texts.size() > 1)
        isInRange(texts[0], texts[1]);
    return 0;
}
