#include "core/analysis/protect_inputs.h"

#include "core/analysis/typed_paths.h"
#include "core/base/paths.h"
#include "core/environment/layout.h"
#include "core/environment/stored/stored.h"
#include "core/host/same_file.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

// The host cannot compare every two files, as on some network drives. Equal paths need no such question.
bool isSame(const std::string& one, const std::string& other)
{
    return one == other || host::isSameFile(one, other);
}

bool liesIn(const std::string& path, const std::string& folder)
{
    for (auto above = parentPath(path); above.size() > 1; above = parentPath(above))
        if (isSame(std::string(above), folder))
            return true;
    return folder == "/";
}

} // namespace

Result<void> protectInputs(const std::string& output, const Strings& inputs)
{
    const TypedPaths paths;
    const auto path = paths.real(output).value_or("");
    const auto old = paths.files->open(path);
    if (!old || (*old)->size() == 0)
        return {};
    for (const auto& typed : inputs) {
        const auto input = typed.empty() ? "" : paths.real(typed).value_or("");
        if (isSame(input, path))
            return fail(Error::Kind::Invalid,
                        fmt::format("{} is an input, and is left as it is: choose another name", output));
        if (liesIn(path, input) && !isSnapshot(**old))
            return fail(Error::Kind::Invalid,
                        fmt::format("{} is a file of {}, and is left as it is: choose another name", output, typed));
    }
    return {};
}

Strings inputsOf(const Request& request, const Target& target)
{
    const TypedPaths paths(request.caller);
    auto typed = request.withWheels;
    typed.insert(typed.end(), {request.target, request.sysroot, request.sdk});
    Strings inputs;
    for (const auto& path : typed)
        if (!path.empty())
            inputs.push_back(paths.absolute(path));
    // The target may have been typed as a name. With packages laid over it, it is no longer called local.
    if (target.isLocal || (!request.withWheels.empty() && request.sysroot.empty() && !target.image)) {
        inputs.push_back(target.path);
        // A Python stands for its whole environment.
        if (isPythonProgramName(fileName(target.path)))
            if (const auto layout = layoutOfProgram(*paths.files, target.path))
                inputs.push_back(layout->prefix);
    }
    if (target.image)
        inputs.push_back(target.image->file);
    return inputs;
}

} // namespace ldscope
