#include "core/image/manifests.h"

#include "core/base/paths.h"
#include "core/image/build_steps.h"
#include "core/source/open_following.h"
#include "core/source/sha256.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace ldscope::images {
namespace {

using nlohmann::json;

// These take a value of the wrong type for an absent one, as they take null.
const json& fieldOf(const json& object, const char* name)
{
    static const json none;
    const auto found = object.find(name);
    return found == object.end() ? none : *found;
}

std::string textIn(const json& object, const char* name)
{
    const auto& value = fieldOf(object, name);
    return value.is_string() ? value.get<std::string>() : "";
}

std::span<const json> itemsOf(const json& list)
{
    return list.is_array() ? std::span(list.get_ref<const json::array_t&>()) : std::span<const json>();
}

Strings textsIn(const json& object, const char* name)
{
    Strings texts;
    for (const auto& item : itemsOf(fieldOf(object, name)))
        if (item.is_string())
            texts.push_back(item.get<std::string>());
    return texts;
}

std::string blobPathOf(const json& descriptor)
{
    return normalPath("/blobs/" + replaceAll(textIn(descriptor, "digest"), ":", "/"));
}

class ManifestReader {
public:
    explicit ManifestReader(const Source& archive)
        : m_archive(archive)
    {
    }

    Result<std::vector<Manifest>> readAll() &&
    {
        const bool hasList = m_archive.isFile("/manifest.json");
        const bool hasIndex = m_archive.isFile("/index.json");
        if (!hasList && !hasIndex)
            return fail(Error::Kind::Invalid,
                        "it is a tar archive, but no saved image: it has neither manifest.json nor index.json. Unpack "
                        "any other archive, such as that of `docker export`, and name the folder with --sysroot");
        auto done = hasList ? readDockerList() : Result<void>();
        if (done && hasIndex)
            done = parse("/index.json").and_then([&](const json& index) { return readIndex(index, "", 0); });
        if (!done)
            return std::unexpected(done.error());
        // An index lists every platform, also where one alone was pulled and saved.
        const auto isIncomplete = [&](const Manifest& image) {
            return !std::ranges::all_of(image.layerPaths, [&](const auto& path) { return m_archive.isFile(path); });
        };
        if (!std::ranges::all_of(m_images, isIncomplete))
            std::erase_if(m_images, isIncomplete);
        if (m_images.empty())
            return fail(Error::Kind::Invalid,
                        m_absent.empty() ? "it holds no container image"
                                         : fmt::format("it is incomplete: {} is missing", m_absent.substr(1)));
        return std::move(m_images);
    }

private:
    Result<json> parse(const std::string& path) const
    {
        const auto text =
            openFollowing(m_archive, path).and_then([](const auto& file) { return file->readAll(largestManifest); });
        if (!text)
            return fail(Error::Kind::Invalid,
                        fmt::format("{} cannot be read ({})", path.substr(1), text.error().message));
        if (const auto promised = sha256InPath(path); !promised.empty() && sha256Of(MemoryFile(*text)) != promised)
            return fail(Error::Kind::Invalid, path.substr(1) + " is damaged: it does not match its digest");
        auto value = json::parse(*text, nullptr, false);
        if (value.is_discarded())
            return fail(Error::Kind::Invalid, path.substr(1) + " is damaged: it is not JSON");
        return Result<json>(std::in_place, std::move(value));
    }

    bool isPresent(const std::string& path)
    {
        if (m_archive.isFile(path))
            return true;
        m_absent = path;
        return false;
    }

    Result<void> readDockerList()
    {
        return parse("/manifest.json").and_then([&](const json& list) -> Result<void> {
            for (const auto& entry : itemsOf(list)) {
                auto layers = textsIn(entry, "Layers");
                for (auto& path : layers)
                    path = normalPath("/" + path);
                if (auto added = add(normalPath("/" + textIn(entry, "Config")), layers, textsIn(entry, "RepoTags"));
                    !added)
                    return added;
            }
            return {};
        });
    }

    Result<void> readIndex(const json& index, const std::string& inheritedName, int depth)
    {
        constexpr int deepest = 8;
        constexpr std::size_t mostEntries = 10'000;
        for (const auto& entry : itemsOf(fieldOf(index, "manifests"))) {
            const auto& notes = fieldOf(entry, "annotations");
            auto name = textIn(notes, "io.containerd.image.name");
            if (name.empty())
                name = depth > 0 ? inheritedName : textIn(notes, "org.opencontainers.image.ref.name");
            const auto path = blobPathOf(entry);
            if (textIn(notes, "vnd.docker.reference.type") == "attestation-manifest" || !isPresent(path))
                continue;
            if (depth > deepest || ++m_entries > mostEntries)
                return fail(Error::Kind::TooLarge, "its index has too many entries, or too many levels");
            auto done = parse(path).and_then([&](const json& inner) {
                return inner.contains("manifests") ? readIndex(inner, name, depth + 1) : readManifest(inner, name);
            });
            if (!done)
                return done;
        }
        return {};
    }

