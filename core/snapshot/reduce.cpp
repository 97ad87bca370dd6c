#include "core/snapshot/reduce.h"

#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/import_path.h"
#include "core/loader/elf/loader_cache.h"
#include "core/python/lexer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>

namespace ldscope::snapshot {
namespace {

using nlohmann::json;

template <class Keep> std::string linesWhere(std::string_view text, Keep keep)
{
    std::string kept;
    for (const auto line : lines(text))
        if (keep(line))
            kept.append(line).append("\n");
    return kept;
}

std::string fieldsOf(std::string_view text, char separator, std::initializer_list<std::string_view> names)
{
    return linesWhere(text, [&](std::string_view line) {
        return std::ranges::contains(names, lowercase(trim(line.substr(0, line.find(separator)))));
    });
}

// Hashes do not compress, and only those of binaries are ever compared.
bool isNative(std::string_view path)
{
    return isBinaryName(fileName(path)) || !fileName(path).contains('.');
}

std::string whole(const Reduction& file)
{
    return file.mask.text(file.text);
}

// A requirement may be an address with a password in it.
std::string withoutAddresses(std::string text)
{
    static const RE2 address(R"(://\S+)", RE2::Latin1);
    RE2::GlobalReplace(&text, address, "://-");
    return text;
}

std::string requirements(const Reduction& file)
{
    return withoutAddresses(whole(file));
}

std::string metadata(const Reduction& file)
{
    bool inHeaders = true;
    const auto headers = linesWhere(file.text, [&](std::string_view line) {
        inHeaders = inHeaders && !line.empty();
        return inHeaders && !line.starts_with(' ') && !line.starts_with('\t');
    });
    return file.mask.text(withoutAddresses(
        fieldsOf(headers, ':', {"name", "version", "requires-dist", "requires-python", "provides-extra"})));
}

std::string record(const Reduction& file)
{
    std::string kept;
    for (const auto row : lines(file.text)) {
        const auto hash = row.rfind(",sha256=");
        if (hash == std::string_view::npos || isNative(replaceAll(row.substr(0, hash), "\"", "")))
            kept.append(row).append("\n");
        else
            kept.append(row.substr(0, hash)).append(",,\n");
    }
    return file.mask.text(kept);
}

std::string directUrl(const Reduction& file)
{
    const auto& packages = file.environment.packages;
    const auto package = std::ranges::find(packages, parentPath(file.path), &Package::distributionPath);
    if (package == packages.end() || package->editableRoot.empty())
        return "{}";
    std::string url = "file://";
    for (const unsigned char c : file.mask.text(package->editableRoot))
        url += c <= ' ' || c > '~' || c == '%' || c == '"' || c == '\\' ? fmt::format("%{:02X}", c)
                                                                        : std::string(1, static_cast<char>(c));
    return fmt::format(R"({{"dir_info":{{"editable":true}},"url":"{}"}})", url);
}

json membersOf(json& object, std::initializer_list<const char*> keys)
{
    auto kept = json::object();
    for (const auto* key : keys)
        if (object.contains(key))
            kept[key] = std::move(object[key]);
    return kept;
}

std::string condaRecord(const Reduction& file)
{
    auto all = json::parse(file.text, nullptr, false);
    if (all.is_discarded()) // the analysis does not notice damage that comes after the fields it reads
        all = json::parse(file.text.substr(0, file.text.find("\"paths_data\"")) + "\"paths_data\":0}", nullptr, false);
    if (all.is_discarded())
        return "{";
    auto kept = membersOf(all, {"name", "version", "build", "subdir", "depends", "constrains", "files"});
    // Writing is recursive, so nothing nested may come along.
    const auto flatten = [](json& object) {
        for (auto& value : object)
            if (value.is_object() || (value.is_array() && !std::ranges::all_of(value, &json::is_string)))
                value = nullptr;
    };
    flatten(kept);
    if (const json::json_pointer list("/paths_data/paths"); all.contains(list)) {
        auto& paths = kept[list] = json::array();
        for (auto& entry : all[list]) {
            const bool native =
                entry.contains("_path") && entry["_path"].is_string() && isNative(entry["_path"].get<std::string>());
            paths.push_back(
                native ? membersOf(entry, {"_path", "path_type", "sha256", "sha256_in_prefix", "size_in_bytes"})
                       : membersOf(entry, {"_path"}));
            flatten(paths.back());
            if (native && entry.contains("prefix_placeholder") && !entry["prefix_placeholder"].is_null())
                paths.back()["prefix_placeholder"] = "";
        }
    }
    return file.mask.text(kept.dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string venvConfig(const Reduction& file)
{
    return file.mask.text(fieldsOf(
        file.text, '=', {"home", "version", "version_info", "implementation", "uv", "include-system-site-packages"}));
}

std::string pathFile(const Reduction& file)
{
    return file.mask.text(linesWhere(file.text, [](std::string_view line) {
        // PyTorch's checkpoints have the same ending.
        const bool isCode = line.starts_with("import ") && startupImportOf(line).empty();
        return !line.starts_with('#') && !isCode && printable(trim(line)) == trim(line);
    }));
}

std::string editableMapping(const Reduction& file)
{
    python::LineReader reader(file.text);
    while (const auto line = reader.next())
        if (python::leadingName(line->text) == "MAPPING")
            return file.mask.text(line->text) + "\n";
    return {};
}

std::string versionMacros(const Reduction& file)
{
    static const RE2 macro(R"(\s*#\s*define\s+\w*(VERSION|MAJOR|MINOR|PATCH)\w*\s+(0x)?[[:xdigit:]]+\s*)");
    return linesWhere(file.text, [](std::string_view line) { return RE2::FullMatch(line, macro); });
}

std::string dpkgStatus(const Reduction& file)
{
    bool wanted = false;
    return linesWhere(file.text, [&](std::string_view line) {
        if (line.starts_with("Package: "))
            wanted = std::ranges::contains(file.environment.packages, line.substr(9), &Package::name);
        return wanted && (line.empty() || line.starts_with("Package: ") || line.starts_with("Version: "));
    });
}

std::string dpkgList(const Reduction& file)
{
    if (!std::ranges::contains(file.environment.packages, file.path, &Package::metadataPath))
        return {};
    return linesWhere(file.text, [](std::string_view line) { return isLibraryName(line) || line.contains("bin/"); });
}

std::string loaderCache(const Reduction& file)
{
    return rewriteLoaderCache(file.text, file.environment.platform,
                              [&](std::string_view path) { return file.mask.text(path); });
}

struct Kind {
    std::string_view folder; // patterns for the name of the file's folder, and for its own
    std::string_view name;
    Reducer reduce;
};

constexpr auto kinds = std::to_array<Kind>({
    {"*.dist-info", "METADATA", metadata},
    {"*.dist-info", "RECORD", record},
    {"*.dist-info", "WHEEL", whole},
    {"*-info", "INSTALLER", whole},
    {"*-info", "top_level.txt", whole},
    {"*-info", "direct_url.json", directUrl},
    {"*.egg-info", "PKG-INFO", metadata},
    {"*.egg-info", "requires.txt", requirements},
    {"*", "*.egg-info", metadata},
    {"conda-meta", "*.json", condaRecord},
    {"*", "pyvenv.cfg", venvConfig},
    {"*", "*.pth", pathFile},
    {"*", "__editable__*_finder.py", editableMapping},
    {"*", "*.h", versionMacros},
    {"*", "version.json", whole},
    {"*", "version.txt", whole},
    {"dpkg", "status", dpkgStatus},
    {"info", "*.list", dpkgList},
    {"etc", "ld.so.cache", loaderCache},
    {"etc", "ld.so.preload", whole},
    {"etc", "ld-musl-*.path", whole},
    {"*", "os-release", whole},
    {"CoreServices", "SystemVersion.plist", whole},
});

} // namespace

Reducer reducerFor(std::string_view path)
{
    const auto kind = std::ranges::find_if(kinds, [&](const Kind& known) {
        return matchesGlob(known.name, fileName(path)) && matchesGlob(known.folder, fileName(parentPath(path)));
    });
    return kind == kinds.end() ? nullptr : kind->reduce;
}

} // namespace ldscope::snapshot
