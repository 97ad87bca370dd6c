#include "core/names/msvc_codes.h"

namespace ldscope::names::msvc {

std::span<const Code> builtinTypes()
{
    static constexpr Code codes[] = {{"X", "void"},
                                     {"D", "char"},
                                     {"C", "signed char"},
                                     {"E", "unsigned char"},
                                     {"F", "short"},
                                     {"G", "unsigned short"},
                                     {"H", "int"},
                                     {"I", "unsigned int"},
                                     {"J", "long"},
                                     {"K", "unsigned long"},
                                     {"M", "float"},
                                     {"N", "double"},
                                     {"O", "long double"},
                                     {"_N", "bool"},
                                     {"_J", "__int64"},
                                     {"_K", "unsigned __int64"},
                                     {"_W", "wchar_t"},
                                     {"_Q", "char8_t"},
                                     {"_S", "char16_t"},
                                     {"_U", "char32_t"},
                                     {"_P", "auto"},
                                     {"_T", "decltype(auto)"},
                                     {"$$T", "std::nullptr_t"}};
    return codes;
}

std::span<const Code> tagTypes()
{
    static constexpr Code codes[] = {{"T", "union"}, {"U", "struct"}, {"V", "class"}, {"W4", "enum"}};
    return codes;
}

std::span<const Code> pointers()
{
    static constexpr Code codes[] = {{"A", "&"},      {"$$Q", "&&"},      {"P", "*"},
                                     {"Q", "*const"}, {"R", "*volatile"}, {"S", "*const volatile"}};
    return codes;
}

std::span<const Code> qualifiers()
{
    static constexpr Code codes[] = {{"A", ""}, {"B", "const"}, {"C", "volatile"}, {"D", "const volatile"}};
    return codes;
}

std::span<const Code> memberQualifiers()
{
    static constexpr Code codes[] = {{"Q", ""}, {"R", "const"}, {"S", "volatile"}, {"T", "const volatile"}};
    return codes;
}

std::span<const Code> callingConventions()
{
    static constexpr Code codes[] = {{"A", "__cdecl"},     {"B", "__cdecl"},    {"C", "__pascal"},  {"D", "__pascal"},
                                     {"E", "__thiscall"},  {"F", "__thiscall"}, {"G", "__stdcall"}, {"H", "__stdcall"},
                                     {"I", "__fastcall"},  {"J", "__fastcall"}, {"M", "__clrcall"}, {"N", "__clrcall"},
                                     {"Q", "__vectorcall"}};
    return codes;
}

std::span<const Code> tables()
{
    static constexpr Code codes[] = {{"?_7", "`vftable'"},
                                     {"?_8", "`vbtable'"},
                                     {"?_S", "`local vftable'"},
                                     {"?_R4", "`RTTI Complete Object Locator'"}};
    return codes;
}

std::span<const Code> storageClasses()
{
    static constexpr Code codes[] = {
        {"0", "private: static"}, {"1", "protected: static"}, {"2", "public: static"}, {"3", ""}, {"4", ""}};
    return codes;
}

std::span<const Code> operators()
{
    static constexpr Code codes[] = {{"?2", "operator new"},
                                     {"?3", "operator delete"},
                                     {"?4", "operator="},
                                     {"?5", "operator>>"},
                                     {"?6", "operator<<"},
                                     {"?7", "operator!"},
                                     {"?8", "operator=="},
                                     {"?9", "operator!="},
                                     {"?A", "operator[]"},
                                     {"?C", "operator->"},
                                     {"?D", "operator*"},
                                     {"?E", "operator++"},
                                     {"?F", "operator--"},
                                     {"?G", "operator-"},
                                     {"?H", "operator+"},
                                     {"?I", "operator&"},
                                     {"?J", "operator->*"},
                                     {"?K", "operator/"},
                                     {"?L", "operator%"},
                                     {"?M", "operator<"},
                                     {"?N", "operator<="},
                                     {"?O", "operator>"},
                                     {"?P", "operator>="},
                                     {"?Q", "operator,"},
                                     {"?R", "operator()"},
                                     {"?S", "operator~"},
                                     {"?T", "operator^"},
                                     {"?U", "operator|"},
                                     {"?V", "operator&&"},
                                     {"?W", "operator||"},
                                     {"?X", "operator*="},
                                     {"?Y", "operator+="},
                                     {"?Z", "operator-="},
                                     {"?_0", "operator/="},
                                     {"?_1", "operator%="},
                                     {"?_2", "operator>>="},
                                     {"?_3", "operator<<="},
                                     {"?_4", "operator&="},
                                     {"?_5", "operator|="},
                                     {"?_6", "operator^="},
                                     {"?_U", "operator new[]"},
                                     {"?_V", "operator delete[]"},
                                     {"?__L", "operator co_await"},
                                     {"?__M", "operator<=>"},
                                     {"?_D", "`vbase dtor'"},
                                     {"?_E", "`vector deleting dtor'"},
                                     {"?_F", "`default ctor closure'"},
                                     {"?_G", "`scalar deleting dtor'"},
                                     {"?_H", "`vector ctor iterator'"},
                                     {"?_I", "`vector dtor iterator'"},
                                     {"?_J", "`vector vbase ctor iterator'"},
                                     {"?_L", "`eh vector ctor iterator'"},
                                     {"?_M", "`eh vector dtor iterator'"},
                                     {"?_N", "`eh vector vbase ctor iterator'"},
                                     {"?_O", "`copy ctor closure'"}};
    return codes;
}

} // namespace ldscope::names::msvc
