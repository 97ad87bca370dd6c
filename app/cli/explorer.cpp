#include "app/cli/explorer.h"

#include "core/base/paths.h"
#include "core/host/terminal.h"
#include "core/host/this_process.h"

#include <algorithm>

namespace ldscope::cli {

bool canShowExplorer(const Strings& arguments)
{
    const auto asks = [&](std::string_view flag) {
        return std::ranges::any_of(arguments, [&](const std::string& word) { return word.starts_with(flag); });
    };
    return !asks("--json") && (host::hasDisplay() || asks("--screenshot"));
}

Error startExplorer(Strings arguments)
{
    const auto program = joinPath(parentPath(host::executablePath()), "ldscope-gui");
    arguments.insert(arguments.begin(), program);
    host::replaceProcess(std::move(arguments));
    return {Error::Kind::NotFound, "the explorer, " + program + ", is not installed"};
}

} // namespace ldscope::cli
