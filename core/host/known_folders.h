#pragma once

#include "core/host/this_process.h"

namespace ldscope::host {

// Where this kind of system keeps things, for a user with the given variables.
struct KnownFolders {
    std::string home; // absolute and normal; empty if it is not known
    std::string data; // what programs install for this user
    std::string cache;
    Strings programs; // of the system
};

KnownFolders knownFolders(const Variables& user);
// The folders in a value such as PATH's.
std::vector<std::string_view> splitFolderList(std::string_view list);

} // namespace ldscope::host
