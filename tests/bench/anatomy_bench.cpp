// Counts how many of the C++ names that some binaries export or import are explained completely.
//     anatomy_bench BINARY...
#include "core/binary/read_binary.h"
#include "core/names/anatomy.h"
#include "core/names/demangle.h"
#include "core/source/folder_source.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

using namespace ldscope;

namespace {

struct Tally {
    std::size_t names = 0;
    std::size_t complete = 0;
    std::size_t identifiers = 0;
    std::size_t linked = 0; // identifiers whose place in the signature holds that very identifier

    void add(std::string_view name)
    {
        constexpr std::size_t mostExamples = 5;
        const Anatomy anatomy = dissect(name);
        std::string joined;
        for (const NamePart& part : anatomy.parts) {
            joined += part.text;
            if (part.kind != PartKind::Name || !part.meaning.contains("the name "))
                continue;
            ++identifiers;
            linked += !part.signature.empty()
                && part.text.contains(anatomy.demangled.substr(part.signature.begin, part.signature.size()));
        }
        ++names;
        if (anatomy.complete() && joined == name)
            ++complete;
        else if (names - complete <= mostExamples)
            fmt::println("incomplete: {}", printable(name));
    }
};

double percent(std::size_t part, std::size_t whole)
{
    return whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

} // namespace

int main(int argc, char** argv)
{
    if (argc < 2) {
        fmt::println(stderr, "usage: anatomy_bench BINARY...");
        return 2;
    }
    const SourcePtr host = openFolder();
    Tally tally;
    for (int i = 1; i < argc; ++i) {
        const BinaryPtr binary = readBinary(*host, std::filesystem::weakly_canonical(argv[i]));
        if (binary->defect != Defect::None)
            fmt::println(stderr, "{}: {}", argv[i], binary->defectDetail);
        std::set<std::string_view> names;
        for (const Export& symbol : binary->exports)
            names.insert(symbol.name);
        for (const Import& symbol : binary->imports)
            names.insert(symbol.name);
        for (const std::string_view name : names)
            if (isMangled(name))
                tally.add(name);
    }
    fmt::println("{} of {} C++ names explained completely ({:.3f}%)", tally.complete, tally.names,
                 percent(tally.complete, tally.names));
    fmt::println("{} of {} identifiers linked to themselves in the signature ({:.3f}%)", tally.linked,
                 tally.identifiers, percent(tally.linked, tally.identifiers));
    return percent(tally.complete, tally.names) >= 99 ? 0 : 1;
}
