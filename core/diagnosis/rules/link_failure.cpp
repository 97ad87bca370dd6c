#include "core/diagnosis/rule.h"
#include "core/names/demangle.h"

// Failures in a build's log that take more to read than a row of resources/facts/symptoms.tsv.
namespace ldscope {

// A log names only the symbol. Whose symbol it is tells what the command left out.
Found undefinedInLog(const ReportedFailure& failure, const ReportedMachine& machine)
{
    using enum Confidence;
    if (failure.symptom != Symptom::LinkUndefined || failure.witness != Witness::Text)
        return std::nullopt;
    // This is a loader's failure seen early, unless the link merely leaves the runtime out.
    if (failure.version.starts_with("GLIBC") || failure.version.starts_with("CXXABI_")) {
        auto asIfLoaded = failure;
        asIfLoaded.symptom = Symptom::UndefinedSymbol;
        auto found = askRules(asIfLoaded, machine).value();
        found.confidence = Likely;
        return found;
    }
    const auto name = isMangled(failure.symbol) ? demangle(failure.symbol) : std::string(failure.bareSymbol());
    if (isCApiName(undecorated(name)))
        return diagnosed(Likely, Cause::LinkLacksPython, "libpython");
    if (const auto library = forgottenLibraryOf(name))
        return diagnosed(Likely, Cause::LinkLacksLibrary, std::string(library->name),
                         {{"forgotten", library->name}, {"linkWith", library->linkWith}});
    const auto project = cxxProjectOf(name);
    const Facts facts{{"project", project.name}, {"providerIsNew", !name.contains("cxx11")}};
    if (failure.os == Os::Linux && project.hasOldStringAbi && takesString(name))
        return diagnosed(Possible, Cause::LinkStringAbiMismatch, "link", facts);
    return diagnosed(Likely, Cause::LinkUndefined, "link " + std::string(project.name), facts);
}

Found configureCheck(const ReportedFailure& failure, const ReportedMachine& /*machine*/)
{
    if (!failure.has(Hint::ConfigureCheck))
        return std::nullopt;
    return diagnosed(Confidence::Certain, Cause::ConfigureCheck, "probe", {}, Severity::Note);
}

} // namespace ldscope
