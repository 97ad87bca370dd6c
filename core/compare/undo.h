#pragma once

#include "core/compare/comparison.h"
#include "core/diagnosis/commands/installer_commands.h"
#include "core/source/overlay_source.h"

namespace ldscope {

// A Subject's index holds in one comparison only. This names the same subject in any comparison with the same good
// side.
using SubjectName = std::pair<Subject::Kind, std::string>;
SubjectName subjectName(const Comparison& comparison, Subject subject);

// Taking one change back: in words, as a command, and as an edit of the broken side in memory.
struct Undo {
    SubjectName subject;
    std::string step;
    std::optional<Install> install;
    bool again = false; // that version is there, with other files
    std::optional<Install> remove;
    Strings commands;        // for what is no Python or conda package
    bool otherBuild = false; // the command installs the same version, but not the files that the edit uses

    Strings hidden;
    std::vector<Mount> mounts;
    Variables variables; // an empty value unsets

    bool canBeSimulated() const { return !hidden.empty() || !mounts.empty() || !variables.empty(); }
};

Undo undoOf(const Comparison& comparison, Subject subject);

} // namespace ldscope
