#include "core/names/msvc_scanner.h"

#include "core/facts/table.h"
#include "core/names/limits.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>

namespace ldscope::names::msvc {

using enum PartKind;

namespace {

constexpr std::string_view digits = "0123456789";

void append(std::vector<Word>& words, const std::vector<Word>& more)
{
    words.insert(words.end(), more.begin(), more.end());
}

// "?1?" or "?BA@?": the number of a block inside a function.
bool startsLocalScope(std::string_view text)
{
    static const RE2 block(R"(\?(?:[@\d]|[B-P][A-P]*@)\?)", RE2::Latin1);
    return text.starts_with('?') && RE2::Consume(&text, block);
}

std::string_view stemOf(std::string_view key)
{
    if (key.starts_with("?$"))
        key.remove_prefix(2);
    return key.substr(0, key.find_first_of("@<"));
}

} // namespace

std::span<const Code> codesIn(std::string_view set)
{
    static const auto sets = [] {
        std::unordered_map<std::string_view, std::vector<Code>> all;
        for (const FactRow& row : factTable("msvc_codes"))
            all[row.at(0)].push_back({.code = row.at(2), .shown = row.at(1), .meaning = row.size() > 3 ? row[3] : ""});
        return all;
    }();
    return sets.at(set);
}

Phrase& Phrase::operator+=(const Phrase& next)
{
    // Past the limit the name is refused, and its words would only take memory.
    size = std::min(size + next.size, longestSignature + 1);
    if (size <= longestSignature) {
        append(left, next.left);
        append(left, next.right);
    }
    return *this;
}

Phrase Phrase::around(const Phrase& declarator) const
{
    Phrase whole{left, declarator.right, size + declarator.size};
    append(whole.left, declarator.left);
    append(whole.right, right);
    return whole;
}

Scanner::Scanner(std::string_view name, Mode mode)
    : m_rest(name)
    , m_explain(mode == Mode::Explain)
{
}

std::optional<Phrase> Scanner::scan()
{
    if (m_rest.size() > longestName)
        return std::nullopt;
    Phrase whole;
    if (sees("??_C@_"))
        whole = take(m_rest.size(), Value, "a string literal: its length, a checksum and its first characters");
    else
        whole += symbol();
    return m_failed || !m_rest.empty() ? std::nullopt : std::optional(whole);
}

const Code* Scanner::find(std::string_view set) const
{
    const auto codes = codesIn(set);
    const auto found = std::ranges::find_if(codes, [&](const Code& code) { return sees(code.code); });
    return found == codes.end() ? nullptr : &*found;
}

Phrase Scanner::take(std::size_t length, PartKind kind, std::string_view meaning, std::string_view shown)
{
    if (length == 0 || length > m_rest.size())
        return refuse();
    if (m_explain)
        m_parts.push_back({std::string(m_rest.substr(0, length)), fmt::format(fmt::runtime(meaning), shown), kind, {}});
    m_rest.remove_prefix(length);
    return word(shown);
}

Phrase Scanner::expect(std::string_view code, PartKind kind, std::string_view meaning, std::string_view shown)
{
    return sees(code) ? take(code.size(), kind, meaning, shown) : refuse();
}

std::optional<Phrase> Scanner::accept(std::string_view code, PartKind kind, std::string_view meaning,
                                      std::string_view shown)
{
    return sees(code) ? std::optional(take(code.size(), kind, meaning, shown)) : std::nullopt;
}

Phrase Scanner::takeCode(std::string_view set, PartKind kind, std::string_view meaning)
{
    const Code* code = find(set);
    return code ? take(code->code.size(), kind, code->meaning.empty() ? meaning : code->meaning, code->shown)
                : refuse();
}

Phrase Scanner::word(std::string_view text) const
{
    Phrase phrase{.size = text.size() + 1};
    if (m_explain && !text.empty())
        phrase.left.push_back({std::string(text), m_parts.size() - 1});
    return phrase;
}

Phrase Scanner::repeat(Phrase phrase, std::size_t part) const
{
    for (auto* words : {&phrase.left, &phrase.right})
        for (Word& repeated : *words)
            repeated.part = part;
    return phrase;
}

// A digit stands for 1 to 10. Other numbers are hexadecimal, in the letters A to P, and end with @.
Phrase Scanner::number(std::string_view meaning, bool shown)
{
    const std::size_t sign = sees("?") ? 1 : 0;
    std::size_t end = sign;
    std::uint64_t value = 0;
    if (end < m_rest.size() && digits.contains(m_rest[end])) {
        value = m_rest[end] - '0' + 1;
    } else {
        for (; end < m_rest.size() && m_rest[end] >= 'A' && m_rest[end] <= 'P'; ++end)
            value = value * 16 + (m_rest[end] - 'A');
        if (!m_rest.substr(end).starts_with('@'))
            return refuse();
    }
    const Phrase phrase = take(end + 1, Value, meaning, (sign ? "-" : "") + std::to_string(value));
    return shown ? phrase : Phrase{.size = phrase.size};
}

// With nothing left to read, every loop and rule ends.
Phrase Scanner::refuse()
{
    m_failed = true;
    m_rest.remove_prefix(m_rest.size());
    return {};
}

Phrase Scanner::checked(Phrase phrase)
{
    return phrase.size > longestSignature ? refuse() : std::move(phrase);
}

Phrase Scanner::symbol()
{
    const Nesting nesting(m_depth);
    if (nesting.tooDeep())
        return refuse();
    if (sees("??@"))
        return take(m_rest.find('@', 3) + 1, Special, "the MD5 hash of a name that was too long to keep");
    expect("?", Structure, "marks a C++ name in MSVC's mangling");
    if (auto special = specialSymbol())
        return checked(*std::move(special));
    return checked(declaration());
}

std::optional<Phrase> Scanner::specialSymbol()
{
    const auto ownedBy = [&](const Phrase& what) { return scopes() += what; };
    if (find("table")) {
        Phrase name = ownedBy(takeCode("table", Special, "a table that the compiler makes for a class: {}"));
        seesOneOf("67") ? take(1, Structure, "the symbol is a table") : refuse();
        Phrase whole = qualifier("the table") += name;
        while (!m_failed && !sees("@"))
            if (whole += typeName(); whole.size > longestSignature)
                return refuse();
        expect("@", Structure, "ends the list of base classes that the table serves");
        return whole;
    }
    if (const auto what = accept("?_R0", Special, "run-time type information", "`RTTI Type Descriptor'")) {
        const Phrase described = resultType();
        expect("@8", Structure, "ends the run-time type information");
        return described.around(*what);
    }
    if (sees("?_R1") || sees("?_R2") || sees("?_R3")) {
        const bool hasOffsets = sees("?_R1");
        const Phrase what = take(4, Special, "run-time type information about base classes", "`RTTI");
        for (int i = 0; hasOffsets && i < 4; ++i)
            number("an offset or the flags of the base class: {}");
        Phrase whole = ownedBy(what);
        expect("8", Structure, "ends the run-time type information");
        return whole;
    }
    if (sees("?_9")) {
        const Phrase name = ownedBy(take(3, Special, "a thunk that calls a virtual function", "`vcall'"));
        expect("$B", Structure, "the place in the vtable follows");
        number("offset {} in the vtable");
        expect("A", Structure, "the flat memory model");
        return takeCode("calling-convention", Qualifier, "the calling convention {}") += name;
    }
    if (sees("?_B") || sees("?__J")) {
        Phrase name = ownedBy(
            take(sees("?_B") ? 3 : 4, Special, "records whether a static variable is initialised", "`local static"));
        expect(sees("5") ? "5" : "4IA", Structure, "the symbol is a guard");
        if (!m_rest.empty())
            number("guard number {}");
        return name;
    }
    if (sees("?__E") || sees("?__F")) {
        Phrase name =
            take(4, Special, sees("?__E") ? "initialises a global at load" : "destroys a global at exit", "`dynamic");
        const bool isMember = accept("?", Structure, "the variable's whole name follows").has_value();
        bool isVariable = false;
        name += declaration(&isVariable);
        if (!isVariable)
            return name;
        expect(isMember ? "@@" : "@", Structure, "ends the variable's name");
        return function({.last = name});
    }
    return std::nullopt;
}

Phrase Scanner::declaration(bool* isVariable)
{
    Name name = symbolName();
    const Remembered declared = m_lastDeclared;
    const bool hasStorage = find("storage-class") != nullptr;
    if (isVariable)
        *isVariable = hasStorage;
    const Phrase whole = hasStorage ? variable(name.scope += name.last) : function(name);
    m_lastDeclared = declared;
    return whole;
}

Phrase Scanner::variable(const Phrase& name)
{
    Phrase whole = takeCode("storage-class", Qualifier, "a data member ({})");
    const bool isPointer = find("pointer") != nullptr;
    Phrase declared = type();
    if (!isPointer)
        return whole += declared.around(qualifier("the variable") += name);
    pointerModifiers();
    if (find("member-qualifier")) {
        takeCode("member-qualifier", Qualifier, "the qualifiers of the member that it points to");
        typeName();
    } else {
        qualifier("what it points to");
    }
    return whole += declared.around(name);
}

Phrase Scanner::function(const Name& name)
{
    accept("$$J0", Qualifier, "declared extern \"C\"");
    if (sees("9"))
        return (take(1, Qualifier, "an extern \"C\" function, whose type is left out") += name.scope) += name.last;
    Phrase whole;
    const bool hasThis = !seesOneOf("CDKLSTYZ"); // neither static nor outside a class
    if (sees("$")) {
        const bool extended = sees("$R");
        take(extended ? 3 : 2, Special, "a thunk that adjusts `this` through a virtual base class");
        for (int i = extended ? 4 : 2; i > 0; --i)
            number("an offset for `this`: {}");
    } else {
        const bool isThunk = seesOneOf("GHOPWX");
        whole = takeCode("function-class", Qualifier, "a member function ({})");
        if (isThunk)
            number("a thunk, which first moves `this` by {} bytes");
    }
    const Function called = functionType(hasThis);
    Phrase declarator = called.convention;
    (declarator += name.scope) += name.last;
    if (name.isConversion)
        declarator += repeat(called.result, name.last.left.empty() ? 0 : name.last.left.front().part);
    return whole += called.result.around(declarator += called.tail);
}

Scanner::Name Scanner::symbolName()
{
    const std::string_view start = m_rest;
    const std::string_view code = m_rest.substr(sees("?$") ? 2 : 0, 2);
    const std::size_t codePart = m_parts.size() + (sees("?$") ? 1 : 0);
    Name name{.last = sees("?$") ? templateName(false) : ownName(), .isConversion = code == "?B"};
    const Remembered declared{start.substr(0, start.size() - m_rest.size()), name.last};
    Phrase owner;
    name.scope = scopes(&owner);
    if (code == "?0" || code == "?1") {
        Phrase own = code == "?1" ? word("~") : Phrase();
        name.last = repeat(own += owner, codePart) += name.last;
    }
    m_lastDeclared = {declared.key, name.last};
    return name;
}

Phrase Scanner::ownName()
{
    if (seesOneOf(digits))
        return nameReference();
    if (sees("?$"))
        return templateName(false);
    if (sees("?__K"))
        return take(m_rest.find('@') + 1, Special, "a user-defined literal", "operator \"\"");
    return sees("?") ? takeCode("operator", Special, "{}") : identifier();
}

Phrase Scanner::typeName()
{
    const Phrase last = seesOneOf(digits) ? nameReference() : sees("?$") ? templateName(true) : identifier();
    return scopes() += last;
}

// Scopes come innermost first, the reverse of C++.
Phrase Scanner::scopes(Phrase* innermost)
{
    std::vector<Phrase> found;
    std::size_t size = 0;
    while (!m_failed && !sees("@")) {
        found.push_back(scope());
        if (size += found.back().size; size > longestSignature)
            return refuse();
    }
    expect("@", Structure, "ends the qualified name, whose scopes run from the inside out");
    if (innermost && !found.empty())
        *innermost = found.front();
    Phrase whole;
    for (auto piece = found.rbegin(); piece != found.rend(); ++piece)
        whole += *piece;
    return whole;
}

Phrase Scanner::scope()
{
    if (seesOneOf(digits))
        return nameReference();
    if (sees("?$"))
        return templateName(true);
    if (sees("?A")) {
        const std::string_view key = m_rest.substr(0, m_rest.find('@') + 1);
        const Phrase phrase = take(key.size(), PartKind::Name, "an unnamed namespace", "`anonymous namespace'");
        if (!m_failed)
            remember(key.substr(2), {phrase.left, {}, phrase.size + key.size()});
        return phrase;
    }
    if (!startsLocalScope(m_rest))
        return identifier();
    take(1, Structure, "a scope inside a function");
    const Phrase block = number("block {} of the function", true);
    expect("?", Structure, "the function's whole name follows");
    return symbol() += block;
}

Phrase Scanner::identifier()
{
    const std::size_t end = m_rest.find('@');
    if (end == 0 || end == std::string_view::npos)
        return refuse();
    const std::string_view key = m_rest.substr(0, end + 1);
    const Phrase phrase = take(key.size(), PartKind::Name, "the name {}, which @ ends", key.substr(0, end));
    remember(key, phrase);
    return phrase;
}

// A template numbers its own back-references from 0.
Phrase Scanner::templateName(bool remembered)
{
    const Nesting nesting(m_depth);
    if (nesting.tooDeep())
        return refuse();
    const std::string_view start = m_rest;
    take(2, Template, "a template: its name follows, then its arguments");
    const Phrase open = word("<");
    Memory outer = std::exchange(m_memory, {});
    Phrase whole = ownName();
    (whole += open) += templateArguments();
    m_memory = std::move(outer);
    if (remembered)
        remember(start.substr(0, start.size() - m_rest.size()), whole);
    return checked(whole);
}

Phrase Scanner::nameReference()
{
    const auto& names = m_memory.names;
    const std::size_t index = m_rest.front() - '0';
    if (index >= names.size())
        return refuse();
    take(1, BackReference, m_explain ? fmt::format("repeats name {} of those seen so far", index) : "");
    Phrase phrase = repeat(names[index].phrase, m_parts.size() - 1);
    // LLVM merges names that print alike, after which its numbers reach later names than these do.
    bool mayShift = false;
    for (std::size_t i = 1; i <= index; ++i)
        for (std::size_t j = 0; j < i; ++j)
            mayShift = mayShift || stemOf(names[i].key) == stemOf(names[j].key) || names[i].key.starts_with("?$?")
                || names[j].key.starts_with("?$?");
    for (std::size_t i = index; mayShift && i < names.size(); ++i)
        phrase.size = std::max(phrase.size, names[i].phrase.size);
    return phrase;
}

void Scanner::remember(std::string_view key, const Phrase& phrase)
{
    if (std::ranges::find(m_memory.names, key, &Remembered::key) == m_memory.names.end())
        m_memory.names.push_back({key, phrase});
}

} // namespace ldscope::names::msvc
