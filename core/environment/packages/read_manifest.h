#pragma once

#include "core/environment/environment.h"
#include "core/source/open_following.h"

namespace ldscope {

// Takes the little that is wanted from an installer's long list of files, once for all analyses of a target. `read`
// turns the open file into a Result<T>. That must not depend on the path, since the file may have several.
template <class T, class Read>
Result<T> readManifest(const Environment& environment, const std::string& path, unsigned manner, Read read)
{
    return openFollowing(*environment.source, path).and_then([&](const auto& file) -> Result<T> {
        Error failure;
        const auto reading = environment.readings->kept<T>(*file, manner, [&]() -> std::shared_ptr<const T> {
            auto made = read(*file);
            if (made)
                return std::make_shared<const T>(*std::move(made));
            failure = made.error();
            return nullptr;
        });
        if (!reading)
            return std::unexpected(failure);
        return *reading;
    });
}

} // namespace ldscope
