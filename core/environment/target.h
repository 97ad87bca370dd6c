#pragma once

#include "core/base/job.h"
#include "core/environment/environment.h"

namespace ldscope {

// What the user asked to look at.
struct Request {
    std::string target;                   // a path on the host, or a name from `ldscope envs`
    std::string sysroot;                  // --sysroot
    std::string sdk;                      // --sdk: a macOS SDK, for its .tbd files
    std::string platform;                 // --platform: a wheel's platform tag
    Variables caller;                     // the caller's variables; a loader's own apply to a local target only
    Variables variables;                  // --env; an empty value unsets
    Strings imports;                      // --import, in order
    Strings withWheels;                   // --with: wheels and conda packages
    Strings hidden;                       // what if these files were gone? Paths as reports give them
    std::optional<std::vector<Gpu>> gpus; // --gpu; an empty list for "none"
    std::string driver;                   // --driver
};

struct Image;

// A tree of files and a place in it. Folders, wheels, snapshots and packed environments are each opened as one,
// so the rest of the engine treats them alike.
struct Target {
    SourcePtr source;
    std::string path;
    std::string label;
    Variables variables;
    std::string workingDirectory = "/";
    std::string home;
    std::optional<Platform> platform; // set where a tag or a record overrules the files
    std::string pythonVersion;        // likewise, for a target with no interpreter
    bool wheels = false;          // `path` holds unpacked wheels or conda packages, maybe without their dependencies
    bool isLocal = false;         // `source` shows this machine's own files, at their own paths
    bool isAdministrator = false; // its user needs no sudo
    std::optional<GpuMachine> gpuMachine; // set where a snapshot or a pack has recorded it
    std::shared_ptr<const Image> image;   // set where `source` is a container image
    FoldersByPathFile addedByCode;        // to sys.path. Only an analysis, which evaluates that code, fills it
    // Copies share these, so a copy with a changed tree is analysed without reading its other files again.
    ReadingsPtr readings = std::make_shared<Readings>();
};

// The variables that a loader, Python's start-up or a CUDA build reads. No others are kept.
bool isLoaderVariable(std::string_view name);

Result<Environment> readEnvironment(const Target& target, const Job& job = {});
Result<std::string> rootOf(const Target& target); // Environment::root, without reading the rest

} // namespace ldscope
