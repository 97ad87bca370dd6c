#include "core/names/itanium_parser.h"
#include "core/names/signature.h"

#include <utility>

namespace ldscope::names {
namespace {

using itanium::Node;

class Parser : public BoundedParser<Parser> {
public:
    explicit Parser(std::string_view name)
        : BoundedParser(name)
    {
    }
};

template <class T> const T* as(const Node* node)
{
    return node->getKind() == itanium::NodeKind<T>::Kind ? static_cast<const T*>(node) : nullptr;
}

void readName(const Node* node, BoundedPrinter& printer, Signature& signature)
{
    Strings components; // innermost first
    std::string arguments;
    const auto add = [&](const Node* component) {
        if (const auto* structor = as<itanium::CtorDtorName>(component))
            structor->match([&](const Node*, bool, int variant) { signature.variant = std::to_string(variant); });
        components.push_back(printer.text(*component) + std::exchange(arguments, {}));
    };
    while (node) {
        if (const auto* instance = as<itanium::NameWithTemplateArgs>(node)) {
            arguments.insert(0, printer.text(*instance->TemplateArgs));
            node = instance->Name;
        } else if (const auto* nested = as<itanium::NestedName>(node)) {
            add(nested->Name);
            node = nested->Qual;
        } else {
            add(node);
            node = nullptr;
        }
    }
    // An abbreviation such as Ss is one node for two components.
    if (components.back().starts_with("std::")) {
        components.back().erase(0, 5);
        components.emplace_back("std");
    }
    signature.base = components.front();
    signature.scope.assign(components.rbegin(), components.rend() - 1);
}

void readFunctionEncoding(const itanium::FunctionEncoding& function, BoundedPrinter& printer, Signature& signature)
{
    signature.isFunction = true;
    if (function.getReturnType())
        signature.result = printer.text(*function.getReturnType());
    for (const Node* parameter : function.getParams())
        if (std::string text = printer.text(*parameter); !text.empty())
            signature.parameters.push_back(std::move(text));
    if (function.getCVQuals() & itanium::QualConst)
        signature.qualifiers += " const";
    if (function.getCVQuals() & itanium::QualVolatile)
        signature.qualifiers += " volatile";
    if (function.getRefQual() != itanium::FrefQualNone)
        signature.qualifiers += function.getRefQual() == itanium::FrefQualLValue ? " &" : " &&";
}

} // namespace

std::string demangleItanium(std::string_view name)
{
    Parser parser(name);
    const Node* root = parser.parseWhole();
    return root ? BoundedPrinter().text(*root) : std::string();
}

std::optional<Signature> parseItanium(std::string_view name)
{
    Parser parser(name);
    const Node* node = parser.parseWhole();
    if (!node)
        return std::nullopt;
    Signature signature;
    BoundedPrinter printer;
    while (const auto* special = as<itanium::SpecialName>(node))
        special->match([&](std::string_view text, const Node* child) {
            signature.special += text;
            node = child;
        });
    if (const auto* function = as<itanium::FunctionEncoding>(node)) {
        readFunctionEncoding(*function, printer, signature);
        node = function->getName();
    }
    readName(node, printer, signature);
    signature.isMember = !signature.qualifiers.empty() || !signature.variant.empty();
    return printer.exhausted() ? std::nullopt : std::optional(std::move(signature));
}

} // namespace ldscope::names
