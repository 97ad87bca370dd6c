#include "core/diagnosis/nearest_exports.h"

namespace ldscope {

NearestExports::NearestExports(const Catalog& catalog)
    : m_catalog(catalog)
{
}

std::optional<NearestExport> NearestExports::findIn(BinaryId provider, const std::string& symbol)
{
    auto& file = m_files[provider];
    if (!file.index) {
        for (const auto& exported : m_catalog.binary(provider).exports)
            file.names.push_back(exported.name);
        file.index.emplace(file.names);
    }
    return file.index->find(symbol).transform([&](const NearestName& found) {
        return NearestExport{provider, file.names[found.index], found.difference, found.distance};
    });
}

std::optional<NearestExport> NearestExports::find(const Failure& missing, const Load& load)
{
    const auto [answer, isNew] = m_answers.try_emplace({missing.requester, missing.name});
    auto& best = answer->second;
    if (!isNew)
        return best;
    // A reference that names its library can have meant nothing outside it and what it passes on.
    std::vector<BinaryId> providers;
    if (missing.file != BinaryId::None) {
        providers = {missing.file};
        const auto& dependencies = m_catalog.binary(missing.file).dependencies;
        if (const auto object = load.find(missing.file))
            for (std::size_t i = 0; i < std::min(dependencies.size(), object->edges.size()); ++i)
                if (dependencies[i].kind == Dependency::Kind::Reexport)
                    providers.push_back(object->edges[i].target);
    } else {
        for (const auto& object : load.group)
            providers.push_back(object->binary);
        providers.insert(providers.end(), load.scope.begin(), load.scope.end());
    }
    for (const auto provider : providers)
        if (provider != missing.requester && provider != BinaryId::None)
            if (const auto found = findIn(provider, missing.name); found && (!best || found->distance < best->distance))
                best = found;
    return best;
}

} // namespace ldscope
