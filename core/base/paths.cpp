#include "core/base/paths.h"

#include "core/base/text.h"

namespace ldscope {

std::string_view fileName(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

std::string_view parentPath(std::string_view path)
{
    const auto slash = path.rfind('/');
    if (slash == std::string_view::npos)
        return {};
    return path.substr(0, slash == 0 ? 1 : slash);
}

std::string joinPath(std::string_view folder, std::string_view name)
{
    if (name.starts_with('/') || folder.empty())
        return std::string(name);
    std::string path;
    path.reserve(folder.size() + name.size() + 1);
    path = folder;
    if (!folder.ends_with('/') && !name.empty())
        path += '/';
    return path.append(name);
}

std::string normalPath(std::string_view path)
{
    const bool absolute = path.starts_with('/');
    std::vector<std::string_view> kept;
    for (const auto part : split(path, '/')) {
        if (part == ".." && !kept.empty() && kept.back() != "..")
            kept.pop_back();
        else if (!part.empty() && part != "." && (part != ".." || !absolute))
            kept.push_back(part);
    }
    std::string result;
    for (const auto part : kept)
        result.append(absolute || !result.empty() ? "/" : "").append(part);
    if (result.empty())
        return absolute ? "/" : ".";
    return result;
}

bool isInside(std::string_view path, std::string_view folder)
{
    return !folder.empty() && path.starts_with(folder)
        && (folder.ends_with('/') || path.size() == folder.size() || path[folder.size()] == '/');
}

std::string_view relativeTo(std::string_view path, std::string_view folder)
{
    if (!isInside(path, folder))
        return path;
    if (path.size() == folder.size())
        return ".";
    return path.substr(folder.size() + (folder.ends_with('/') ? 0 : 1));
}

bool isOnDrive(std::string_view path)
{
    return matchesGlob("/[A-Za-z]:", path.substr(0, 3)) && (path.size() == 3 || path[3] == '/');
}

} // namespace ldscope
