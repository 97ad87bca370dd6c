#include "core/names/fold.h"
#include "core/names/msvc_scanner.h"
#include "core/names/signature.h"

#include <llvm/Demangle/MicrosoftDemangle.h>

namespace ldscope::names {
namespace {

namespace ms = llvm::ms_demangle;

const ms::SymbolNode* parse(ms::Demangler& demangler, std::string_view name)
{
    if (!msvc::Scanner(name, msvc::Scanner::Mode::Measure).scan())
        return nullptr;
    const ms::SymbolNode* symbol = demangler.parse(name);
    return demangler.Error ? nullptr : symbol;
}

Strings textsOf(const ms::NodeArrayNode* nodes)
{
    Strings texts;
    for (std::size_t i = 0; nodes && i < nodes->Count; ++i)
        texts.push_back(nodes->Nodes[i]->toString());
    return texts;
}

void readFunction(const ms::FunctionSignatureNode& function, Signature& signature)
{
    signature.isFunction = true;
    signature.isMember = !(function.FunctionClass & ms::FC_Global);
    if (function.ReturnType)
        signature.result = function.ReturnType->toString();
    signature.parameters = textsOf(function.Params);
    if (function.IsVariadic)
        signature.parameters.emplace_back("...");
    // Without a name and a result, it prints as "public: virtual __cdecl(int) const".
    const std::string text = function.toString(ms::OF_NoReturnType);
    signature.attributes = std::string(trim(std::string_view(text).substr(0, text.find('(')))) + ' ';
    if (const std::size_t close = text.rfind(')'); close != std::string::npos)
        signature.qualifiers = text.substr(close + 1);
}

void readVariable(const ms::VariableSymbolNode& variable, Signature& signature)
{
    if (variable.Type)
        signature.result = variable.Type->toString();
    if (variable.SC >= ms::StorageClass::PrivateStatic && variable.SC <= ms::StorageClass::PublicStatic) {
        signature.isMember = true;
        signature.attributes =
            std::string(msvc::codesIn("storage-class")[static_cast<std::size_t>(variable.SC) - 1].shown) + ' ';
    }
}

} // namespace

std::string demangleMsvc(std::string_view name)
{
    ms::Demangler demangler;
    const ms::SymbolNode* symbol = parse(demangler, name);
    return symbol ? symbol->toString() : std::string();
}

std::optional<Signature> parseMsvc(std::string_view name)
{
    ms::Demangler demangler;
    const ms::SymbolNode* symbol = parse(demangler, name);
    if (!symbol || !symbol->Name)
        return std::nullopt;
    Signature signature;
    signature.scope = textsOf(symbol->Name->Components);
    if (signature.scope.empty())
        return std::nullopt;
    signature.base = signature.scope.back();
    signature.scope.pop_back();
    if (symbol->kind() == ms::NodeKind::FunctionSymbol) {
        readFunction(*static_cast<const ms::FunctionSymbolNode*>(symbol)->Signature, signature);
    } else if (symbol->kind() == ms::NodeKind::VariableSymbol) {
        readVariable(*static_cast<const ms::VariableSymbolNode*>(symbol), signature);
    } else if (symbol->kind() == ms::NodeKind::SpecialTableSymbol) {
        signature.isMember = true;
        for (const std::string& base : textsOf(static_cast<const ms::SpecialTableSymbolNode*>(symbol)->TargetNames))
            signature.base += "{for " + base + '}';
    }
    return signature;
}

Anatomy dissectMsvc(std::string_view name)
{
    msvc::Scanner scanner(name, msvc::Scanner::Mode::Explain);
    const auto phrase = scanner.scan();
    Anatomy anatomy{demangleMsvc(name), scanner.parts()};
    if (!phrase || anatomy.demangled.empty())
        return anatomy;

    // The words come in the signature's order, with only punctuation and a few of LLVM's own words between them.
    constexpr std::size_t widestGap = 64;
    const std::string_view text = anatomy.demangled;
    std::size_t at = 0;
    for (const msvc::Word& word : phrase->left) {
        const std::size_t gap = text.substr(at, widestGap + word.text.size()).find(word.text);
        if (gap == std::string_view::npos)
            continue;
        at += gap + word.text.size();
        anatomy.parts[word.part].signature.include({at - word.text.size(), at});
    }
    for (NamePart& part : anatomy.parts)
        if (part.kind == PartKind::BackReference && !part.signature.empty())
            part.meaning += ": " + quotedInMeaning(text.substr(part.signature.begin, part.signature.size()));
    return anatomy;
}

} // namespace ldscope::names
