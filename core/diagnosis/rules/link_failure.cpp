#include "core/diagnosis/rule.h"
#include "core/names/demangle.h"

// Failures of a compiler or a linker, from a build's log or from the replay of a link.
namespace ldscope {
namespace {

// A log names only the symbol. Whose symbol it is tells what the command left out.
Found undefinedInLog(const ReportedFailure& failure, const ReportedMachine& machine)
{
    using enum Confidence;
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

} // namespace

Found configureCheck(const ReportedFailure& failure, const ReportedMachine& /*machine*/)
{
    if (!failure.has(Hint::ConfigureCheck))
        return std::nullopt;
    return diagnosed(Confidence::Certain, Cause::ConfigureCheck, "probe", {}, Severity::Note);
}

Found linkFailure(const ReportedFailure& failure, const ReportedMachine& machine)
{
    if (failure.symptom == Symptom::LinkUndefined && failure.witness == Witness::Text)
        return undefinedInLog(failure, machine);
    // Each of these has only one cause.
    static const std::map<Symptom, Cause> causes{
        {Symptom::HeaderNotFound, Cause::HeaderMissing},
        {Symptom::LinkUndefined, Cause::LinkUndefined},
        {Symptom::LinkLibraryNotFound, Cause::LinkLibraryMissing},
        {Symptom::LinkLibraryNotNamed, Cause::LinkLacksLibrary},
        {Symptom::LinkDuplicate, Cause::DuplicateDefinition},
        {Symptom::LinkOption, Cause::UnknownLinkerOption},
        {Symptom::LinkNeedsPic, Cause::NotPositionIndependent},
        {Symptom::LinkMixedSettings, Cause::MixedCompilerSettings},
        {Symptom::LinkWrongCpu, Cause::LinkWrongCpu},
        {Symptom::LinkWholeLeftOpen, Cause::WholeArchiveLeftOpen},
        {Symptom::LinkNoIndex, Cause::ArchiveWithoutIndex},
        {Symptom::LinkUnreadable, Cause::UnreadableMembers},
        {Symptom::LinkArchiveOrder, Cause::ArchiveOrder},
        {Symptom::LinkNoRegistrar, Cause::NoMemberRegisters},
    };
    const auto cause = causes.find(failure.symptom);
    if (cause == causes.end())
        return std::nullopt;
    // The linker only warns of a library that another library needs.
    const bool isIndirect = failure.symptom == Symptom::LinkLibraryNotFound && !failure.file.empty();
    return diagnosed(Confidence::Certain, cause->second, "link " + failure.library + failure.detail,
                     {{"isPythonHeader", failure.library == "Python.h"}}, errorIf(!isIndirect));
}

} // namespace ldscope
