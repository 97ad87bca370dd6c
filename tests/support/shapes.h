#pragma once

#include "tests/support/python_env.h"

// Two small packages whose versions may or may not fit: the extension module shapes._core calls geo::area in
// geometry's libgeo.so.
namespace ldscope::test {

// Each replaces the release that is installed. `parameter` is the type that area takes.
void installGeometry(const PythonEnv& env, const std::string& version, const std::string& parameter);
void installShapes(const PythonEnv& env, const std::string& version, const std::string& parameter);

// Both at version 1.0, which fit, or with geometry 2.0, whose area takes a long instead of an int.
struct ShapesEnv : PythonEnv {
    enum class State : std::uint8_t { Working, Drifted };
    explicit ShapesEnv(State state = State::Working);
};

} // namespace ldscope::test
