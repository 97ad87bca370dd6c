#pragma once

#include "core/base/text.h"

// Who manages an environment's packages. A command only cures if it is that tool's: in a project, a plain install is
// undone at the next sync.
namespace ldscope {

// A dependency that the user has written down.
struct Declared {
    std::string text; // as its tool's `add` takes it: "pandas==2.0.3"
    bool conda = false;
    Strings options;  // what puts it back into its group: {"--group", "dev"}
    std::string file; // with `line`, where it stands in a list that no tool rewrites
    std::size_t line = 0;
};

struct Project {
    enum class Tool : std::uint8_t { Uv, Poetry, Pdm, Pixi };
    Tool tool = Tool::Uv;
    std::string manifest; // pyproject.toml or pixi.toml
    std::string lock;
    std::string environment; // which of pixi's
    std::vector<Declared> dependencies;
    std::string python; // the range that it claims to work with
};

enum class SystemInstaller : std::uint8_t { Unknown, Apt, Dnf, Yum, Apk, Pacman, Homebrew };

struct Installation {
    std::optional<Project> project;
    std::vector<Declared> listed; // in a requirements.txt or an environment.yml beside the environment
    std::string condaTool;        // conda, mamba or micromamba, as the prefix's history has it; perhaps a path
    bool isInMemory = false;      // the target is package files, so no command can name its folder
    bool usesUv = false;
    bool hasPip = false;
    bool hasEnsurepip = false;
    bool externallyManaged = false; // PEP 668
    SystemInstaller system = SystemInstaller::Unknown;
    bool hasPackageLists = false; // told by apt's cache of them. Container images delete both
    bool hasSudo = false;
    bool isAdministrator = false;
};

std::string_view nameOf(Project::Tool tool); // its program: "poetry"

} // namespace ldscope
