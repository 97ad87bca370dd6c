#include "core/python/condition.h"

#include "core/base/text.h"

namespace ldscope::python {
namespace {

constexpr std::uint8_t onLinux = 1;
constexpr std::uint8_t onMac = 2;
constexpr std::uint8_t onWindows = 4;
constexpr std::uint8_t everywhere = 7;
constexpr int deepestNesting = 16;

Truth exactly(unsigned systems)
{
    return {static_cast<std::uint8_t>(systems), static_cast<std::uint8_t>(everywhere & ~systems)};
}

std::uint8_t systemsNamed(std::string_view text)
{
    const auto name = lowercase(text);
    if (name == "nt" || name.starts_with("win"))
        return onWindows;
    if (name == "darwin" || name == "macos" || name == "mac" || name == "osx")
        return onMac;
    if (name == "posix")
        return onLinux | onMac;
    return name.starts_with("linux") ? onLinux : 0;
}

Truth evaluateTerm(Tokens term)
{
    if (term.back().is("TYPE_CHECKING") || (term.size() == 1 && (term[0].is("False") || term[0].is("0"))))
        return exactly(0);
    // A flag like __NUMPY_SETUP__ is set only by the package's own build, which imports it unfinished.
    if (term.size() == 1 && matchesGlob("_*_SETUP_*", term[0].text))
        return exactly(0);
    if (term.size() == 1 && term[0].is("True"))
        return exactly(everywhere);
    const bool negated = mentions(term, "!=") || mentions(term, "not");
    if (mentions(term, "__name__") && (term.back().text == "__main__" || term.front().text == "__main__"))
        return exactly(negated ? everywhere : 0);

    const bool asksTheSystem = (mentions(term, "sys") && mentions(term, "platform"))
        || (mentions(term, "os") && mentions(term, "name")) || (mentions(term, "platform") && mentions(term, "system"));
    unsigned systems = 0;
    for (const auto& token : term) {
        if (asksTheSystem && token.isString())
            systems |= systemsNamed(token.text);
        else if (const auto at = token.text.rfind('_'); term.size() <= 3 && at != std::string_view::npos
                 && lowercase(token.text.substr(0, at)).ends_with("is"))
            systems |= systemsNamed(token.text.substr(at + 1)); // IS_WINDOWS, _is_linux()
    }
    if (systems == 0 && !(asksTheSystem && (term.back().isString() || mentions(term, "startswith"))))
        return {};
    return exactly(negated ? everywhere & ~systems : systems);
}

Truth evaluateNested(Tokens tokens, int depth)
{
    if (tokens.empty() || depth > deepestNesting)
        return {};
    for (const bool isOr : {true, false}) {
        const auto parts = splitOutside(tokens, isOr ? "or" : "and");
        if (parts.size() < 2)
            continue;
        auto whole = exactly(isOr ? 0 : everywhere);
        for (const auto part : parts) {
            const auto truth = evaluateNested(part, depth + 1);
            whole.mayHold = isOr ? whole.mayHold | truth.mayHold : whole.mayHold & truth.mayHold;
            whole.mayFail = isOr ? whole.mayFail & truth.mayFail : whole.mayFail | truth.mayFail;
        }
        return whole;
    }
    if (tokens.front().is("not")) {
        const auto truth = evaluateNested(tokens.subspan(1), depth + 1);
        return {truth.mayFail, truth.mayHold};
    }
    if (tokens.front().is("(") && bracketed(tokens).size() + 2 == tokens.size())
        return evaluateNested(bracketed(tokens), depth + 1);
    return evaluateTerm(tokens);
}

} // namespace

Truth evaluate(Tokens condition)
{
    // A branch that a variable switches on, like TORCH_USE_RTLD_GLOBAL, is not what users get by default.
    const bool readsVariable = mentions(condition, "getenv") || mentions(condition, "environ");
    if (readsVariable && !mentions(condition, "not") && !mentions(condition, "None") && !mentions(condition, "==")
        && !(mentions(condition, "!=") && !mentions(condition, "system")))
        return exactly(0);
    return evaluateNested(condition, 0);
}

} // namespace ldscope::python
