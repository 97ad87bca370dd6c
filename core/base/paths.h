#pragma once

#include <string>
#include <string_view>

// Paths inside a Source are absolute, with forward slashes, whatever the host or the target is.
// These functions work on the text alone.
namespace ldscope {

std::string_view fileName(std::string_view path);
std::string_view parentPath(std::string_view path);                          // "/" is its own parent
std::string joinPath(std::string_view folder, std::string_view name);        // an absolute `name` wins
std::string normalPath(std::string_view path);                               // folds ".", ".." and "//"
bool isInside(std::string_view path, std::string_view folder);               // or equal to it
std::string_view relativeTo(std::string_view path, std::string_view folder); // unchanged when outside
bool isOnDrive(std::string_view path);                                       // of Windows: "/C:" or "/C:/Python"

} // namespace ldscope
