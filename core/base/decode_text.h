#pragma once

#include "core/base/result.h"

#include <string_view>

namespace ldscope {

// Turns a file that a person saved, such as a log or a response file, into text. A byte order mark says whether it is
// UTF-8, UTF-16 (as PowerShell and MSBuild write) or UTF-32, and is dropped. With no mark the bytes are kept as they
// are, since a path need not be UTF-8; escapeStrayBytes() shows those that are not.
//
// Text holds no NUL. An error is worded to follow the file's name: "is not text: ...".
Result<std::string> decodeText(std::string_view bytes);

} // namespace ldscope
