#pragma once

#include "core/base/text.h"
#include "core/names/nearest.h"

namespace ldscope {

// A report for sharing, before it becomes Markdown or HTML. Its text is printable and has the home folders
// masked, but is not yet escaped.
class Document {
public:
    struct Block {
        enum class Kind : std::uint8_t { Heading, Paragraph, List, Steps, Code, Table, Signatures, Fold, EndFold };
        Kind kind = Kind::Paragraph;
        std::string label; // bold, before the block; a heading's or a fold's text
        Strings items;     // the paragraph, the list's items, the lines of code
        std::vector<Strings> rows;
        std::vector<SignatureRow> signatures;
        int level = 0;
    };

    explicit Document(Strings homes);

    void heading(int level, std::string_view text);
    // These add nothing when there is nothing to show.
    void paragraph(std::string_view label, std::string_view text);
    void list(std::string_view label, const Strings& items);
    void steps(std::string_view label, const Strings& items); // numbered
    void code(std::string_view label, std::string_view text);
    void table(std::vector<Strings> rows); // the first row is the header
    void signatures(std::string_view label, std::string_view wanted, std::string_view found);
    // What `fill` adds stays folded away until the reader opens it.
    void fold(std::string_view summary, const std::function<void()>& fill);

    const std::vector<Block>& blocks() const { return m_blocks; }

private:
    std::string clean(std::string_view text) const;
    void add(Block::Kind kind, std::string_view label, Strings items);

    Strings m_homes;
    std::vector<Block> m_blocks;
};

// Two signatures as the lines of a diff. `sign` is ' ', or '-' for what is wanted and '+' for what was found.
struct SignatureLine {
    char sign = ' ';
    std::vector<MarkedText> pieces;
};
std::vector<SignatureLine> signatureLines(const std::vector<SignatureRow>& rows);

} // namespace ldscope
