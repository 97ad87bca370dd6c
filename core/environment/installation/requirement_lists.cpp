#include "core/environment/installation/requirement_lists.h"

#include "core/base/decode_text.h"
#include "core/base/paths.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>

namespace ldscope {
namespace {

constexpr std::array listNames{"requirements.txt", "requirements.in", "requirements-dev.txt", "environment.yml",
                               "environment.yaml"};

struct RequirementList {
    std::string environment; // the name that an environment.yml gives
    std::vector<Declared> entries;
};

// Takes a name and its range. A line that starts otherwise is an option, a path or an address.
void addListed(RequirementList& list, std::string_view text, std::size_t line, bool conda)
{
    static const RE2 form(
        R"(\s*(?:\S+::)?([A-Za-z0-9][\w.-]*(?:\[[\w, .-]*\])?(?:\s*[<>=!~(\d*][\w<>=!~,|.*+() ]*?)?)\s*(?:[#;@\\].*|\s--.*)?)",
        RE2::Latin1);
    if (std::string requirement; RE2::FullMatch(text, form, &requirement))
        list.entries.push_back({.text = std::move(requirement), .conda = conda, .line = line});
}

RequirementList readEnvironmentFile(const std::string& text)
{
    RequirementList list;
    const auto add = [&](const YAML::Node& item, bool conda) {
        if (item.IsScalar())
            addListed(list, item.Scalar(), static_cast<std::size_t>(item.Mark().line) + 1, conda);
    };
    try {
        const auto root = YAML::Load(text);
        list.environment = root["name"].as<std::string>("");
        for (const auto& item : root["dependencies"]) {
            add(item, true);
            for (const auto& wheel : item.IsMap() ? item["pip"] : YAML::Node())
                add(wheel, false);
        }
    } catch (const YAML::Exception&) {
        return {}; // conda could not have made an environment from it
    }
    return list;
}

RequirementList readRequirementList(std::string_view path, std::string_view bytes)
{
    const auto text = decodeText(bytes).value_or("");
    if (fileName(path).starts_with("environment"))
        return readEnvironmentFile(text);
    RequirementList list;
    std::size_t number = 0;
    for (const auto line : lines(text))
        addListed(list, line, ++number, false);
    return list;
}

} // namespace

bool isRequirementList(std::string_view fileName)
{
    return std::ranges::contains(listNames, fileName);
}

// conda keeps environments in a folder of its own, so a file in the working directory counts if it names this one.
std::vector<Declared> findListedRequirements(const Environment& environment)
{
    const bool isConda = environment.kind == TargetKind::Conda;
    if (!isConda && environment.kind != TargetKind::Venv && environment.kind != TargetKind::SitePackages)
        return {};
    Strings folders{std::string(parentPath(environment.root))};
    if (isConda)
        addUnique(folders, environment.workingDirectory);
    std::vector<Declared> all;
    for (const auto& folder : folders) {
        for (const std::string_view name : listNames) {
            const auto path = joinPath(folder, name);
            const bool isForConda = name.starts_with("environment");
            if (isForConda ? !isConda : folder != folders.front())
                continue;
            auto list = readRequirementList(path, environment.source->readText(path).value_or(""));
            if (folder != folders.front() && list.environment != fileName(environment.root))
                continue;
            for (auto& entry : list.entries)
                all.emplace_back(std::move(entry)).file = path;
        }
    }
    return all;
}

Strings requirementLines(std::string_view bytes)
{
    static const RE2 marker(R"([^#]*?(;[^#\\]*?)\s*(?:[#\\].*|\s--.*)?)", RE2::Latin1);
    const auto text = decodeText(bytes).value_or("");
    RequirementList list;
    Strings all;
    for (const auto line : lines(text)) {
        addListed(list, line, 0, false);
        std::string condition;
        RE2::FullMatch(line, marker, &condition);
        if (list.entries.size() > all.size())
            all.push_back(list.entries.back().text + condition);
    }
    return all;
}

// YAML's flow style lets each entry stay on its line, whatever stood around it.
std::string requirementListInBrief(const std::string& path, std::string_view bytes)
{
    const auto list = readRequirementList(path, bytes);
    const bool isYaml = fileName(path).starts_with("environment");
    const auto name = replaceAll(printable(list.environment), "'", "''");
    auto brief = isYaml ? fmt::format("{{name: '{}', dependencies: [", name) : "";
    std::size_t line = 1;
    for (const auto& entry : list.entries) {
        for (; line < entry.line; ++line)
            brief += isYaml ? "\n " : "\n";
        if (isYaml)
            brief += entry.conda ? fmt::format("'{}',", entry.text) : fmt::format("{{pip: ['{}']}},", entry.text);
        else
            brief += entry.text;
    }
    return brief + (isYaml ? "]}\n" : "\n");
}

} // namespace ldscope
