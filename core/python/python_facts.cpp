#include "core/python/python_facts.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

// The encoding is a line for each step: these fields, then its words, separated by tabs.
enum Field : std::uint8_t { KindField, Line, TryBlock, HandlerOf, Systems, Flags, Name, Function, FirstWord };

} // namespace

Result<PythonFacts> decodePythonFacts(std::span<const std::string_view> stored)
{
    PythonFacts facts;
    for (const auto line : stored) {
        const auto fields = split(line, '\t');
        if (fields.size() < FirstWord || !std::all_of(fields.begin(), fields.begin() + Name, parseNumber))
            return fail(Error::Kind::Invalid, "the stored facts of a Python file are damaged");
        const auto number = [&](Field field) { return static_cast<std::uint32_t>(*parseNumber(fields[field])); };
        if (number(KindField) > std::to_underlying(PythonStep::Kind::SetDlopenFlags))
            continue;
        facts.steps.push_back({.kind = static_cast<PythonStep::Kind>(number(KindField)),
                               .name = std::string(fields[Name]),
                               .words = Strings(fields.begin() + FirstWord, fields.end()),
                               .function = std::string(fields[Function]),
                               .line = number(Line),
                               .tryBlock = number(TryBlock),
                               .handlerOf = number(HandlerOf),
                               .systems = static_cast<std::uint8_t>(number(Systems)),
                               .conditional = (number(Flags) & 1U) != 0,
                               .global = (number(Flags) & 2U) != 0,
                               .lazy = (number(Flags) & 4U) != 0});
    }
    return facts;
}

std::string encodePythonFacts(const PythonFacts& facts)
{
    std::string text;
    for (const auto& step : facts.steps) {
        const int flags = (step.conditional ? 1 : 0) + (step.global ? 2 : 0) + (step.lazy ? 4 : 0);
        text += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}", std::to_underlying(step.kind), step.line, step.tryBlock,
                            step.handlerOf, step.systems, flags, step.name, step.function);
        for (const auto& word : step.words)
            text.append("\t").append(word);
        text += '\n';
    }
    return text;
}

} // namespace ldscope
