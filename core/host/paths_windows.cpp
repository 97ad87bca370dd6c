#include "core/base/byte_view.h"
#include "core/base/paths.h"
#include "core/host/common_windows.h"
#include "core/host/filesystem_path.h"
#include "core/host/native_paths.h"

#include <cstring>

namespace ldscope::host {
namespace {

bool isOnShare(std::string_view path)
{
    return path.starts_with("/UNC/");
}

std::wstring fullPath(std::string_view native)
{
    const auto wide = toWide(native);
    return textFrom([&](wchar_t* text, DWORD size) { return ::GetFullPathNameW(wide.c_str(), size, text, nullptr); });
}

} // namespace

std::string pathFromNative(std::string_view native)
{
    auto path = replaceAll(native, "\\", "/");
    if (path.starts_with("//./")) // a device or a pipe
        return path;
    // \folder and C:folder are relative to the current drive, and to the current folder of a drive.
    const bool isPrefixed = path.starts_with("//?/") || path.starts_with("/?\?/");
    const bool isRooted = path.starts_with('/') && !path.starts_with("//") && !isOnDrive(path) && !isOnShare(path);
    if (isPrefixed)
        path.erase(0, 3);
    else if (isRooted || (matchesGlob("[A-Za-z]:*", path) && !isOnDrive("/" + path)))
        path = replaceAll(fromWide(fullPath(native)), "\\", "/");
    if (path.starts_with("//"))
        path.replace(0, 1, "/UNC");
    else if (isOnDrive("/" + path))
        path.insert(0, "/");
    if (isOnDrive(path) && path[1] >= 'a')
        path[1] = static_cast<char>(path[1] - 'a' + 'A');
    if (isOnDrive(path) && path.size() == 4)
        path.pop_back();
    return path;
}

std::string nativePath(std::string_view path)
{
    if (isOnDrive(path))
        return replaceAll(path.substr(1), "/", "\\") + (path.size() == 3 ? "\\" : "");
    return isOnShare(path) ? "\\" + replaceAll(path.substr(4), "/", "\\") : std::string(path);
}

// After the prefix \\?\, Windows takes every name as it is: aux.py is then a file, and not the serial port.
std::wstring systemPath(const std::string& path)
{
    if (path.contains('\0'))
        return {};
    const bool isOwn = path.starts_with('/') && !path.starts_with("//");
    const auto whole = isOwn ? path : pathFromNative(fromWide(fullPath(path)));
    if (whole.starts_with("//./"))
        return toWide(replaceAll(whole, "/", "\\"));
    const auto normal = normalPath(whole);
    // A backslash is part of no name on Windows, and must not become a way into another folder.
    if (normal.contains('\\') || (!isOnDrive(normal) && !isOnShare(normal)))
        return {};
    return toWide("\\\\?" + replaceAll(normal, "/", "\\") + (normal.size() == 3 ? "\\" : ""));
}

std::filesystem::path filesystemPath(const std::string& path)
{
    // The GNU library takes the prefix \\?\ for a folder.
    const auto wide = systemPath(path);
    return wide.empty() ? wide : toWide(nativePath(pathFromNative(fromWide(wide))));
}

std::string resolvedPath(const std::string& path)
{
    const auto file = owned(
        ::CreateFileW(systemPath(path).c_str(), 0, 0, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
    if (!file)
        return {};
    const auto real =
        textFrom([&](wchar_t* text, DWORD size) { return ::GetFinalPathNameByHandleW(file.get(), text, size, 0); });
    // Some drivers of RAM disks and shared folders cannot tell.
    return pathFromNative(fromWide(real.empty() ? systemPath(path) : real));
}

// The layout is REPARSE_DATA_BUFFER, which only the headers for drivers define.
std::optional<std::string> targetInReparseData(std::string_view data)
{
    constexpr std::size_t junctionHeader = 16;
    constexpr std::size_t linkHeader = 20;
    if (data.size() < junctionHeader)
        return std::nullopt;
    const ByteView header(data);
    const auto tag = header.u32(0);
    const std::size_t start = (tag == IO_REPARSE_TAG_SYMLINK ? linkHeader : junctionHeader) + header.u16(8);
    std::wstring name(header.u16(10) / sizeof(wchar_t), L'\0');
    if ((tag != IO_REPARSE_TAG_SYMLINK && tag != IO_REPARSE_TAG_MOUNT_POINT) || start + header.u16(10) > data.size())
        return std::nullopt;
    std::memcpy(name.data(), data.data() + start, name.size() * sizeof(wchar_t));
    // A volume that is mounted on a folder has no other path, so that counts as a plain folder.
    if (name.starts_with(L"\\?\?\\Volume{"))
        return std::nullopt;
    return pathFromNative(fromWide(name));
}

} // namespace ldscope::host
