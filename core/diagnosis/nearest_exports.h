#pragma once

#include "core/loader/catalog.h"
#include "core/names/nearest.h"

#include <map>

namespace ldscope {

struct NearestExport {
    BinaryId provider = BinaryId::None;
    std::string_view name;
    NameDifference difference = NameDifference::Parameters;
    int distance = 0;
};

// Finds the export that a missing symbol meant. Each file is indexed once, when it is first searched.
class NearestExports {
public:
    explicit NearestExports(const Catalog& catalog);
    std::optional<NearestExport> find(const Failure& missing, const Load& load);

private:
    struct Indexed {
        std::vector<std::string_view> names;
        std::optional<NearestIndex> index;
    };
    std::optional<NearestExport> findIn(BinaryId provider, const std::string& symbol);

    const Catalog& m_catalog;
    std::map<BinaryId, Indexed> m_files;
    std::map<std::pair<BinaryId, std::string>, std::optional<NearestExport>> m_answers;
};

} // namespace ldscope
