#include "core/environment/version_range.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace ldscope {
namespace {

constexpr std::string_view digits = "0123456789";

struct Parsed {
    std::uint64_t epoch = 0;
    std::vector<std::uint64_t> release;
    int stage = 0; // negative before the release, positive after it
    std::uint64_t stageNumber = 0;
};

std::uint64_t takeNumber(std::string_view& text)
{
    const auto length = std::min(text.find_first_not_of(digits), text.size());
    const auto value = parseNumber(text.substr(0, length)).value_or(0);
    text.remove_prefix(length);
    return value;
}

Parsed parse(std::string_view text)
{
    Parsed version;
    text = text.substr(0, text.find('+'));
    if (text.starts_with('v'))
        text.remove_prefix(1);
    if (const auto mark = text.find('!'); mark != std::string_view::npos) {
        version.epoch = parseNumber(text.substr(0, mark)).value_or(0);
        text.remove_prefix(mark + 1);
    }
    while (!text.empty() && digits.contains(text.front())) {
        version.release.push_back(takeNumber(text));
        text.remove_prefix(std::min(text.find_first_not_of("._-"), text.size()));
    }
    static constexpr std::array<std::pair<std::string_view, int>, 6> stages{
        {{"dev", -4}, {"a", -3}, {"b", -2}, {"rc", -1}, {"c", -1}, {"pre", -1}}};
    if (!text.empty()) {
        const auto stage =
            std::ranges::find_if(stages, [&](const auto& known) { return text.starts_with(known.first); });
        version.stage = stage == stages.end() ? 1 : stage->second;
        text.remove_prefix(std::min(text.find_first_of(digits), text.size()));
        version.stageNumber = takeNumber(text);
    }
    return version;
}

bool sharesStart(std::string_view version, const std::vector<std::uint64_t>& start)
{
    auto release = parse(version).release;
    release.resize(start.size());
    return release == start;
}

bool meets(std::string_view version, std::string_view clause)
{
    const auto sign = clause.substr(0, clause.find_first_not_of("<>=!~"));
    auto bound = trim(clause.substr(sign.size()));
    const bool isPrefix = bound.ends_with('*') || sign == "=";
    bound = bound.substr(0, bound.find_last_not_of(".*") + 1);
    auto release = parse(bound).release;
    if (release.empty())
        return true;
    const auto order = comparePackageVersions(version, bound);
    if (sign == "~=") {
        release.pop_back();
        return order >= 0 && sharesStart(version, release);
    }
    if (sign.starts_with('<'))
        return order < 0 || (order == 0 && sign == "<=");
    if (sign.starts_with('>'))
        return order > 0 || (order == 0 && sign == ">=");
    // "==2.1.0+cpu" asks for that very build.
    const auto local = bound.find('+');
    const bool sameBuild = local == std::string_view::npos || version.ends_with(bound.substr(local));
    return (isPrefix ? sharesStart(version, release) : order == 0 && sameBuild) == (sign != "!=");
}

} // namespace

int comparePackageVersions(std::string_view left, std::string_view right)
{
    auto first = parse(left);
    auto second = parse(right);
    const auto length = std::max(first.release.size(), second.release.size());
    first.release.resize(length);
    second.release.resize(length);
    const auto order = std::tie(first.epoch, first.release, first.stage, first.stageNumber)
        <=> std::tie(second.epoch, second.release, second.stage, second.stageNumber);
    return static_cast<int>(order > 0) - static_cast<int>(order < 0);
}

bool isInRange(std::string_view version, std::string_view range)
{
    const auto meetsAll = [&](std::string_view clauses) {
        return std::ranges::all_of(split(clauses, ','), [&](auto clause) { return meets(version, trim(clause)); });
    };
    return parse(version).release.empty() || std::ranges::any_of(split(range, '|'), meetsAll);
}

} // namespace ldscope
