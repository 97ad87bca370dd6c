#pragma once

#include "core/names/anatomy.h"

#include <optional>
#include <span>

namespace ldscope::names::msvc {

// A row of resources/facts/msvc_codes.tsv.
struct Code {
    std::string_view code;
    std::string_view shown; // in the signature
    std::string_view meaning;
};
std::span<const Code> codesIn(std::string_view set);

// A piece of the signature, and the part of the name that causes it.
struct Word {
    std::string text;
    std::size_t part = 0;
};

// What a piece of a name prints. A C++ declarator goes between `left` and `right`.
struct Phrase {
    std::vector<Word> left;
    std::vector<Word> right;
    std::size_t size = 0; // about as long as LLVM's text, or longer

    Phrase& operator+=(const Phrase& next);        // all of `next` goes to the left
    Phrase around(const Phrase& declarator) const; // this type, declaring that
};

// LLVM's MSVC demangler keeps no positions, and expands back-references while it parses, with no limit. This
// walks the same grammar first, to measure what a name would expand to and, on request, to take it apart.
class Scanner {
public:
    enum class Mode : std::uint8_t { Measure, Explain };
    Scanner(std::string_view name, Mode mode);

    std::optional<Phrase> scan(); // none if the name is malformed or passes a limit
    const std::vector<NamePart>& parts() const { return m_parts; }

private:
    struct Remembered {
        std::string_view key;
        Phrase phrase;
    };
    struct Memory {
        std::vector<Remembered> names;
        std::vector<Phrase> parameters;
    };
    struct Function {
        Phrase result;
        Phrase convention;
        Phrase tail; // parameters and qualifiers
    };
    struct Name {
        Phrase scope;
        Phrase last;
        bool isConversion = false;
    };

    // Reading (msvc_scanner.cpp)
    bool sees(std::string_view code) const { return m_rest.starts_with(code); }
    bool seesOneOf(std::string_view letters) const { return !m_rest.empty() && letters.contains(m_rest.front()); }
    const Code* find(std::string_view set) const;
    Phrase take(std::size_t length, PartKind kind, std::string_view meaning, std::string_view shown = {});
    Phrase expect(std::string_view code, PartKind kind, std::string_view meaning, std::string_view shown = {});
    // Like expect(), but the code may be absent.
    std::optional<Phrase> accept(std::string_view code, PartKind kind, std::string_view meaning,
                                 std::string_view shown = {});
    Phrase takeCode(std::string_view set, PartKind kind, std::string_view meaning);
    Phrase word(std::string_view text) const; // for the part last taken
    Phrase repeat(Phrase phrase, std::size_t part) const;
    Phrase number(std::string_view meaning, bool shown = false);
    Phrase refuse();
    Phrase checked(Phrase phrase);

    // Symbols and names (msvc_scanner.cpp)
    Phrase symbol();
    std::optional<Phrase> specialSymbol();
    Phrase declaration(bool* isVariable = nullptr);
    Phrase variable(const Phrase& name);
    Phrase function(const Name& name);
    Name symbolName();
    Phrase typeName();
    Phrase scopes(Phrase* innermost = nullptr);
    Phrase scope();
    Phrase identifier();
    Phrase ownName();
    Phrase templateName(bool remembered);
    Phrase nameReference();
    void remember(std::string_view key, const Phrase& phrase);

    // Types (msvc_types.cpp)
    Phrase type();
    Phrase qualifiedType();
    Phrase resultType();
    Phrase pointer();
    Phrase array();
    Phrase pointerModifiers();
    Phrase qualifier(std::string_view subject);
    Function functionType(bool hasThis);
    Phrase parameters();
    Phrase templateArguments();
    Phrase templateArgument();
    Phrase templateValue(std::size_t prefix);

    std::string_view m_rest;
    bool m_explain;
    bool m_failed = false;
    int m_depth = 0;
    Memory m_memory;
    Remembered m_lastDeclared; // the own name of the symbol read last
    std::vector<NamePart> m_parts;
};

} // namespace ldscope::names::msvc