    Result<void> readManifest(const json& manifest, const std::string& name)
    {
        const auto& config = fieldOf(manifest, "config");
        const auto type = textIn(config, "mediaType");
        if (!type.ends_with(".image.config.v1+json") && !type.ends_with(".container.image.v1+json"))
            return {};
        Strings layers;
        for (const auto& layer : itemsOf(fieldOf(manifest, "layers"))) {
            // Signatures and attestations pass for images, with JSON in place of layers.
            const auto layerType = textIn(layer, "mediaType");
            if (layerType.ends_with("json"))
                return {};
            if (layerType.ends_with("+encrypted"))
                return fail(Error::Kind::Invalid, "its layers are encrypted");
            layers.push_back(blobPathOf(layer));
        }
        return add(blobPathOf(config), layers, name.empty() ? Strings() : Strings{name});
    }

    Result<void> add(const std::string& configPath, const Strings& layerPaths, const Strings& names)
    {
        if (const auto known = std::ranges::find(m_images, configPath, &Manifest::configPath);
            known != m_images.end()) {
            for (const auto& name : names)
                addUnique(known->names, name);
            return {};
        }
        if (!isPresent(configPath))
            return {};
        return parse(configPath).and_then([&](const json& config) -> Result<void> {
            constexpr std::size_t mostLayers = 1000; // runtimes stop at about 128
            auto image = imageOf(config);
            if (layerPaths.size() > mostLayers)
                return fail(Error::Kind::TooLarge, fmt::format("it has more than the limit of {} layers", mostLayers));
            if (image.layers.size() != layerPaths.size())
                return fail(Error::Kind::Invalid,
                            fmt::format("it is damaged: {} lists {}, and its manifest {}", configPath.substr(1),
                                        counted(image.layers.size(), "layer"), layerPaths.size()));
            image.names = names;
            image.configPath = configPath;
            image.layerPaths = layerPaths;
            m_images.push_back(std::move(image));
            return {};
        });
    }

    static Manifest imageOf(const json& config)
    {
        const auto& settings = fieldOf(config, "config");
        const auto variant = textIn(config, "variant");
        Manifest image{.platform = fmt::format("{}/{}{}{}", textIn(config, "os"), textIn(config, "architecture"),
                                               variant.empty() ? "" : "/", variant),
                       .command = textsIn(settings, "Entrypoint"),
                       .workingDirectory = normalPath("/" + textIn(settings, "WorkingDir")),
                       .user = textIn(settings, "User")};
        std::ranges::move(textsIn(settings, "Cmd"), std::back_inserter(image.command));
        for (const auto& setting : textsIn(settings, "Env"))
            if (const auto equals = setting.find('='); equals != std::string::npos)
                image.variables[setting.substr(0, equals)] = setting.substr(equals + 1);

        std::vector<HistoryEntry> history;
        for (const auto& entry : itemsOf(fieldOf(config, "history")))
            history.push_back({textIn(entry, "created_by"), fieldOf(entry, "empty_layer") == true});
        const auto steps = stepsOfLayers(history, image.variables);
        const auto digests = textsIn(fieldOf(config, "rootfs"), "diff_ids");
        // A history with too few or too many entries would put the blame on the wrong step.
        for (std::size_t i = 0; i < digests.size(); ++i)
            image.layers.push_back({digests[i], steps.size() == digests.size() ? steps[i] : ""});
        return image;
    }

    const Source& m_archive;
    std::vector<Manifest> m_images;
    std::string m_absent;
    std::size_t m_entries = 0;
};

} // namespace

std::string_view sha256InPath(std::string_view path)
{
    constexpr std::size_t digits = 64;
    auto name = fileName(path);
    // Docker's old layout names a configuration so.
    if (name.ends_with(".json"))
        name.remove_suffix(5);
    else if (parentPath(path) != "/blobs/sha256")
        return {};
    return name.size() == digits && name.find_first_not_of("0123456789abcdef") == std::string_view::npos ? name : "";
}

Result<std::vector<Manifest>> readManifests(const Source& archive)
{
    return ManifestReader(archive).readAll();
}

} // namespace ldscope::images
