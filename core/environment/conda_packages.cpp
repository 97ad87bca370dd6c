#include "core/base/paths.h"
#include "core/environment/file_names.h"
#include "core/environment/layout.h"
#include "core/environment/packages.h"

#include <nlohmann/json.hpp>

namespace ldscope {
namespace {

using nlohmann::json;

std::string prefixOf(const Package& package)
{
    return std::string(parentPath(parentPath(package.metadataPath)));
}

// Five sixths of a record is `paths_data`, which only a check of hashes needs. Keys are sorted, so all else
// that matters comes before it or is in the file's name, and reading stops there.
class RecordReader final : public json::json_sax_t {
public:
    explicit RecordReader(Package& package)
        : m_package(package)
        , m_prefix(prefixOf(package))
    {
    }

    bool damaged = false;

    bool key(std::string& key) override
    {
        if (m_depth == 1)
            m_key = key;
        m_sawFiles = m_sawFiles || m_key == "files";
        m_sawDepends = m_sawDepends || m_key == "depends";
        return m_key != "paths_data" || !m_sawFiles || !m_sawDepends || m_package.version.empty();
    }

    bool string(std::string& value) override
    {
        if (m_key == "files")
            addFile(value);
        else if (m_key == "depends")
            m_package.depends.push_back(value);
        else if (m_key == "constrains")
            m_package.constrains.push_back(value);
        else if (m_key == "name")
            m_package.name = value;
        else if (m_key == "version")
            m_package.version = value;
        else if (m_key == "build")
            m_package.build = value;
        return true;
    }

    bool start_object(std::size_t /*size*/) override { return ++m_depth > 0; }
    bool end_object() override { return --m_depth >= 0; }
    bool start_array(std::size_t /*size*/) override { return true; }
    bool end_array() override { return true; }
    bool null() override { return true; }
    bool boolean(bool /*value*/) override { return true; }
    bool number_integer(std::int64_t /*value*/) override { return true; }
    bool number_unsigned(std::uint64_t /*value*/) override { return true; }
    bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
    bool binary(json::binary_t& /*value*/) override { return true; }
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const json::exception& /*error*/) override
    {
        damaged = true;
        return false;
    }

private:
    void addFile(std::string& path)
    {
        std::ranges::replace(path, '\\', '/');
        const auto name = fileName(path);
        const bool isPlainName = !name.contains('.') || isPythonProgramName(name);
        if (isBinaryName(name) || (isPlainName && (path.contains("bin/") || path.starts_with("libexec/"))))
            m_package.nativeFiles.push_back(joinPath(m_prefix, path));
        constexpr std::string_view site = "site-packages/";
        const auto at = path.find(site);
        if (at == std::string::npos)
            return;
        const auto inside = std::string_view(path).substr(at + site.size());
        const auto top = inside.substr(0, inside.find('/'));
        if (top == m_lastTop)
            return;
        if (top.ends_with(".dist-info") || top.ends_with(".egg-info")) {
            m_package.distributionPath = joinPath(m_prefix, path.substr(0, at + site.size() + top.size()));
        } else if (const auto module = topLevelName(inside); !module.empty()) {
            addUnique(m_package.topLevel, std::string(module));
            m_lastTop = top;
        }
    }

    Package& m_package;
    std::string m_prefix;
    std::string m_key;
    std::string m_lastTop;
    int m_depth = 0;
    bool m_sawFiles = false;
    bool m_sawDepends = false;
};

Package packageNamed(const std::string& path)
{
    Package package{.installer = Installer::Conda, .metadataPath = path};
    auto rest = fileName(path);
    rest.remove_suffix(std::string_view(".json").size());
    if (std::ranges::count(rest, '-') >= 2) {
        for (auto* field : {&package.build, &package.version}) {
            *field = rest.substr(rest.rfind('-') + 1);
            rest.remove_suffix(field->size() + 1);
        }
    }
    package.name = rest;
    return package;
}

const json& member(const json& object, const char* key)
{
    static const json absent;
    return object.is_object() && object.contains(key) ? object[key] : absent;
}

std::string textOf(const json& value)
{
    return value.is_string() ? value.get<std::string>() : std::string();
}

std::string absolutePath(const Package& package, const json& path)
{
    return joinPath(prefixOf(package), replaceAll(textOf(path), "\\", "/"));
}

// From an entry of `paths_data`.
InstalledFile installedFile(const Package& package, const json& entry)
{
    InstalledFile file{absolutePath(package, member(entry, "_path"))};
    if (textOf(member(entry, "path_type")) == "softlink")
        return file;
    // conda writes the prefix into some files; only the hash taken after that describes them.
    file.sha256 = textOf(member(entry, "sha256_in_prefix"));
    const auto packed = textOf(member(entry, "sha256"));
    if (file.sha256.empty() && member(entry, "prefix_placeholder").is_null())
        file.sha256 = packed;
    if (const auto& size = member(entry, "size_in_bytes"); size.is_number_unsigned() && file.sha256 == packed)
        file.size = size.get<std::uint64_t>();
    return file;
}

} // namespace

std::vector<Package> readCondaPackages(Environment& environment, const std::string& prefix, const Job& job)
{
    const auto folder = joinPath(prefix, "conda-meta");
    std::vector<Package> packages;
    for (const auto& entry : environment.source->entries(folder))
        if (entry.name.ends_with(".json"))
            packages.push_back(packageNamed(joinPath(folder, entry.name)));
    Strings problems(packages.size());
    const auto read = [&](std::size_t i) {
        const auto text = environment.source->readText(packages[i].metadataPath);
        RecordReader reader(packages[i]);
        if (!text)
            problems[i] = text.error().message;
        else if (!json::sax_parse(*text, &reader) && reader.damaged)
            problems[i] = packages[i].metadataPath + ": not valid JSON";
    };
    parallelFor(packages.size(), read, job.stop);
    std::ranges::copy_if(problems, std::back_inserter(environment.unreadable),
                         [](const std::string& text) { return !text.empty(); });
    return packages;
}

std::vector<InstalledFile> condaFiles(const Source& source, const Package& package)
{
    const auto record = json::parse(source.readText(package.metadataPath).value_or(""), nullptr, false);
    std::vector<InstalledFile> files;
    for (const auto& entry : member(member(record, "paths_data"), "paths"))
        files.push_back(installedFile(package, entry));
    if (files.empty())
        for (const auto& path : member(record, "files"))
            files.push_back({absolutePath(package, path)});
    return files;
}

std::vector<InstalledFile> condaFilesNamed(const Source& source, const Package& package, std::string_view name)
{
    constexpr auto npos = std::string::npos;
    const auto record = source.readText(package.metadataPath).value_or("");
    const auto ending = std::string(name) + '"';
    std::vector<InstalledFile> files;
    // The entries are flat objects, so the braces around a mention enclose one.
    for (auto at = record.find(ending, record.find("\"paths_data\"")); at != npos;) {
        const auto start = record.rfind('{', at);
        const auto end = record.find('}', at);
        if (start == npos || end == npos)
            break;
        auto file = installedFile(package, json::parse(record.substr(start, end + 1 - start), nullptr, false));
        if (fileName(file.path) == name)
            files.push_back(std::move(file));
        at = record.find(ending, std::max(end, at + 1));
        if (at != npos && record.find('{', end) > at)
            break;
    }
    return files;
}

} // namespace ldscope
