#include "core/link/needed_names.h"

#include "core/base/decode_text.h"
#include "core/base/paths.h"
#include "core/facts/table.h"
#include "core/source/zip_source.h"

#include <llvm/ADT/StringRef.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace ldscope::linking {
namespace {

// The values of one kind of row in resources/facts/operator_names.tsv.
Strings operatorFacts(std::string_view kind)
{
    Strings values;
    for (const auto& row : factTable("operator_names"))
        if (row.at(0) == kind)
            values.emplace_back(row.at(1));
    return values;
}

Strings withoutRepeats(Strings names)
{
    std::set<std::string> seen{""};
    std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
    return names;
}

// torch.jit.save writes each class of the model as NAME/code/**/*.py.
Result<Strings> namesInModel(const Source& zip, const std::string& path, const Job& job)
{
    Strings folders;
    for (const auto& top : zip.entries("/"))
        if (zip.isDirectory("/" + top.name + "/code"))
            folders.push_back("/" + top.name + "/code");
    if (folders.empty())
        return fail(Error::Kind::Invalid,
                    path + " holds no TorchScript code: save the model with torch.jit.save, not torch.save");
    Strings names;
    for (std::size_t i = 0; i < folders.size() && !job.stopped(); ++i) {
        for (const auto& entry : zip.entries(folders[i])) {
            const auto inner = joinPath(folders[i], entry.name);
            if (entry.kind == EntryKind::Directory) {
                folders.push_back(inner);
            } else if (entry.name.ends_with(".py")) {
                const auto code = zip.readText(inner);
                if (!code)
                    return fail(code.error().kind, path + ": " + code.error().message);
                std::ranges::move(namesInTorchScript(*code), std::back_inserter(names));
            }
        }
    }
    if (job.stopped())
        return cancelled();
    return withoutRepeats(std::move(names));
}

} // namespace

std::string neededName(std::string_view text)
{
    static const RE2 message("(?:" + join(operatorFacts("message"), "|") + R"()\s*'?([\w.]+::[\w.]*\w))");
    static const RE2 schema(R"(([\w:.]+)\(.*)");
    std::string name;
    text = llvm::StringRef(trim(text)).trim(" \t\"'`[]{}");
    return RE2::PartialMatch(text, message, &name) || RE2::FullMatch(text, schema, &name) ? name : std::string(text);
}

Strings namesInList(std::string_view text)
{
    static const RE2 qualified(R"((\w+::\w+(?:\.\w+)?))");
    static const RE2 setting(R"((?m)^\s*["{\s]*\w+"?:(?:\s|$))");
    Strings names;
    // Among settings and their values, only a qualified name is surely an operator.
    if (RE2::PartialMatch(text, setting)) {
        std::string_view rest = text;
        for (std::string name; RE2::FindAndConsume(&rest, qualified, &name);)
            names.push_back(name);
        return withoutRepeats(std::move(names));
    }
    for (auto line : lines(text)) {
        line = trim(line.substr(0, line.find('#')));
        if (line.starts_with("- ") || line == "---")
            line.remove_prefix(line == "---" ? 3 : 2);
        if (line.contains('('))
            names.push_back(neededName(line));
        else
            for (const auto item : split(line, ','))
                names.push_back(neededName(item));
    }
    return withoutRepeats(std::move(names));
}

// TorchScript prints aten::mul as torch.mul(…), and an operator of any other namespace as ops.NAMESPACE.NAME(…).
Strings namesInTorchScript(std::string_view code)
{
    static const RE2 call(R"((?:^|[^\w.])(?:(?:torch\.)?ops\.(\w+)|torch)\.(\w+)\b)"
                          R"((?:\.\w+)?\()",
                          RE2::Latin1);
    static const auto modules = operatorFacts("module");
    static const auto rows = factTable("operator_names");
    Strings names;
    std::string space;
    std::string name;
    for (auto rest = code; RE2::FindAndConsume(&rest, call, &space, &name);)
        if (!space.empty() || !std::ranges::contains(modules, name))
            names.push_back((space.empty() ? "aten" : space) + "::" + name);
    for (const auto& row : rows)
        if (row.at(0) == "syntax" && RE2::PartialMatch(code, factPattern(row.at(2))))
            names.emplace_back(row.at(1));
    return withoutRepeats(std::move(names));
}

Result<Strings> readNeededNames(const SourcePtr& source, const std::string& path, const Job& job)
{
    const auto real = source->realPath(path);
    const auto file = real.and_then([&](const std::string& found) { return source->open(found); });
    if (!file)
        return std::unexpected(file.error());
    Result<Strings> names;
    if ((*file)->read(0, 4) == "PK\3\4") {
        names = openZip(source, *real, ZipLinks::AsFiles, job).and_then([&](const SourcePtr& zip) {
            return namesInModel(*zip, path, job);
        });
    } else {
        names = source->readText(*real).and_then([&](const std::string& text) -> Result<Strings> {
            const auto plain = decodeText(text);
            if (!plain)
                return fail(Error::Kind::Invalid,
                            path + " is neither a list of names nor a TorchScript model, and " + plain.error().message);
            return namesInList(*plain);
        });
    }
    if (names && names->empty())
        return fail(Error::Kind::Invalid, path + " names no operator");
    return names;
}

bool addsListener(std::string_view symbol)
{
    static const auto listeners = operatorFacts("listener");
    return std::ranges::any_of(listeners, [&](const std::string& name) { return symbol.contains(name); });
}

} // namespace ldscope::linking
