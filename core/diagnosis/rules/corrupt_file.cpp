#include "core/diagnosis/rule.h"

#include <utility>

// The loader found a file of the right name, and it is no library for any system.
namespace ldscope {
namespace {

std::optional<Cause> damageOf(const Binary& file, const Platform& platform)
{
    static const std::map<Defect, Cause> causes{
        {Defect::LfsPointer, Cause::LfsPointer},
        {Defect::SymlinkAsText, Cause::SymlinkAsText},
        {Defect::TooShort, Cause::CutShort},
        {Defect::Truncated, Cause::CutShort},
        {Defect::Misaligned, Cause::MisalignedSegments},
        {Defect::NoDynamicSection, Cause::DebugInformationOnly},
        {Defect::NotABinary, Cause::NotABinary},
        {Defect::Malformed, Cause::Malformed},
    };
    if (causes.contains(file.defect))
        return causes.at(file.defect);
    if (file.format == Format::LinkerScript)
        return Cause::LinkerScript;
    if (file.format == Format::Archive)
        return Cause::StaticLibrary;
    if (file.format == platform.format() && file.kind != BinaryKind::SharedLibrary && file.machine == platform.machine)
        return Cause::NotASharedLibrary;
    return std::nullopt;
}

} // namespace

Found corruptFile(RuleContext& context, const FailureGroup& group)
{
    const auto file = refusedFileOf(group);
    if (file == BinaryId::None || group.kind() == Failure::Kind::ForeignAbiTag)
        return std::nullopt;
    const auto& facts = context.facts(file);
    const auto cause = damageOf(facts, context.platform());
    if (!cause)
        return std::nullopt;
    auto found =
        faultOfFile(*cause, context, file, "",
                    {{"size", facts.fileSize}, {"isEmpty", facts.fileSize == 0}, {"detail", facts.defectDetail}});
    found.key += " " + std::to_string(std::to_underlying(facts.defect));
    return found;
}

} // namespace ldscope
