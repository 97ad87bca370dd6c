#include "core/host/same_file.h"

#include "core/host/filesystem_path.h"

namespace ldscope::host {

bool isSameFile(const std::string& one, const std::string& other)
{
    std::error_code absent;
    return std::filesystem::equivalent(filesystemPath(one), filesystemPath(other), absent);
}

} // namespace ldscope::host
