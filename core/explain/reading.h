#pragma once

#include "core/explain/explain.h"
#include "core/explain/log_context.h"
#include "core/explain/message.h"

// From one message to its likely cause, by the text alone. A folder's name is not always its package's (cv2,
// PIL), and the installer is unknown, so no reading proposes a command that installs a Python package.
namespace ldscope {

struct Reading {
    FindingKind kind = FindingKind::SymbolMissing;
    Confidence confidence = Confidence::Possible;
    std::string cause; // readings of one kind and cause are folded
    std::string summary;
    Strings evidence;
    std::string fix;
    Strings commands;
    std::string wouldSettle;
    Severity severity = Severity::Error;
};

struct Clue {
    const LogMessage& message;
    const LogContext& context;

    std::string subject() const; // what failed: "torchrl/_torchrl.so", "The module _C" or "A native module"
    std::string library() const; // short, or "A library"
    std::string package() const; // "torchrl 0.2.0", or "the package"
};

Reading readUndefinedSymbol(const Clue& clue);
Reading readMissingVersion(const Clue& clue);
// Each of these answers for its own symptoms only.
std::optional<Reading> readLoaderError(const Clue& clue);
std::optional<Reading> readPythonError(const Clue& clue);
std::optional<Reading> readCudaError(const Clue& clue);
std::optional<Reading> readBuildError(const Clue& clue);
// Nothing for a message that has no native cause, such as a missing module of plain Python.
std::optional<Reading> readMessage(const Clue& clue);

// What collect_env and package lists show by themselves, each with the line that shows it.
std::vector<std::pair<Reading, std::size_t>> readReport(const LogContext& context, bool buildFailed);

// The library and the flag that a well-known symbol comes from.
struct SymbolHome {
    std::string_view library;
    std::string_view remedy;
};
std::optional<SymbolHome> homeOf(std::string_view symbol);
// The project whose C++ namespace a name is in: "torch" for at::Tensor::size. Empty if it is not known.
std::string_view projectOf(std::string_view demangled);
bool isCApiName(std::string_view symbol);
bool takesString(std::string_view demangled); // a std::string of libstdc++, of either ABI

std::string missingModuleOf(const LogMessage& message); // "pkg._C", however CPython worded its absence

} // namespace ldscope
