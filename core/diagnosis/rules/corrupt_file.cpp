#include "core/diagnosis/rule.h"

#include <utility>

// The loader found a file of the right name, and it is no library for any system.
namespace ldscope {
namespace {

std::optional<Cause> damageOf(const Binary& file, const Platform& platform)
{
    switch (file.defect) {
    case Defect::LfsPointer:
        return Cause::LfsPointer;
    case Defect::SymlinkAsText:
        return Cause::SymlinkAsText;
    case Defect::TooShort:
    case Defect::Truncated:
        return Cause::CutShort;
    case Defect::Misaligned:
        return Cause::MisalignedSegments;
    case Defect::NoDynamicSection:
        return Cause::DebugInformationOnly;
    case Defect::NotABinary:
        return Cause::NotABinary;
    case Defect::Malformed:
        return Cause::Malformed;
    default:
        break;
    }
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
    return Diagnosis{.cause = *cause,
                     .key = context.ownerKey(file) + " " + std::to_string(std::to_underlying(facts.defect)),
                     .facts = {{"file", file},
                               {"size", facts.fileSize},
                               {"isEmpty", facts.fileSize == 0},
                               {"detail", facts.defectDetail}},
                     .binaries = {file},
                     .packages = {context.owner(file)}};
}

} // namespace ldscope
