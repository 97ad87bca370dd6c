#include "core/loader/dyld/messages.h"

#include "core/loader/dyld/shared_cache.h"

#include <fmt/format.h>

#include <cctype>
#include <set>

namespace ldscope::dyld {
namespace {

std::string architectureName(Machine machine)
{
    return std::string(machine == Machine::X86 ? "i386" : nameOf(machine));
}

// "<8-4-4-4-12> path"
std::string imageName(const Binary& binary, std::string_view path, std::string_view quote = {})
{
    std::string uuid;
    for (std::size_t i = 0; i < binary.buildId.size(); ++i) {
        if (i >= 8 && i <= 20 && i % 4 == 0)
            uuid += '-';
        uuid += static_cast<char>(std::toupper(static_cast<unsigned char>(binary.buildId[i])));
    }
    return fmt::format("<{0}> {1}{2}{1}", uuid.empty() ? "no uuid" : uuid, quote, path);
}

std::string referencedFrom(const Catalog& catalog, const LoadedObject& requester)
{
    const auto& binary = catalog.binary(requester.binary);
    auto text = "\n  Referenced from: " + imageName(binary, requester.openedAs);
    if (isTooNew(binary, catalog.environment().platform))
        text += fmt::format(" (built for macOS {} which is newer than running OS)", binary.machO.minimumOs);
    return text;
}

std::string architectureRefusal(const Binary& binary, Machine needed)
{
    Strings slices;
    for (const auto slice : binary.machO.slices)
        slices.push_back(architectureName(slice));
    if (slices.empty())
        return fmt::format("mach-o file, but is an incompatible architecture (have '{}', need '{}')",
                           architectureName(binary.machine), architectureName(needed));
    return fmt::format("fat file, but missing compatible architecture (have '{}', need '{}')", join(slices, ","),
                       architectureName(needed));
}

// From 15.4, macOS 15 was reported to refuse such files from any SDK. Later source spares those from older SDKs.
bool refusesDuplicateRpath(const Binary& binary, std::string_view macOsVersion)
{
    return compareVersions(macOsVersion, "15.4") >= 0 && !duplicateRpath(binary).empty()
        && (macOsVersion.starts_with("15.") || compareVersions(binary.machO.sdk, "15.4") >= 0);
}

} // namespace

FileCheck checkFile(const Catalog& catalog, const Candidate& candidate, bool isDlopen)
{
    const auto& binary = catalog.binary(candidate.binary);
    const auto& platform = catalog.environment().platform;
    if (binary.defect == Defect::Unreadable)
        return {};
    if (binary.defect == Defect::TooShort)
        return {Refusal::TooShort, "not a mach-o file"};
    if (binary.format != Format::MachO || binary.machO.isStub)
        return {Refusal::WrongFormat, "not a mach-o file"};
    if (binary.machine != platform.machine && (binary.machine != Machine::Unknown || binary.defect == Defect::None))
        return {Refusal::WrongMachine, architectureRefusal(binary, platform.machine)};
    if (binary.defect == Defect::BeyondReader)
        return {};
    if (binary.defect == Defect::Truncated)
        return {Refusal::Truncated, "load command content extends beyond end of file"};
    if (binary.defect != Defect::None)
        return {Refusal::Malformed, "malformed mach-o file"};
    if (binary.kind == BinaryKind::Object || binary.kind == BinaryKind::Other)
        return {Refusal::WrongFileType, "unloadable mach-o file type"};
    if (!binary.machO.platform.empty() && binary.machO.platform != "macOS")
        return {Refusal::WrongPlatform,
                fmt::format("mach-o file ({}), but incompatible platform (have '{}', need 'macOS')", candidate.path,
                            binary.machO.platform)};
    if (binary.kind == BinaryKind::Bundle && !isDlopen)
        return {Refusal::Bundle, fmt::format("cannot link against bundle '{}'", candidate.path)};
    if (binary.kind != BinaryKind::SharedLibrary && !isDlopen)
        return {Refusal::Executable, fmt::format("cannot link against a main executable '{}'", candidate.path)};
    if (refusesDuplicateRpath(binary, platform.version))
        return {Refusal::DuplicateRpath, fmt::format("duplicate LC_RPATH '{}'", duplicateRpath(binary))};
    if (platform.machine == Machine::Arm64 && binary.machO.signature == MachOFacts::Signature::None)
        return {Refusal::Unsigned, "missing code signature in " + imageName(binary, candidate.path, "'")};
    return {};
}

std::string triedList(const Edge& edge)
{
    Strings tried;
    for (const auto& candidate : edge.candidates) {
        const auto* absent = isInSystemFolder(candidate.path) ? "no such file, not in dyld cache" : "no such file";
        tried.push_back(
            fmt::format("'{}' ({})", candidate.path, candidate.refusal == Refusal::None ? absent : candidate.reason));
    }
    if (tried.empty())
        return edge.name.starts_with("@rpath/") ? "no LC_RPATH's found" : "image not found";
    return "tried: " + join(tried, ", ");
}

std::string notLoadedMessage(const Catalog& catalog, const Edge& edge, const LoadedObject& requester)
{
    return fmt::format("Library not loaded: {}{}\n  Reason: {}", edge.name, referencedFrom(catalog, requester),
                       triedList(edge));
}

std::string symbolMessage(const Catalog& catalog, const Import& symbol, const LoadedObject& requester,
                          const LoadedObject* expectedIn)
{
    if (symbol.library == Import::anyLibrary)
        return fmt::format("symbol not found in flat namespace '{}'", symbol.name);
    if (symbol.library == Import::weakCoalesced)
        return fmt::format("weak-def symbol not found '{}'", symbol.name);
    return fmt::format("Symbol not found: {}{}\n  Expected in:     {}", symbol.name, referencedFrom(catalog, requester),
                       expectedIn ? imageName(catalog.binary(expectedIn->binary), expectedIn->openedAs)
                                  : "<no uuid> unknown");
}

std::string duplicateRpath(const Binary& binary)
{
    std::set<std::string_view> seen;
    for (const auto& entry : binary.rpath)
        if (!seen.insert(entry).second)
            return entry;
    return {};
}

bool isTooNew(const Binary& binary, const Platform& platform)
{
    // A universal wheel's tag may name a macOS from before Apple silicon.
    const auto& minimum = binary.machO.minimumOs;
    return !platform.version.empty() && compareVersions(minimum, platform.version) > 0
        && (platform.machine != Machine::Arm64 || compareVersions(minimum, "11.0") > 0);
}

} // namespace ldscope::dyld
