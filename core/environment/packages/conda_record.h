#pragma once

#include "core/base/text.h"

// conda keeps one JSON record for each installed package, in conda-meta/NAME-VERSION-BUILD.json. Five sixths of a
// record is `paths_data`, which gives the hash and size of every file. PyTorch's runs to megabytes and is seldom
// needed, so a record can be read in part.
namespace ldscope {

// An entry of `paths_data`. The fields have conda's names.
struct CondaPath {
    std::string path;     // from the prefix
    std::string pathType; // "hardlink" or "softlink"
    std::string sha256;   // as packed
    std::string sha256InPrefix;
    std::optional<std::uint64_t> sizeInBytes;
    bool hasPrefixPlaceholder = false; // conda writes the prefix into this file as it installs it
};

struct CondaRecord {
    std::string name;
    std::string version;
    std::string build;
    std::string subdir;
    std::string channel; // as channelOf() gives it
    Strings depends;
    Strings constrains;
    Strings files;
    std::vector<CondaPath> paths;
    bool damaged = false; // the part that was read is not valid JSON
};

// A channel's name or address as a command takes it: without credentials, and without the platform's folder.
std::string channelOf(std::string_view recorded);

// conda sorts a record's keys, so all before `paths_data` is enough to know the package's files and requirements.
// `subdir` and `version` come after it.
enum class CondaExtent : std::uint8_t { UpToPaths, Whole };
CondaRecord readCondaRecord(std::string_view text, CondaExtent extent);

// The entries of `paths_data` that mention `name`, at the cost of a search for text.
std::vector<CondaPath> condaPathsMentioning(std::string_view text, std::string_view name);

} // namespace ldscope
