#pragma once

#include <string>
#include <string_view>

namespace ldscope {

// Takes what could be a secret out of every address in the text: a user and password, conda's /t/TOKEN, and the query.
// An address still works without them where the installer keeps the login elsewhere.
std::string withoutCredentials(std::string_view text);

} // namespace ldscope
