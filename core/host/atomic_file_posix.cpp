#include "core/host/atomic_file.h"

#include "core/base/text.h"
#include "core/host/common_posix.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>

namespace ldscope {
namespace {

// These return 0 or an errno value.
int writeDirectly(const std::string& path, std::string_view bytes)
{
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    const int code = host::writeAll(descriptor, bytes);
    ::close(descriptor);
    return code;
}

int replace(const std::filesystem::path& path, std::string_view bytes, const struct stat* old)
{
    // Passing the limit would raise SIGXFSZ, which kills the process before it can tidy up.
    if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur)
        return EFBIG;
    const auto draft = path.parent_path() / fmt::format(".ldscope-{:08x}.tmp", std::random_device()());
    const int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    if (old != nullptr)
        ::fchmod(descriptor, old->st_mode & 0777U);
    int code = host::writeAll(descriptor, bytes);
    if (code == 0 && ::fsync(descriptor) != 0 && errno != EINVAL)
        code = errno;
    if (::close(descriptor) != 0 && code == 0)
        code = errno;
    if (code == 0 && ::rename(draft.c_str(), path.c_str()) != 0)
        code = errno;
    if (code != 0)
        ::unlink(draft.c_str());
    return code;
}

} // namespace

Result<void> writeFileAtomically(const std::string& path, std::string_view bytes)
{
    int code = 0;
    if (struct stat old{}; ::stat(path.c_str(), &old) != 0) {
        code = replace(path, bytes, nullptr);
    } else if (!S_ISREG(old.st_mode)) {
        code = writeDirectly(path, bytes);
    } else {
        std::error_code error;
        const auto real = std::filesystem::canonical(path, error);
        code = error ? error.value() : replace(real, bytes, &old);
    }
    if (code != 0)
        return fail(Error::Kind::Unreadable,
                    fmt::format("cannot write {}: {}", path, lowercase(std::generic_category().message(code))));
    return {};
}

} // namespace ldscope
