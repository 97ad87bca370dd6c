#pragma once

#include "core/binary/binary.h"
#include "core/environment/gpus.h"
#include "core/environment/installation/installation.h"
#include "core/source/readings.h"

#include <map>

// This layer says what a target is, from its files alone. readEnvironment (target.h) goes in this order:
//
//   1. Find the Python that the target is used with, and where it keeps its parts (layout.h).
//   2. Build sys.path as that Python's start-up would (import_path.h).
//   3. List the files that may be binaries (scan.h). Only a few are opened, to tell the platform.
//   4. Read the installers' records: the packages, their requirements and their files (packages/).
//   5. Find the tools and the project that manage those packages (installation/).
//
// Targets that are no folder on disk become a Target first, so that these steps serve them too: wheels and conda
// packages are installed in memory (wheels/, conda/), and snapshots and packs are opened (stored/).
namespace ldscope {

using Variables = std::map<std::string, std::string, std::less<>>;

struct Interpreter {
    std::string path;    // as it is started; empty when only its version is known, as for a wheel
    std::string version; // "3.11.7", or "3.11"
    int minor = 0;
    bool freeThreaded = false;
    std::string basePrefix;
    Strings extensionSuffixes; // in the order tried
};

enum class Installer : std::uint8_t { Unknown, Pip, Uv, Conda, Dpkg };
enum class PackageId : std::uint32_t { None = UINT32_MAX };

// Where a package came from, if not from an index, in which a stranger's project may have its name (PEP 610).
struct PackageOrigin {
    enum class Kind : std::uint8_t { Index, Folder, Repository, File };
    Kind kind = Kind::Index;
    // A path, or an address as pip takes it, without credentials. A snapshot keeps no address, so it may be empty.
    std::string location;
};

struct Package {
    std::string name; // what its installer calls it: "pytorch" for conda
    std::string version;
    std::string build;        // conda's build string
    std::string distribution; // what Python calls it: "torch"; empty without such metadata
    Installer installer = Installer::Unknown;
    std::string metadataPath;     // the conda-meta record, else the .dist-info or .egg-info
    std::string distributionPath; // the .dist-info or .egg-info
    Strings requiresDist;         // Requires-Dist lines, as written
    Strings depends;              // conda's, as written
    Strings constrains;
    Strings wheelTags;
    Strings topLevel;         // the names that it makes importable
    Strings nativeFiles;      // the binaries that it lists, absolute, whether or not they are there
    std::string editableRoot; // the source folder of an editable install
    bool requested = false;   // installed by name, not as a dependency
    std::string channel;      // conda's, without credentials
    std::string subdir;       // conda's platform, known only for a package that is not installed yet
    PackageOrigin origin;
    std::string installedBy; // the first word of INSTALLER, in lower case: "pip", "uv-pixi", "poetry", "rpm"
    std::string builtBy;     // likewise, of the wheel's Generator: "setuptools", "meson"
    std::string requiresPython;

    std::string label() const; // "torch 2.5.1"
};

struct Observation;

// A line of a .pth file that Python runs when it starts. Such files are named by their real paths.
struct StartupLine {
    std::string file;
    std::string code;
    std::size_t foldersBefore = 0; // so many of importPath are on sys.path when the file is read
};
using FoldersByPathFile = std::map<std::string, Strings, std::less<>>;

enum class TargetKind : std::uint8_t { Venv, Conda, Python, SitePackages, Folder, Binary, Wheels };

// A target as its files describe it, before any load is simulated.
struct Environment {
    // Copied from the Target, so that later layers need only this.
    SourcePtr source;
    ReadingsPtr readings = std::make_shared<Readings>();
    std::string label;   // what the user opened, for titles and messages
    Variables variables; // only those that loaders and Python's start-up read
    std::string workingDirectory = "/";
    std::string home; // masked in what users share; "~" in a snapshot's text
    FoldersByPathFile addedByCode;

    TargetKind kind = TargetKind::Folder;
    std::string root;   // a real path; reports are relative to it
    std::string focus;  // the one binary that was asked about, if any
    std::string bundle; // of a PyInstaller program: the folder with its Python, modules and libraries
    Platform platform;
    std::optional<Interpreter> interpreter;
    Strings importPath;                                 // real paths, in the order of sys.path
    Strings sitePackages;                               // the part of importPath that packages are installed into
    std::map<std::string, std::string> editableModules; // top-level name → its folder or file
    std::vector<StartupLine> startupCode;               // in Python's order
    Strings scanRoots;                                  // the folders whose binaries are checked
    Strings files; // what may be binaries in those folders, sorted, as named there: some are links
    std::vector<Package> packages;
    // False for wheels on their own: what a dependency that was not supplied provides is unknown.
    bool complete = true;
    std::string unsupported; // why no verdict can be given, as for PyPy; else empty
    Installation installation;
    GpuMachine gpuMachine;
    std::shared_ptr<const Observation> observation; // null unless a witness has told what happened
    Strings unreadable;                             // files and folders that were passed over, each with its cause

    const Package& package(PackageId id) const { return packages.at(static_cast<std::size_t>(id)); }
    PackageId findPackage(std::string_view name) const; // by either name, normalised
    // The same, for a name as conda or as pip means it. Both have a tzdata, and they are different things.
    PackageId findPackage(std::string_view name, bool conda) const;
};

// As reports give a path: relative to the root when inside it.
std::string displayPath(const Environment& environment, std::string_view path);
std::string normalPackageName(std::string_view name); // PEP 503
std::string_view nameOf(Installer installer);
std::string_view nameOf(TargetKind kind);

} // namespace ldscope
