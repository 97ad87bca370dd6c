#pragma once

#include "core/base/job.h"
#include "core/link/command.h"

// The only place where ldscope runs a program that is not its own: the compiler that the user's own command names.
namespace ldscope::linking {

// What a compiler puts around the user's inputs when it calls the linker: start files, folders and libraries.
struct ImplicitArguments {
    Linker linker = Linker::Gnu;
    std::vector<Argument> before;
    std::vector<Argument> after;
};

// Asks with -###, which prints the commands and runs none of them.
Result<ImplicitArguments> askCompiler(const Source& source, const LinkCommand& command, const Job& job);
// Into a temporary folder, with the command's own flags. Gives the bytes of the object.
Result<std::string> compileSource(const LinkCommand& command, const Argument& file, const Job& job);

} // namespace ldscope::linking
