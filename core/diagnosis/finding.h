#pragma once

#include "core/diagnosis/facts.h"

namespace ldscope {

enum class Severity : std::uint8_t { Error, Warning, Note };

// How sure a cause is. The files of a target confirm one; a text alone may only point to it.
enum class Confidence : std::uint8_t {
    Confirmed,
    Certain, // the message leaves no other reading
    Likely,
    Possible,
};

enum class FindingKind : std::uint8_t {
    LibraryMissing,
    LibraryNotOnPath,
    LibraryShadowed,
    LoadOrder,
    PackageShadowed,
    WrongFormat,
    WrongArchitecture,
    WrongLibc,
    CorruptFile,
    RejectedByOs,
    RuntimeTooOld,
    SignatureDrift,
    Cxx11AbiMismatch,
    StdlibMismatch,
    Underlinked,
    SymbolMissing,
    VersionMissing,
    PythonAbiMismatch,
    InitFunctionMissing,
    ExtensionMissing,
    StaleFile,
    NumpyAbiMismatch,
    AcceleratorMismatch,
    CudaToolkitIncomplete,
    GpuArchitectureUnsupported,
    DuplicateRuntime,
    StaticTlsExhausted,
    InitializerDropped,
    HarmlessProbe,
    RequirementViolated,
    Unreadable,
    ArchiveOrder,
    DuplicateDefinition,
    LinkerFlag,
    VersionCheckFailed,
    NativeCrash,
    LayoutMismatch,
    NoDisplay,
};

struct FindingSymbol {
    std::string name;      // as stored in the file
    std::string nearest;   // the export that was probably meant, or empty
    std::string neededBy;  // a path, or empty
    std::string nearestIn; // a path, or empty
    bool operator==(const FindingSymbol&) const = default;
};

struct FindingPackage {
    std::string name;
    std::string version;
    std::string whyInstalled; // "required by torchvision"; empty when unknown
    bool operator==(const FindingPackage&) const = default;
};

// What one layer of a container image did to files of a finding.
struct FindingLayer {
    std::size_t number = 0; // from 1
    std::string digest;
    std::string step; // the build step that made it, without secrets; empty when unknown
    bool removed = false;
    Strings files;
};

// Which changes to packages may cure a finding. `fix` tries them.
struct Moves {
    std::vector<PackageId> toReinstall; // the same release again
    std::vector<PackageId> atFault;     // other releases of these
    std::vector<PackageId> otherSide;   // or of these, which they were not built for
    Strings toInstall;                  // requirements that are known to be wanted: "numpy<2"
    Strings commandsForOtherReleases;   // those of the finding's guesses that move what is at fault
    bool linkAsCxx = false;             // a build from source must use the C++ driver
    bool hasOtherReleases = false;      // one at fault came from an index, and a reinstall is not the first cure
};

// One root cause, put into words. All text is plain and unescaped; paths are as Analysis::display gives them.
struct Finding {
    FindingKind kind = FindingKind::SymbolMissing;
    Severity severity = Severity::Error;
    std::string summary; // one sentence
    std::string fix;
    Strings commands;        // each carries out the fix on its own, and is quoted for the target's shell
    std::size_t guesses = 0; // so many of them, from the first on, count on a release that only an index can confirm
    bool forWindows = false; // then a command of several steps has a line for each
    Strings notes;           // what else to know or do when running one
    std::string loaderMessage;
    Strings evidence; // a sentence each
    Strings binaries; // the files that it breaks, the one at fault first
    Strings related;  // other files in the story: the library that won, the copy that would work
    std::vector<FindingSymbol> symbols;
    std::vector<FindingPackage> packages; // the one at fault first
    std::vector<FindingLayer> layers;     // in a container image
    Strings dockerfile;                   // likewise: each carries out the fix, at the end of the Dockerfile

    // The data behind the sentences, which is what code reads. Diagnosis describes each. The ids are those of the
    // Analysis, and a finding from a text or a link has none.
    std::string key;
    Facts facts;
    std::vector<BinaryId> binaryIds;
    std::vector<BinaryId> relatedIds;
    std::vector<PackageId> packageIds;
    std::vector<Failure> failures;
    Moves moves;

    Strings stepsOf(const std::string& command) const; // to run in turn
};

std::string_view nameOf(Severity severity);        // "error"
std::string_view nameOf(FindingKind kind);         // "signature-drift"
std::string_view titleOf(FindingKind kind);        // "Signature drift"
std::string_view nameOf(Confidence confidence);    // "likely"
std::string_view meaningOf(Confidence confidence); // a sentence
std::optional<FindingKind> findingKindNamed(std::string_view name);
bool stopsGpu(const Finding& finding);      // the import works, and no kernel can be launched
bool needsCure(const Finding& finding);     // whether `fix` takes it on: an error, or kernels that do not suit the GPU
bool releaseMayFit(const Finding& finding); // whether `fix` has other releases to try
std::size_t countOf(const std::vector<Finding>& findings, Severity severity);

} // namespace ldscope
