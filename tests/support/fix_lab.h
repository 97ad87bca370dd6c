#pragma once

#include "tests/support/shapes_releases.h"

#include <nlohmann/json.hpp>

namespace ldscope::test {

// A Workshop in which real installers make an environment, env/, and ldscope mends it. Nothing asks an outside index.
class FixLab : public Workshop {
public:
    FixLab();

    const ShapesReleases wheels{*this, ShapesReleases::Form::Wheel};
    const ShapesReleases packages{*this, ShapesReleases::Form::Conda};
    Variables variables; // for all that follows. PATH has uv and micromamba
    std::string target = path("env");

    void makeVenv(const Strings& requirements) const; // with pip, from wheels/, and with nothing that they require
    void useIndex(const std::string& url);
    void sh(const std::string& line) const; // throws with its output if it fails
    void runAll(const nlohmann::json& commands) const;

    Ran fix(Strings options = {}, std::string_view input = {}) const;
    nlohmann::json fixes(Strings options = {}) const;
    bool imports(const std::string& modules = "shapes") const;
};

// "shapes 1.0>2.0, extra >1.0"
std::string changesOf(const nlohmann::json& plan);
// "shapes 2.0 fits, shapes 1.1 fails"
std::string verdictsOf(const nlohmann::json& report);
std::string reasonFor(const nlohmann::json& report, std::string_view release); // "shapes 1.1"

} // namespace ldscope::test
