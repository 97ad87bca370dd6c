#pragma once

#include "core/environment/environment.h"
#include "core/python/python_facts.h"

namespace ldscope {

// Python code computes the paths that it loads, and is never run here. What is known is the literals that
// can reach a call: "lib", "libtorch_global_deps*". This finds the files and folders that they can mean.
class NamedFiles {
public:
    explicit NamedFiles(const Environment& environment);

    // `packageFolder` is the folder of the top-level package whose code holds the step, and `file` that code.
    Strings libraries(const PythonStep& step, std::string_view packageFolder, std::string_view file) const;
    Strings folders(const PythonStep& step, std::string_view packageFolder, std::string_view file) const;
    // The one library that the step must mean, if its words name exactly one. It may not exist.
    std::string soleLibraryName(const PythonStep& step) const;

private:
    bool suitsPlatform(std::string_view name) const;
    std::vector<std::string_view> librariesOfPackage(std::string_view packageFolder) const;
    Strings bestCopiesAnywhere(std::string_view pattern, const Strings& words) const;

    const Environment& m_environment;
    std::vector<std::string_view> m_libraries; // sorted by path
};

} // namespace ldscope
