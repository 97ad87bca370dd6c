#include "core/names/limits.h"
#include "core/names/msvc_scanner.h"

#include <fmt/format.h>

namespace ldscope::names::msvc {

using enum PartKind;

Phrase Scanner::type()
{
    const Nesting nesting(m_depth);
    if (nesting.tooDeep())
        return refuse();
    if (find("tag-type")) {
        Phrase tag = takeCode("tag-type", Type, "a type declared as {}; its name follows");
        return checked(tag += typeName());
    }
    if (find("pointer"))
        return checked(pointer());
    if (sees("Y"))
        return checked(array());
    if (sees("$$A6") || sees("$$A8@@")) {
        const bool hasThis = sees("$$A8");
        take(hasThis ? 6 : 4, Type, "a function type");
        Function called = functionType(hasThis);
        return checked(called.result.around(called.convention += called.tail));
    }
    if (accept("?", Type, "a type that the compiler names itself"))
        return typeName();
    return takeCode("builtin-type", Type, "the type {}");
}

Phrase Scanner::qualifiedType()
{
    const Phrase qualifiers = qualifier("the type that follows");
    return type().around(qualifiers);
}

Phrase Scanner::resultType()
{
    return accept("?", Structure, "a type with qualifiers of its own") ? qualifiedType() : type();
}

Phrase Scanner::qualifier(std::string_view subject)
{
    const std::string_view verb = sees("A") ? " is neither const nor volatile" : " is {}";
    return takeCode("qualifier", Qualifier, m_explain ? std::string(subject).append(verb) : "");
}

Phrase Scanner::pointerModifiers()
{
    accept("E", Qualifier, "the address has 64 bits");
    Phrase shown = accept("I", Qualifier, "the qualifier {}", "__restrict").value_or(Phrase());
    if (const auto unaligned = accept("F", Qualifier, "the qualifier {}", "__unaligned"))
        shown.size += unaligned->size;
    return shown;
}

Phrase Scanner::pointer()
{
    Phrase sign = takeCode("pointer", Type, "a pointer ({}) to what follows");
    if (!sees("6"))
        sign += pointerModifiers();
    if (sees("6") || sees("8")) {
        const bool isMember = sees("8");
        take(1, Type, isMember ? "a member function; its class follows" : "a function");
        const Phrase owner = isMember ? typeName() : Phrase();
        const Function called = functionType(isMember);
        Phrase declarator = called.convention;
        (declarator += owner) += sign;
        declarator.right = called.tail.left;
        declarator.size += called.tail.size;
        return called.result.around(declarator);
    }
    if (find("member-qualifier")) {
        Phrase declarator = takeCode("member-qualifier", Qualifier, "a data member; its class and its type follow");
        (declarator += typeName()) += sign;
        return type().around(declarator);
    }
    return qualifiedType().around(sign);
}

Phrase Scanner::array()
{
    take(1, Type, "an array");
    if (!seesOneOf("0123456789"))
        return refuse();
    const int rank = m_rest.front() - '0' + 1;
    number("its number of dimensions: {}");
    Phrase bounds;
    for (int i = 0; i < rank; ++i) {
        const bool isBounded = !sees("A@");
        bounds += number("a dimension of {}", isBounded);
    }
    std::swap(bounds.left, bounds.right);
    return (accept("$$C", Structure, "the elements have qualifiers") ? qualifiedType() : type()).around(bounds);
}

Scanner::Function Scanner::functionType(bool hasThis)
{
    Phrase qualifiers;
    if (hasThis) {
        const Phrase modifiers = pointerModifiers();
        Phrase reference;
        if (seesOneOf("GH"))
            reference = take(1, Qualifier, "the reference qualifier {}", sees("G") ? "&" : "&&");
        qualifiers = qualifier("the object that it is called on");
        (qualifiers += modifiers) += reference;
    }
    Function called;
    called.convention = takeCode("calling-convention", Qualifier, "the calling convention {}; the return type follows");
    called.result = sees("@") ? take(1, Structure, "no return type") : resultType();
    called.tail = parameters();
    called.tail += qualifiers;
    called.tail += sees("_E") ? take(2, Qualifier, "it throws nothing", "noexcept")
                              : expect("Z", Structure, "ends the function, which may throw");
    return called;
}

Phrase Scanner::parameters()
{
    if (sees("X"))
        return take(1, Type, "no parameters", "(void)");
    Phrase list;
    auto& earlier = m_memory.parameters;
    while (!m_failed && !seesOneOf("@Z")) {
        if (list.size > longestSignature)
            return refuse();
        if (seesOneOf("0123456789")) {
            const std::size_t index = m_rest.front() - '0';
            if (index >= earlier.size())
                return refuse();
            take(1, BackReference,
                 m_explain ? fmt::format("repeats parameter type {} of those seen so far", index) : "");
            list += repeat(earlier[index], m_parts.size() - 1);
            continue;
        }
        const std::size_t before = m_rest.size();
        const Phrase parameter = type();
        // A type of one letter is as short as a reference to it, and gets no number.
        if (before - m_rest.size() > 1 && earlier.size() < 10)
            earlier.push_back(parameter);
        list += parameter;
    }
    list +=
        sees("Z") ? take(1, Type, "any further arguments", "...") : expect("@", Structure, "ends the parameters", ")");
    return checked(list);
}

Phrase Scanner::templateArguments()
{
    Phrase list;
    while (!m_failed && !sees("@"))
        if (list += templateArgument(); list.size > longestSignature)
            return refuse();
    return list += expect("@", Template, "ends the template arguments", ">");
}

Phrase Scanner::templateArgument()
{
    if (find("pack"))
        return takeCode("pack", Template, "an empty pack");
    if (accept("$M", Template, "a value for an auto parameter; its type comes first")) {
        type();
        return templateValue(0);
    }
    if (accept("$$Y", Template, "an alias template"))
        return typeName();
    if (accept("$$B", Template, "an array type as an argument"))
        return type();
    if (accept("$$C", Template, "a type with qualifiers as an argument"))
        return qualifiedType();
    return sees("$") && !sees("$$") ? templateValue(1) : type();
}

Phrase Scanner::templateValue(std::size_t prefix)
{
    const char code = prefix < m_rest.size() ? m_rest[prefix] : '\0';
    if (code == '0') {
        take(prefix + 1, Template, "an integer as an argument");
        return number("the value {}", true);
    }
    if (prefix == 1 && accept("$E", Template, "a reference to a symbol as an argument"))
        return symbol();
    const bool hasSymbol = std::string_view("1HIJ").contains(code);
    if (!hasSymbol && code != 'F' && code != 'G')
        return refuse();
    take(prefix + 1, Template, "the address of a symbol or a member as an argument");
    Phrase value;
    if (hasSymbol && sees("?")) {
        value = symbol();
        remember(m_lastDeclared.key, m_lastDeclared.phrase);
    }
    for (auto offsets = hasSymbol ? std::string_view("1HIJ").find(code) : code == 'F' ? 2U : 3U; offsets > 0; --offsets)
        value += number("an offset of the member: {}", true);
    return value;
}

} // namespace ldscope::names::msvc
