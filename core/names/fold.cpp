#include "core/names/fold.h"

#include <algorithm>
#include <array>

namespace ldscope::names {
namespace {

// A template whose arguments are being read.
struct Instance {
    std::size_t nameBegin = 0;
    std::vector<std::size_t> argumentBegins;
    int parentheses = 0;
};

// Removes ABI namespaces and tags, and MSVC's keywords before types.
std::string withoutAbi(std::string_view text)
{
    std::string plain;
    plain.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = std::ranges::find_if_not(text, isIdentifierCharacter) - text.begin();
        const std::string_view word = text.substr(0, std::max(length, 1UZ));
        const std::string_view after = text.substr(word.size());
        if (word == "[" && after.starts_with("abi:") && after.contains(']')) {
            text = after.substr(after.find(']') + 1);
        } else if (after.starts_with("::") && isAbiNamespace(word)) {
            text = after.substr(2);
        } else if (after.starts_with(' ')
                   && (word == "class" || word == "struct" || word == "enum" || word == "union")) {
            text = after.substr(1);
        } else {
            plain += word;
            text = after;
        }
    }
    return plain;
}

bool isDefault(std::string_view name, const Strings& arguments)
{
    const std::string last = withoutAbi(arguments.back());
    if (!last.starts_with("std::"))
        return false;
    const std::string first = withoutAbi(arguments.front());
    const auto isOfFirst = [&](std::string_view helper) { return last == std::string(helper) + '<' + first + '>'; };
    if (name.ends_with("map") && arguments.size() == 2)
        return false;
    if (name.ends_with("map") && last.starts_with("std::allocator<std::pair<"))
        return true;
    if (name.ends_with("map") || name.ends_with("set"))
        return std::ranges::any_of(std::array{"std::allocator", "std::less", "std::hash", "std::equal_to"}, isOfFirst);
    if (name.starts_with("std::basic_") || name.ends_with("buf_iterator"))
        return isOfFirst("std::allocator") || isOfFirst("std::char_traits");
    if (name == "std::unique_ptr")
        return isOfFirst("std::default_delete");
    if (name == "std::stack" || name == "std::queue")
        return isOfFirst("std::deque");
    return (name == "std::vector" || name == "std::deque" || name.ends_with("list")) && isOfFirst("std::allocator");
}

// `text` ends with the last argument of `instance`.
void close(std::string& text, const Instance& instance)
{
    const std::size_t open = instance.argumentBegins.front() - 1;
    std::string name = text.substr(instance.nameBegin, open - instance.nameBegin);
    const std::string plainName = withoutAbi(name);
    if (text.back() == ' ')
        text.pop_back();
    if (!plainName.starts_with("std::")) {
        text += '>';
        return;
    }
    Strings arguments;
    for (std::size_t i = 0; i < instance.argumentBegins.size(); ++i) {
        const std::size_t begin = std::min(instance.argumentBegins[i], text.size());
        const std::size_t end =
            i + 1 < instance.argumentBegins.size() ? instance.argumentBegins[i + 1] - 1 : text.size();
        arguments.emplace_back(trim(std::string_view(text).substr(begin, end - begin)));
    }
    while (arguments.size() > 1 && isDefault(plainName, arguments))
        arguments.pop_back();
    text.resize(instance.nameBegin);
    const std::size_t basic = name.find("basic_");
    if (basic != std::string::npos && (arguments == Strings{"char"} || arguments == Strings{"wchar_t"}))
        text += name.replace(basic, 6, arguments.front() == "char" ? "" : "w");
    else
        text += name + '<' + join(arguments, ", ") + '>';
}

} // namespace

bool isIdentifierCharacter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z')
        || (character >= '0' && character <= '9') || character == '_' || character == '$'
        || static_cast<unsigned char>(character) >= 0x80;
}

bool isAbiNamespace(std::string_view name)
{
    return name == "__cxx11" || name == "__1" || name == "__2" || name == "__ndk1" || name == "__fs";
}

std::string fold(std::string_view text, Fold level)
{
    const std::string source = level == Fold::All ? withoutAbi(text) : std::string(text);
    std::string folded;
    folded.reserve(source.size());
    std::vector<Instance> open;
    std::size_t nameBegin = 0;
    for (const char character : source) {
        const bool inArguments = !open.empty() && open.back().parentheses == 0;
        if (character == '>' && inArguments && !folded.ends_with('-')) {
            close(folded, open.back());
            open.pop_back();
            nameBegin = folded.size();
            continue;
        }
        const bool opens = character == '<' && nameBegin < folded.size() && !folded.ends_with("operator");
        folded += character;
        if (opens)
            open.push_back({nameBegin, {folded.size()}});
        else if (character == ',' && inArguments)
            open.back().argumentBegins.push_back(folded.size());
        else if (!open.empty() && (character == '(' || character == ')'))
            open.back().parentheses += character == '(' ? 1 : -1;
        if (!isIdentifierCharacter(character) && character != ':')
            nameBegin = folded.size();
    }
    // The constructors of what is now called std::string.
    if (folded.contains("string::"))
        folded = replaceAll(replaceAll(folded, "::string::basic_string", "::string::string"), "::string::~basic_string",
                            "::string::~string");
    return folded;
}

Signature fold(Signature signature, Fold level)
{
    if (level == Fold::All)
        std::erase_if(signature.scope, isAbiNamespace);
    // Defaults are known by the qualified name, so a component of std is folded with "std::" before it.
    const bool inStd = !signature.scope.empty() && signature.scope.front() == "std";
    const auto foldComponent = [&](std::string& text) {
        text = inStd ? fold("std::" + text, level).substr(5) : fold(text, level);
    };
    std::ranges::for_each(signature.scope, foldComponent);
    foldComponent(signature.base);
    signature.result = fold(signature.result, level);
    for (std::string& parameter : signature.parameters)
        parameter = fold(parameter, level);
    return signature;
}

std::string quotedInMeaning(std::string_view code)
{
    constexpr std::size_t longest = 240;
    std::string text = fold(code.substr(0, 16 * longest));
    if (text.size() > longest)
        text.erase(longest).append("…");
    return text;
}

} // namespace ldscope::names
