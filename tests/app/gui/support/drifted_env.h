#pragma once

#include "tests/support/python_env.h"

namespace ldscope::test {

// vision 1.0 was built against an engine that had `engine::run(int)`. engine 2.0 has `engine::run(long)`, and
// `engine::version()` as before, in engine/lib/libengine.so. So `import vision` fails, in vision._ops.
class DriftedEnv : public PythonEnv {
public:
    DriftedEnv();

    std::string ops() const { return shown("vision/_ops" + suffix()); }
    std::string engineLibrary() const { return shown("engine/lib/libengine.so"); }
    void rebuildVision() const; // against engine 2.0
};

} // namespace ldscope::test
