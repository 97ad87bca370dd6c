#include "core/names/demangle.h"

#include "core/names/fold.h"
#include "core/names/signature.h"

namespace ldscope {

bool isMangled(std::string_view name)
{
    // Blocks, an extension of Clang's, add two more underscores.
    const std::size_t underscores = name.find_first_not_of('_');
    if (underscores == 0)
        return name.size() > 1 && name.front() == '?' && name.contains('@');
    return underscores <= 4 && name.size() > underscores + 1 && name[underscores] == 'Z';
}

std::string demangle(std::string_view name)
{
    if (isMangled(name))
        if (auto text = name.front() == '?' ? names::demangleMsvc(name) : names::demangleItanium(name); !text.empty())
            return text;
    return std::string(name);
}

std::string readableName(std::string_view name)
{
    const std::string text = demangle(name);
    return text == name ? text : names::fold(text);
}

std::string_view undecorated(std::string_view name)
{
    if (constexpr std::string_view slot = "__imp_"; name.size() > slot.size() && name.starts_with(slot))
        name.remove_prefix(slot.size());
    // In MSVC's names @ is punctuation, and _f@8 is a __stdcall function.
    const std::size_t at = name.find('@');
    const bool hasVersion = at != std::string_view::npos && at > 0 && !name.starts_with('?')
        && name.find_first_not_of("@0123456789", at) != std::string_view::npos;
    return hasVersion ? name.substr(0, at) : name;
}

std::optional<names::Signature> names::parseSignature(std::string_view name)
{
    if (!isMangled(name))
        return std::nullopt;
    return name.front() == '?' ? parseMsvc(name) : parseItanium(name);
}

std::string names::Signature::name() const
{
    return scope.empty() ? base : join(scope, "::") + "::" + base;
}

} // namespace ldscope
