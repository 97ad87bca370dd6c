#pragma once

#include "core/search/symbol_index.h"

namespace ldscope {

struct SymbolMention {
    BinaryId binary = BinaryId::None;
    std::string member; // of an archive
    std::string version;
    bool weak = false;
};

struct SymbolDefinition : SymbolMention {
    std::size_t importers = 0;         // the files whose import binds to this definition
    BinaryId losesTo = BinaryId::None; // a definition that comes first in the lookups of this very file
    std::string note;                  // `importers` and `losesTo` in words
};

struct SymbolNeed : SymbolMention {
    std::optional<Binding::State> state; // none for an archive, or a file that was never loaded
    BinaryId provider = BinaryId::None;
    bool unresolved = false;
    std::string note; // what became of it, where there is no provider
};

// Who defines a symbol, who needs it, and what the loader makes of that.
struct SymbolStory {
    std::vector<SymbolDefinition> definitions; // the most used first
    std::vector<SymbolNeed> needs;             // the unresolved first
    std::optional<std::size_t> finding;        // one that names it
    std::string nearest;                       // from that finding: the export that was probably meant
};

SymbolStory storyOf(const SymbolIndex& index, SymbolId id);
// "lib/libm.so.6", or "lib/libz.a(crc32.o)".
std::string placeOf(const Analysis& analysis, const SymbolMention& mention);

} // namespace ldscope
