#include "core/diagnosis/finding.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ldscope {
namespace {

struct KindWords {
    std::string_view name;
    std::string_view title;
};

constexpr auto kindWords = std::to_array<KindWords>({
    {"library-missing", "Missing library"},
    {"library-not-on-path", "Library not on the search path"},
    {"library-shadowed", "Shadowed library"},
    {"load-order", "Import order"},
    {"wrong-format", "Built for another OS"},
    {"wrong-architecture", "Built for another CPU"},
    {"wrong-libc", "Built for another C library"},
    {"corrupt-file", "Corrupt file"},
    {"rejected-by-os", "Rejected by the OS"},
    {"runtime-too-old", "Runtime too old"},
    {"signature-drift", "Signature drift"},
    {"cxx11-abi-mismatch", "Two std::string ABIs"},
    {"stdlib-mismatch", "Two C++ standard libraries"},
    {"underlinked", "Underlinked"},
    {"symbol-missing", "Missing symbol"},
    {"version-missing", "Missing symbol version"},
    {"python-abi-mismatch", "Built for another Python"},
    {"init-function-missing", "No init function"},
    {"extension-missing", "Missing extension module"},
    {"stale-file", "Stale file"},
    {"numpy-abi-mismatch", "Built for NumPy 1"},
    {"accelerator-mismatch", "Mixed CPU and CUDA builds"},
    {"cuda-toolkit-incomplete", "Incomplete CUDA"},
    {"duplicate-runtime", "Duplicate runtime"},
    {"static-tls-exhausted", "No static TLS left"},
    {"initializer-dropped", "Dropped initializer"},
    {"harmless-probe", "Harmless configure check"},
    {"requirement-violated", "Requirement not met"},
    {"unreadable", "Unreadable"},
    {"archive-order", "Order of archives"},
    {"duplicate-definition", "Duplicate definition"},
    {"linker-flag", "Linker flag"},
});
static_assert(kindWords.size() == std::to_underlying(FindingKind::LinkerFlag) + 1);

} // namespace

std::string_view nameOf(Severity severity)
{
    static constexpr std::array names{"error", "warning", "note"};
    return names.at(std::to_underlying(severity));
}

std::string_view nameOf(FindingKind kind)
{
    return kindWords.at(std::to_underlying(kind)).name;
}

std::string_view titleOf(FindingKind kind)
{
    return kindWords.at(std::to_underlying(kind)).title;
}

std::string_view nameOf(Confidence confidence)
{
    static constexpr std::array names{"confirmed", "certain", "likely", "possible"};
    return names.at(std::to_underlying(confidence));
}

std::string_view meaningOf(Confidence confidence)
{
    static constexpr std::array meanings{"The target's files show it.", "The message leaves no other reading.",
                                         "This is the usual cause of such a message.",
                                         "The text fits other causes too."};
    return meanings.at(std::to_underlying(confidence));
}

std::optional<FindingKind> findingKindNamed(std::string_view name)
{
    const auto found = std::ranges::find(kindWords, name, &KindWords::name);
    return found == kindWords.end() ? std::nullopt : std::optional(static_cast<FindingKind>(found - kindWords.begin()));
}

std::size_t countOf(const std::vector<Finding>& findings, Severity severity)
{
    return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

} // namespace ldscope
