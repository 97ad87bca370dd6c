#include "core/snapshot/stages.h"

#include "core/base/paths.h"
#include "core/environment/editable_finders.h"
#include "core/environment/file_names.h"
#include "core/environment/import_path.h"
#include "core/environment/installation/projects.h"
#include "core/environment/installation/read_installation.h"
#include "core/environment/installation/requirement_lists.h"
#include "core/environment/packages/conda_record.h"
#include "core/environment/packages/direct_url.h"
#include "core/loader/elf/loader_cache.h"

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

std::string wholeText(const Reduction& file)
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
    return withoutAddresses(wholeText(file));
}

std::string coreMetadata(const Reduction& file)
{
    bool inHeaders = true;
    const auto headers = linesWhere(file.text, [&](std::string_view line) {
        inHeaders = inHeaders && !line.empty();
        return inHeaders && !line.starts_with(' ') && !line.starts_with('\t');
    });
    return file.mask.text(withoutAddresses(
        fieldsOf(headers, ':', {"name", "version", "requires-dist", "requires-python", "provides-extra"})));
}

std::string wheelRecord(const Reduction& file)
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
    if (package == packages.end())
        return "{}";
    return writeDirectUrl({package->origin.kind, file.mask.text(package->origin.location)},
                          !package->editableRoot.empty());
}

json condaPathJson(const CondaPath& entry)
{
    json kept{{"_path", entry.path}};
    if (!isNative(entry.path))
        return kept;
    kept.update({{"path_type", entry.pathType}, {"sha256", entry.sha256}, {"sha256_in_prefix", entry.sha256InPrefix}});
    if (entry.sizeInBytes)
        kept["size_in_bytes"] = *entry.sizeInBytes;
    if (entry.hasPrefixPlaceholder)
        kept["prefix_placeholder"] = "";
    return kept;
}

std::string condaRecord(const Reduction& file)
{
    const auto all = readCondaRecord(file.text, CondaExtent::Whole);
    // A record stays damaged only if an analysis would notice.
    if (all.damaged && readCondaRecord(file.text, CondaExtent::UpToPaths).damaged)
        return "{";
    json kept{{"name", all.name},       {"version", all.version},       {"build", all.build}, {"subdir", all.subdir},
              {"depends", all.depends}, {"constrains", all.constrains}, {"files", all.files}};
    kept["channel"] = all.channel;
    for (const auto& entry : all.paths)
        kept["paths_data"]["paths"].push_back(condaPathJson(entry));
    return file.mask.text(kept.dump());
}

std::string condaHistory(const Reduction& file)
{
    return file.mask.text(condaHistoryInBrief(file.text));
}

std::string projectManifest(const Reduction& file)
{
    return manifestInBrief(file.text);
}

std::string requirementList(const Reduction& file)
{
    return requirementListInBrief(std::string(file.path), file.text);
}

std::string venvConfig(const Reduction& file)
{
    return file.mask.text(fieldsOf(
        file.text, '=', {"home", "version", "version_info", "implementation", "uv", "include-system-site-packages"}));
}

// Code may hold anything, so the folders that it adds stand in for it.
std::string pathFile(const Reduction& file)
{
    auto kept = linesWhere(file.text, [](std::string_view line) {
        const bool isCode = line.starts_with("import ") && startupImportOf(line).empty();
        // PyTorch's checkpoints end in .pth too, and hold binary data.
        return !line.starts_with('#') && !isCode && printable(trim(line)) == trim(line);
    });
    if (const auto added = file.environment.addedByCode.find(file.path); added != file.environment.addedByCode.end())
        kept += join(added->second, "\n") + '\n';
    return file.mask.text(kept);
}

std::string editableMapping(const Reduction& file)
{
    return file.mask.text(finderSettings(file.text));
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

struct MetadataKind {
    std::string_view folder; // patterns for the name of the file's folder, and for its own
    std::string_view name;
    Reducer reduce;
};

constexpr auto metadataKinds = std::to_array<MetadataKind>({
    {"*.dist-info", "METADATA", coreMetadata},
    {"*.dist-info", "RECORD", wheelRecord},
    {"*.dist-info", "WHEEL", wholeText},
    {"*-info", "INSTALLER", wholeText},
    {"*-info", "top_level.txt", wholeText},
    {"*-info", "direct_url.json", directUrl},
    {"*.egg-info", "PKG-INFO", coreMetadata},
    {"*.egg-info", "requires.txt", requirements},
    {"*", "*.egg-info", coreMetadata},
    {"conda-meta", "*.json", condaRecord},
    {"conda-meta", "history", condaHistory},
    {"*", "pyproject.toml", projectManifest},
    {"*", "pixi.toml", projectManifest},
    {"*", ".pdm-python", wholeText},
    {".ldscope", "observation.json", wholeText},
    {"*", "pyvenv.cfg", venvConfig},
    {"*", "*.pth", pathFile},
    {"meson-info", "intro-install_plan.json", wholeText},
    {"*", "*.h", versionMacros},
    {"*", "version.json", wholeText},
    {"*", "version.txt", wholeText},
    {"dpkg", "status", dpkgStatus},
    {"info", "*.list", dpkgList},
    {"etc", "ld.so.cache", loaderCache},
    {"etc", "ld.so.preload", wholeText},
    {"etc", "ld-musl-*.path", wholeText},
    {"*", "os-release", wholeText},
    {"CoreServices", "SystemVersion.plist", wholeText},
});

} // namespace

Reducer reducerFor(std::string_view path)
{
    if (isEditableFinder(fileName(path)))
        return editableMapping;
    if (isRequirementList(fileName(path)))
        return requirementList;
    const auto kind = std::ranges::find_if(metadataKinds, [&](const MetadataKind& known) {
        return matchesGlob(known.name, fileName(path)) && matchesGlob(known.folder, fileName(parentPath(path)));
    });
    return kind == metadataKinds.end() ? nullptr : kind->reduce;
}

} // namespace ldscope::snapshot
