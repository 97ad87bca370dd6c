#pragma once

#include "core/environment/environment.h"
#include "core/explain/log_text.h"

#include <span>

namespace ldscope {

// What a message complains of, whichever program worded it.
enum class Symptom : std::uint8_t {
    // A loader.
    UndefinedSymbol,
    LibraryNotFound,
    DependencyNotFound, // Windows, which does not say which
    ProcedureNotFound,
    DllFailed, // for a reason that the text does not give, or gives in another language
    VersionNotFound,
    NotThisFormat,
    WrongCpu,
    Damaged,
    ExecutableStack,
    BadSignature,
    OsTooOld,
    CannotMap,
    StaticTls,
    NoVersions,
    IllegalInstruction,
    QtPlugin,
    // Python and its packages.
    NoInitFunction,
    OtherPython,
    NoModule,
    NumpyAbi,
    NumpyImport,
    TwoOpenMp,
    OperatorsNotLoaded,
    NotRegistered,
    MixedCuda,
    CpuBuild,
    OtherGpu,
    OldDriver,
    // A build.
    NoCudaToolkit,
    NoCompiler,
    NotBuilt,
    // Only these can be part of a configure check.
    HeaderNotFound,
    LinkUndefined,
    LinkLibraryNotFound,
    LinkLibraryNotNamed,
    LinkDuplicate,
    LinkOption,
    LinkNeedsPic,
    LinkMixedSettings,
    LinkWrongCpu,
    FailedCheck,
};

// One recognised message. Fields that its wording lacks are empty.
struct LogMessage {
    Symptom symptom = Symptom::UndefinedSymbol;
    Os os = Os::Linux;
    std::size_t firstLine = 0;
    std::size_t lastLine = 0;
    std::string text;
    std::string symbol;
    std::string version;
    std::string library; // what was sought, rejected, or should have had the symbol
    std::string file;    // what needed it
    std::string module;
    std::string detail;
    std::string package; // the Python package that `file` or the traceback's last frame lies in
    bool probe = false;  // part of a configure check
    bool fromLdd = false;
};

// "{symbol}" and its like capture a field of LogMessage, and a space stands for any white space, line breaks too.
struct MessagePattern {
    Symptom symptom;
    Os os;
    std::string_view word; // every match holds it; far cheaper to look for than the expression
    std::string_view expression;
};
std::span<const MessagePattern> messagePatterns(); // where two match the same text, the earlier one wins

std::vector<LogMessage> findMessages(const std::vector<LogLine>& lines, const Job& job = {}); // in the text's order
std::size_t messageLength(std::string_view text); // of all that patterns match in it

// Sets LogMessage::probe, and marks the errors' lines, where CMake, Autoconf or Meson only tried something out.
void markProbes(std::vector<LogMessage>& messages, std::vector<LogLine>& lines, const Job& job = {});

// "torch/lib/libc10.so" for a path of any machine that leads through site-packages; else empty.
std::string pathInSitePackages(std::string_view path);
std::string leafOf(std::string_view path); // with either kind of slash

} // namespace ldscope
