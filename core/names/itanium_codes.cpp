#include "core/names/itanium_codes.h"

#include "core/base/text.h"

#include <span>

namespace ldscope::names {
namespace {

using enum PartKind;
constexpr std::string_view unseen = ItaniumCode::unseen;

constexpr ItaniumCode wholeName[] = {
    {"_Z", Structure, "marks a C++ name in the Itanium mangling, which GCC and Clang use", unseen},
    {"__Z", Structure, "marks a C++ name in the Itanium mangling, after the underscore that Mach-O adds", unseen},
    {"___Z", Structure, "marks a block inside a C++ function", unseen},
    {"____Z", Structure, "marks a block inside a C++ function, after the underscore that Mach-O adds", unseen},
    {"_block_invoke*", Special, "the code of the block", "invocation function for block in"},
    {".*", Special, "the optimiser's mark on a copy or a piece of the function", "(.{1})"},
};

constexpr ItaniumCode encoding[] = {
    {"v", Type, "no parameters", "()"},
    {"Ua9enable_ifI", Qualifier, "Clang's enable_if attribute; its conditions follow", "[enable_if:"},
    {"E", Structure, "ends the conditions", "]"},
    {"Q", Template, "a requires clause follows", "requires"},
};

constexpr ItaniumCode specialName[] = {
    {"TV", Special, "the vtable of the class that follows: the table of its virtual functions", "vtable for"},
    {"TT", Special, "the table of vtables that constructors use when a class has virtual bases", "VTT for"},
    {"TI", Special, "run-time type information, for typeid, dynamic_cast and catch", "typeinfo for"},
    {"TS", Special, "the text that typeid(…).name() returns", "typeinfo name for"},
    {"TC", Special, "the vtable that a base class has while it is being constructed", "construction vtable for"},
    {"TW", Special, "the function through which a thread_local is reached", "thread-local wrapper routine for"},
    {"TH", Special, "the function that initialises a thread_local", "thread-local initialization routine for"},
    {"TA", Special, "an object that is a template's argument", "template parameter object for"},
    {"Tc", Special, "a thunk that adjusts both `this` and the returned pointer", "covariant return thunk to"},
    {"Th#_", Special, "a thunk that moves `this` by {1} bytes, then calls the function", "non-virtual thunk to"},
    {"Tv#_#_", Special, "a thunk that moves `this` by an offset from the vtable, then calls the function",
     "virtual thunk to"},
    {"GV", Special, "records whether a static variable has been initialised", "guard variable for"},
    {"GR", Special, "a temporary that a static reference keeps alive", "reference temporary for"},
    {"GI", Special, "the function that initialises a module", "initializer for module"},
    {"WP", Name, "a partition of the module", unseen},
    {"W", Name, "the name of a module follows", unseen},
    {"h#_", Value, "an adjustment by {1} bytes", unseen},
    {"v#_#_", Value, "an adjustment by an offset from the vtable", unseen},
    {"#_", Value, "the base's offset in the class, or the temporary's number: {1}", unseen},
    {"*", Value, "which of the variable's temporaries this is", unseen},
};

constexpr ItaniumCode nestedName[] = {
    {"N", Structure, "starts a name inside namespaces or classes, outermost first"},
    {"E", Structure, "ends the nested name"},
    {"St", Name, "short for the namespace std", "std"},
    {"K", Qualifier, "a const member function", "const"},
    {"V", Qualifier, "a volatile member function", "volatile"},
    {"r", Qualifier, "`this` is restrict", "restrict"},
    {"R", Qualifier, "a member function that only an lvalue can call", "&"},
    {"O", Qualifier, "a member function that only an rvalue can call", "&&"},
    {"H", Qualifier, "the object is an explicit first parameter", unseen},
    {"M", Structure, "what follows is in the initial value of that member", unseen},
    {"Dt", Type, "the declared type of what follows"},
    {"DT", Type, "the type of the expression that follows"},
};

constexpr ItaniumCode localName[] = {
    {"Z", Structure, "starts a name inside a function; the function comes first"},
    {"E", Structure, "ends the function; the name inside it follows", "::"},
    {"s", Special, "a string literal", "string literal"},
    {"d%_", Structure, "inside a default argument", unseen},
    {"__#_", Value, "tells apart things of this name in one function", unseen},
    {"_#", Value, "tells apart things of this name in one function", unseen},
    {"#", Value, "tells apart things of this name in one function", unseen},
};

constexpr ItaniumCode unqualifiedName[] = {
    {"L", Qualifier, "static: private to its source file", unseen},
    {"F", Qualifier, "a friend that is defined inside the class", "friend"},
    {"WP", Name, "a partition of the module", unseen},
    {"W", Name, "the name of the module that owns it follows", unseen},
    {"DC", Special, "a structured binding; its names follow"},
    {"E", Structure, "ends the names of the binding"},
};

constexpr ItaniumCode sourceName[] = {
    {"#_GLOBAL__N*", Name, "an unnamed namespace"},
    {"7__cxx11", AbiTag, "the namespace of GCC 5's new std::string and std::list (_GLIBCXX_USE_CXX11_ABI=1)"},
    {"3__1", AbiTag, "the inline namespace of libc++, Clang's standard library"},
    {"$", Name, "the name {1}, after its length"},
};

constexpr ItaniumCode unnamedType[] = {
    {"Ut%_", Name, "a class or an enum that has no name"},
    {"Ub%_", Name, "a block"},
    {"Ul", Special, "a lambda; its parameters follow"},
    {"v", Type, "no parameters", "()"},
    {"Q", Template, "a requires clause follows", "requires"},
    {"E_", Structure, "ends the first such lambda of its scope"},
    {"E#_", Structure, "ends a later lambda of its scope; the number tells them apart"},
};

constexpr ItaniumCode operatorName[] = {
    {"cv", Special, "a conversion to the type that follows", "operator"},
    {"li", Special, "a user-defined literal; its suffix follows", "operator\"\""},
    {"v#", Special, "a compiler's own operator; its name follows", "operator"},
    {"*", Special, "the code for {0}"},
};

constexpr ItaniumCode structor[] = {
    {"C1", Special, "the constructor of a complete object"},
    {"C2", Special, "the constructor that a derived class calls; it leaves out virtual bases"},
    {"C3", Special, "a constructor that also allocates the object"},
    {"CI*", Special, "a constructor that is inherited from the base class that follows"},
    {"C*", Special, "the code that the variants of a constructor share"},
    {"D0", Special, "the destructor that also frees the object, as delete does"},
    {"D1", Special, "the destructor of a complete object"},
    {"D2", Special, "the destructor that a derived class calls; it leaves out virtual bases"},
    {"D*", Special, "the code that the variants of a destructor share"},
};

constexpr ItaniumCode abiTags[] = {
    {"B5cxx11", AbiTag, "its type holds GCC 5's new std::string or std::list (_GLIBCXX_USE_CXX11_ABI=1)",
     "[abi:cxx11]"},
    {"B$", AbiTag, "the ABI tag {1}, which keeps apart builds that do not fit each other", "[abi:{1}]"},
};

constexpr ItaniumCode substitution[] = {
    {"Sa", Name, "short for std::allocator"},
    {"Sb", Name, "short for std::basic_string of the ABI before GCC 5 (_GLIBCXX_USE_CXX11_ABI=0)"},
    {"Ss", Name, "short for std::string of the ABI before GCC 5 (_GLIBCXX_USE_CXX11_ABI=0)"},
    {"Si", Name, "short for std::istream"},
    {"So", Name, "short for std::ostream"},
    {"Sd", Name, "short for std::iostream"},
    {"S*", BackReference, "repeats an earlier name or type: {0}"},
};

constexpr ItaniumCode templateParameter[] = {
    {"T*", BackReference, "stands for one of the template's arguments: {0}"},
};

constexpr ItaniumCode parameterDeclaration[] = {
    {"Ty", Template, "declares a template parameter that is a type"},
    {"Tk", Template, "declares a template parameter with a constraint"},
    {"Tn", Template, "declares a template parameter that is a value; its type follows"},
    {"Tt", Template, "declares a template parameter that is a template"},
    {"Tp", Template, "declares a pack of template parameters"},
    {"Q", Template, "a requires clause follows", "requires"},
};

constexpr ItaniumCode templateArguments[] = {
    {"I", Template, "starts the template arguments", "<"},
    {"E", Template, "ends the template arguments", ">"},
    {"Q", Template, "a requires clause follows", unseen},
};

constexpr ItaniumCode templateArgument[] = {
    {"J", Template, "starts a pack: any number of arguments for one parameter"},
    {"X", Template, "an expression as an argument"},
    {"LZ", Template, "a symbol as an argument"},
    {"E", Template, "ends the argument"},
};

constexpr ItaniumCode type[] = {
    {"K", Qualifier, "what follows is const", "const"},
    {"V", Qualifier, "what follows is volatile", "volatile"},
    {"r", Qualifier, "what follows is restrict", "restrict"},
    {"P", Type, "a pointer to what follows", "*"},
    {"R", Type, "a reference to what follows", "&"},
    {"O", Type, "an rvalue reference to what follows", "&"},
    {"C", Type, "a complex number of the type that follows", "complex"},
    {"G", Type, "an imaginary number of the type that follows", "imaginary"},
    {"M", Type, "a pointer to a member; its class and its type follow", "::*"},
    {"St", Name, "short for the namespace std", "std"},
    {"A#_", Type, "an array of {1} elements of the type that follows"},
    {"A_", Type, "an array of unknown size"},
    {"A", Type, "an array whose size is the expression that follows"},
    {"Dp", Template, "repeats what follows for each member of a pack"},
    {"Dt", Type, "the declared type of what follows"},
    {"DT", Type, "the type of the expression that follows"},
    {"Dv#_", Type, "a SIMD vector of {1} elements of the type that follows"},
    {"Dv", Type, "a SIMD vector; its size and its elements' type follow"},
    {"Dk", Type, "auto, with the constraint that follows"},
    {"DK", Type, "decltype(auto), with the constraint that follows"},
    {"DB", Type, "a signed integer of as many bits as follow"},
    {"DU", Type, "an unsigned integer of as many bits as follow"},
    {"Ts", Type, "written with the keyword struct or class", "struct"},
    {"Tu", Type, "written with the keyword union", "union"},
    {"Te", Type, "written with the keyword enum", "enum"},
    {"U$", Qualifier, "the compiler's own qualifier {1}", "{1}"},
    {"u$", Type, "the compiler's own type {1}", "{1}"},
    {"I", Template, "starts the argument of the compiler's own type", "("},
    {"%_", Structure, "ends the size", unseen},
    {"E", Structure, "ends the type"},
};

constexpr ItaniumCode functionType[] = {
    {"F", Type, "a function type: its return type follows, then its parameters"},
    {"v", Type, "no parameters", "()"},
    {"Y", Qualifier, "with C linkage", unseen},
    {"K", Qualifier, "a const member function", "const"},
    {"V", Qualifier, "a volatile member function", "volatile"},
    {"r", Qualifier, "`this` is restrict", "restrict"},
    {"R", Qualifier, "only an lvalue can call it", "&"},
    {"O", Qualifier, "only an rvalue can call it", "&&"},
    {"Do", Qualifier, "it throws nothing", "noexcept"},
    {"DO", Qualifier, "noexcept, under the condition that follows"},
    {"Dw", Qualifier, "the types that it may throw follow"},
    {"Dx", Qualifier, "safe in a transaction", unseen},
    {"E", Structure, "ends the function type, or what it may throw"},
};

// Operators are looked up in the parser's own table.
constexpr ItaniumCode expression[] = {
    {"srN", Structure, "a name inside the scopes that follow, which depend on a template"},
    {"sr", Structure, "a member of the scope that follows, which depends on a template"},
    {"St", Name, "short for the namespace std", "std"},
    {"gs", Structure, "looked up in the global namespace", "::"},
    {"on", Special, "the name of an operator follows"},
    {"dn", Special, "the name of a destructor follows"},
    {"fpT", Value, "the pointer `this`"},
    {"fp*", Value, "one of the function's parameters"},
    {"fL#p*", Value, "a parameter of an enclosing function"},
    {"fl", Special, "folds a pack from the left"},
    {"fL", Special, "folds a pack from the left, from a first value"},
    {"fr", Special, "folds a pack from the right"},
    {"fR", Special, "folds a pack from the right, from a first value"},
    {"sp", Template, "repeats what follows for each member of a pack"},
    {"sZ", Special, "the size of a pack"},
    {"sP", Special, "the size of the pack whose members follow"},
    {"il", Value, "a list in braces"},
    {"tl", Value, "an object of the type that follows, made from a list in braces"},
    {"di", Value, "gives a value to the member that follows"},
    {"dx", Value, "gives a value to one element"},
    {"dX", Value, "gives a value to a range of elements"},
    {"pi", Value, "the arguments for the new object follow"},
    {"nx", Special, "whether the expression that follows is noexcept"},
    {"tw", Special, "throws what follows"},
    {"tr", Special, "throws the current exception again"},
    {"so", Value, "a part of the object that follows"},
    {"mc", Special, "converts a pointer to a member"},
    {"rq", Template, "a requires expression"},
    {"rQ", Template, "a requires expression with parameters"},
    {"X", Template, "requires that an expression is valid"},
    {"N", Template, "requires that it throws nothing"},
    {"R", Template, "requires that its type meets a constraint"},
    {"T", Template, "requires that a type exists"},
    {"Q", Template, "requires that a condition holds"},
    {"u", Special, "a compiler's own expression; its name follows"},
    {"_", Structure, "separates the operands", unseen},
    {"#", Value, "an offset of {1} bytes", unseen},
    {"E", Structure, "ends the list"},
};

constexpr ItaniumCode literal[] = {
    {"L_Z", Value, "a symbol as a constant; its name follows"},
    {"L", Value, "a constant; its type follows, then its value"},
    {"#E", Value, "the value {1}", "{1}"},
    {"E", Structure, "ends the constant"},
};

std::span<const ItaniumCode> codesOf(Grammar rule)
{
    // In the order of Grammar.
    static constexpr std::span<const ItaniumCode> tables[] = {
        wholeName,        encoding,     specialName,       nestedName,           localName,
        unqualifiedName,  sourceName,   unnamedType,       operatorName,         structor,
        abiTags,          substitution, templateParameter, parameterDeclaration, templateArguments,
        templateArgument, type,         functionType,      expression,           literal};
    static_assert(std::size(tables) == static_cast<std::size_t>(Grammar::Literal) + 1);
    return tables[static_cast<std::size_t>(rule)];
}

CodeMatch match(const ItaniumCode& code, std::string_view text)
{
    CodeMatch found{&code};
    for (const char step : code.pattern) {
        const std::string_view rest = text.substr(found.length);
        if (!std::string_view("#%$*").contains(step)) {
            if (!rest.starts_with(step))
                return {};
            ++found.length;
            continue;
        }
        const std::size_t sign = step == '#' && rest.starts_with('n') ? 1 : 0;
        std::string_view taken = step == '*' ? rest : rest.substr(0, rest.find_first_not_of("0123456789", sign));
        if ((step == '#' || step == '$') && taken.size() == sign)
            return {};
        if (step == '$') {
            found.length += taken.size();
            taken = rest.substr(taken.size(), parseNumber(taken).value_or(0));
        }
        found.length += taken.size();
        if (found.captured.empty())
            found.captured = std::string(sign, '-').append(taken.substr(sign));
    }
    return found;
}

} // namespace

CodeMatch matchCode(Grammar rule, std::string_view text)
{
    for (const ItaniumCode& code : codesOf(rule))
        if (CodeMatch found = match(code, text); found.length > 0)
            return found;
    return {};
}

} // namespace ldscope::names
