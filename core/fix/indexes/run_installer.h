#pragma once

#include "core/fix/indexes/release_index.h"

namespace ldscope::fixing {

struct InstallerOutput {
    bool succeeded = false;
    Strings lines; // stdout and stderr together
};

// With `allows`, it watches for the line that announces a download's size.
Result<InstallerOutput> runInstaller(const InstallerProgram& program, const Strings& arguments, const Job& job,
                                     const SizeCheck& allows = {});

// Says in one sentence why `installer` could not do `what`, such as "list torch", and quotes the line that tells.
std::unexpected<Error> installerFailure(std::string_view installer, std::string_view what, const Strings& lines);
bool isRefusedLogin(std::string_view line);

// The size in "Downloading torch-2.1.0-….whl (670.2 MB)", as pip and uv write it.
std::optional<std::uint64_t> announcedSize(std::string_view line);

} // namespace ldscope::fixing
