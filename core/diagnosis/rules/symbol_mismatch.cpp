#include "core/diagnosis/symbol_mismatch.h"
#include "core/diagnosis/rule.h"
#include "core/names/demangle.h"

// A missing symbol has a near twin among the exports. How the two differ is the cause.
namespace ldscope {

Found symbolMismatch(RuleContext& context, const FailureGroup& group)
{
    const auto mismatch = findMismatch(context, group);
    if (!mismatch)
        return std::nullopt;
    const auto& wanted = mismatch->example.name;
    const auto& offered = mismatch->example.nearest;
    const auto asker = context.owner(group.file);
    const auto provider = context.owner(mismatch->provider);
    auto found = symbolDiagnosis(Cause::SignatureDrift, context, group, mismatch->provider);
    if (mismatch->kind == FindingKind::SymbolMissing) {
        found.cause = Cause::ExternCMismatch;
        found.facts.add({{"wanted", wanted}, {"wantsCxx", isMangled(wanted)}});
        return found;
    }
    if (mismatch->kind == FindingKind::Cxx11AbiMismatch) {
        found.cause = Cause::StringAbiMismatch;
        found.facts.add("providerIsNew", offered.contains("cxx11") && !wanted.contains("cxx11"));
    } else if (mismatch->kind == FindingKind::StdlibMismatch) {
        found.cause = Cause::StdlibMismatch;
        const bool hasLibcxx = wanted.contains("St3__1");
        found.facts.add(
            {{"stdlib", hasLibcxx ? "libc++" : "libstdc++"}, {"providerStdlib", hasLibcxx ? "libstdc++" : "libc++"}});
    } else {
        found.facts.add(
            {{"difference", describeDifference(wanted, offered)},
             {"otherProject", asker == provider ? PackageId::None : mainPackageOf(context.environment(), provider)}});
    }
    adviseMatchingBuilds(found, context, asker, provider);
    return found;
}

// A text shows no twin, but the name alone gives away the other standard library.
Found symbolMismatch(const ReportedFailure& failure, const ReportedMachine& /*machine*/)
{
    if (failure.symptom != Symptom::UndefinedSymbol || !isOfOtherStdlib(failure.symbol, failure.os))
        return std::nullopt;
    return diagnosed(Confidence::Likely, Cause::StdlibMismatch, failure.package,
                     {{"stdlib", failure.os == Os::MacOs ? "libstdc++" : "libc++"}});
}

} // namespace ldscope
