#pragma once

#include "core/explain/log_text.h"

#include <map>

namespace ldscope {

// What a text tells of its machine, apart from its errors: from paths, pip's listings and collect_env.
struct LogContext {
    struct Stated {
        std::string value;
        std::size_t line = 0;
    };

    std::string python; // "3.11"
    std::string system;
    std::string glibc;
    std::map<std::string, Stated> packages; // versions, by normalised name
    Stated torchCuda;                       // "11.3", or "None" for a CPU build
    Stated nvcc;                            // "11.4.48", or "Could not collect"
    Stated driver;
    Strings cudnnVersions;
    Strings toolkits;
    std::optional<std::size_t> firstBuildError;
    bool hasTraceback = false;

    std::string label(std::string_view package) const; // "torch 2.5.1", or the name alone
    Strings facts() const;
};

LogContext readContext(const std::vector<LogLine>& lines, const Job& job = {});

} // namespace ldscope
