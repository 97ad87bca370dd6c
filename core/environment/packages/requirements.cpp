#include "core/environment/packages/requirements.h"

#include "core/environment/platform_names.h"
#include "core/python/lexer.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// A requirement may end in a marker, such as `; sys_platform == "linux"` (PEP 508). Markers have Python's syntax.
// In this order of results, `or` takes the greatest and `and` the least.
enum class MarkerResult : std::uint8_t { No, Maybe, Yes };

std::optional<std::string> markerValue(const Environment& environment, std::string_view name)
{
    static constexpr std::array platforms{"linux", "darwin", "win32"};
    static constexpr std::array systems{"Linux", "Darwin", "Windows"};
    const auto& platform = environment.platform;
    if (name == "sys_platform")
        return platforms.at(std::to_underlying(platform.os));
    if (name == "platform_system")
        return systems.at(std::to_underlying(platform.os));
    if (name == "os_name")
        return platform.os == Os::Windows ? "nt" : "posix";
    if (name == "platform_machine" && platform.os == Os::Linux)
        return unameMachine(platform);
    if (name == "python_version" && environment.interpreter)
        return fmt::format("3.{}", environment.interpreter->minor);
    if (name == "python_full_version" && environment.interpreter)
        return environment.interpreter->version;
    return std::nullopt;
}

MarkerResult evaluateMarker(const Environment& environment, python::Tokens marker, int depth = 0)
{
    constexpr int deepest = 20;
    if (marker.empty() || depth > deepest)
        return MarkerResult::Maybe;
    for (const std::string_view word : {"or", "and"}) {
        const auto parts = python::splitOutside(marker, word);
        if (parts.size() < 2)
            continue;
        std::vector<MarkerResult> values;
        values.reserve(parts.size());
        for (const auto part : parts)
            values.push_back(evaluateMarker(environment, part, depth + 1));
        return word == "or" ? std::ranges::max(values) : std::ranges::min(values);
    }
    if (marker.front().is("("))
        return evaluateMarker(environment, python::bracketed(marker), depth + 1);
    const auto value = markerValue(environment, marker.front().text);
    if (!value || marker.size() < 3 || !marker.back().isString())
        return MarkerResult::Maybe;
    std::string sign;
    for (const auto& token : marker.subspan(1, marker.size() - 2))
        sign += token.text;
    const auto other = marker.back().text;
    if (marker.front().text.starts_with("python_") && !sign.ends_with("in"))
        return isInRange(*value, sign + std::string(other)) ? MarkerResult::Yes : MarkerResult::No;
    if (sign != "==" && sign != "!=")
        return MarkerResult::Maybe;
    return (*value == other) == (sign == "==") ? MarkerResult::Yes : MarkerResult::No;
}

Requirement parseRequirement(const Environment& environment, std::string_view text, Requirement::Kind kind, bool conda)
{
    text = trim(text);
    Requirement requirement{
        .name = std::string(requirementName(text)), .text = std::string(text), .kind = kind, .conda = conda};
    auto rest = trim(text.substr(requirement.name.size()));
    if (conda)
        rest = rest.substr(0, rest.find_first_of(" [")); // a build string follows
    else if (rest.starts_with('['))
        rest = trim(rest.substr(std::min(rest.find(']'), rest.size() - 1) + 1));
    if (!rest.starts_with('@') && rest != "*")
        std::ranges::copy_if(rest, std::back_inserter(requirement.range),
                             [](char c) { return !std::string_view("() ").contains(c); });
    requirement.installed = environment.findPackage(requirement.name);
    requirement.violated = requirement.installed != PackageId::None
        && !isInRange(environment.package(requirement.installed).version, requirement.range);
    return requirement;
}

} // namespace

std::string_view requirementName(std::string_view requirement)
{
    requirement = trim(requirement);
    return requirement.substr(0, requirement.find_first_of(" <>=!~[(@;"));
}

std::vector<Requirement> requirementsOf(const Environment& environment, const Package& package)
{
    using Kind = Requirement::Kind;
    std::vector<Requirement> requirements;
    if (package.installer == Installer::Conda) {
        for (const auto* list : {&package.depends, &package.constrains})
            for (const auto& text : *list)
                if (!text.starts_with("__")) // a virtual package, such as __glibc
                    requirements.push_back(parseRequirement(
                        environment, text, list == &package.depends ? Kind::Needed : Kind::Constraint, true));
        return requirements;
    }
    for (const std::string_view line : package.requiresDist) {
        const auto end = line.find(';');
        const auto holds = end == std::string_view::npos
            ? MarkerResult::Yes
            : evaluateMarker(environment, python::tokenize(line.substr(end + 1)));
        if (holds != MarkerResult::No)
            requirements.push_back(parseRequirement(environment, line.substr(0, end),
                                                    holds == MarkerResult::Yes ? Kind::Needed : Kind::Optional, false));
    }
    return requirements;
}

PackageId mainPackageOf(const Environment& environment, PackageId package)
{
    if (package == PackageId::None || !environment.package(package).distribution.empty())
        return package;
    const auto& part = environment.package(package);
    const auto whole = std::ranges::find_if(environment.packages, [&](const Package& other) {
        return !other.distribution.empty() && other.version == part.version
            && std::ranges::any_of(other.depends,
                                   [&](const std::string& line) { return requirementName(line) == part.name; });
    });
    return whole == environment.packages.end() ? package : static_cast<PackageId>(whole - environment.packages.begin());
}

std::string whyInstalled(const Environment& environment, PackageId package)
{
    const auto& wanted = environment.package(package);
    const auto mentionsIt = [&](const std::string& line) {
        const auto name = normalPackageName(requirementName(line));
        return name == normalPackageName(wanted.name) || name == normalPackageName(wanted.distribution);
    };
    const auto needsIt = [&](const Requirement& requirement) {
        return requirement.installed == package && requirement.kind == Requirement::Kind::Needed;
    };
    Strings dependents;
    for (const auto& other : environment.packages)
        if (&other != &wanted
            && (std::ranges::any_of(other.requiresDist, mentionsIt) || std::ranges::any_of(other.depends, mentionsIt))
            && std::ranges::any_of(requirementsOf(environment, other), needsIt))
            addUnique(dependents, other.name);
    if (dependents.empty())
        return wanted.requested ? "installed by name" : "";
    return (wanted.requested ? "installed by name, and required by " : "required by ") + listInWords(dependents);
}

} // namespace ldscope
