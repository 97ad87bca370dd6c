// The input is a query, which is tried in every mode on a few symbols.
#include "core/report/symbol_reports.h"
#include "core/search/search.h"

#include <cstdlib>

using namespace ldscope;

namespace {

SymbolIndexPtr smallIndex()
{
    auto facts = std::make_shared<Binary>();
    for (const char* name : {"malloc", "_cblas_dgemm", "_ZNK3geo5Shape4areaERKS0_d", "_ZTVN3geo5ShapeE",
                             "_Z4nameB5cxx11St6vectorIiSaIiEE", "?area@Shape@geo@@QEBANN@Z", "#12", "line\nbreak\xff"})
        facts->exports.push_back({name});
    auto analysis = std::make_shared<Analysis>();
    analysis->binaries.push_back({.path = "/libgeo.so", .facts = facts});
    return SymbolIndex::build(analysis).value();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    static const SymbolIndexPtr index = smallIndex();
    const std::string text(reinterpret_cast<const char*>(data), size);
    using enum QueryMode;
    for (const QueryMode mode : {Auto, Substring, Words, Glob, Regex})
        if (const auto matches = searchSymbols(*index, {text, mode}))
            symbolsCsv(*index, matches->symbols);
    if (std::string_view("=+-@\t\r").contains(csvField(text).at(1)))
        std::abort();
    return 0;
}
