#pragma once

#include "core/base/text.h"

namespace ldscope {

enum class Severity : std::uint8_t { Error, Warning, Note };

enum class FindingKind : std::uint8_t {
    LibraryMissing,
    LibraryNotOnPath,
    LibraryShadowed,
    LoadOrder,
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
    DuplicateRuntime,
    StaticTlsExhausted,
    InitializerDropped,
    HarmlessProbe,
    RequirementViolated,
    Unreadable,
    ArchiveOrder,
    DuplicateDefinition,
    LinkerFlag,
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

// One root cause. All text is plain and unescaped; paths are as Analysis::display gives them.
struct Finding {
    FindingKind kind = FindingKind::SymbolMissing;
    Severity severity = Severity::Error;
    std::string summary; // one sentence
    std::string fix;
    Strings commands; // shell commands that carry out the fix, quoted
    std::string loaderMessage;
    Strings evidence; // a sentence each
    Strings binaries; // the files that it breaks, the one at fault first
    Strings related;  // other files in the story: the library that won, the copy that would work
    std::vector<FindingSymbol> symbols;
    std::vector<FindingPackage> packages; // the one at fault first
    // Names the cause without versions or the target's root. Findings of one kind and cause are folded into
    // one, and count as the same in two environments.
    std::string cause;
    bool operator==(const Finding&) const = default;
};

std::string_view nameOf(Severity severity); // "error"
std::string_view nameOf(FindingKind kind);  // "signature-drift"
std::string_view titleOf(FindingKind kind); // "Signature drift"
std::size_t countOf(const std::vector<Finding>& findings, Severity severity);

} // namespace ldscope
