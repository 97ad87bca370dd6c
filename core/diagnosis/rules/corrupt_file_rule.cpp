#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"

#include <fmt/format.h>

namespace ldscope {
namespace {

struct Damage {
    std::string what;
    std::string advice;
};

std::optional<Damage> damageOf(const Binary& file, const Platform& platform)
{
    switch (file.defect) {
    case Defect::LfsPointer:
        return Damage{"is a Git LFS pointer, not the binary that it stands for",
                      "Fetch the real file with `git lfs pull`, and install the package again."};
    case Defect::SymlinkAsText:
        return Damage{fmt::format("is a symbolic link to {} that was saved as a text file", file.defectDetail),
                      "Zip files and some file systems lose links. Make the link again, or install from a source that "
                      "keeps them."};
    case Defect::TooShort:
    case Defect::Truncated:
        return Damage{file.fileSize == 0 ? "is empty"
                                         : fmt::format("is cut short at {}", counted(file.fileSize, "byte"))};
    case Defect::Misaligned:
        return Damage{"has misaligned segments, as happens when strip runs on a file that patchelf has changed",
                      "Install it again, and do not strip the libraries of wheels."};
    case Defect::NoDynamicSection:
        return Damage{"holds debug information only"};
    case Defect::NotABinary:
        return Damage{"is not a binary"};
    case Defect::Malformed:
        return Damage{"is damaged: " + file.defectDetail};
    default:
        break;
    }
    if (file.format == Format::LinkerScript)
        return Damage{"is a linker script, which serves builds and cannot be loaded",
                      "Load the library by its versioned name, or rebuild what asks for this one."};
    if (file.format == Format::Archive)
        return Damage{"is a static library, which cannot be loaded"};
    if (file.format == platform.format() && file.kind != BinaryKind::SharedLibrary && file.machine == platform.machine)
        return Damage{"is not a shared library"};
    return std::nullopt;
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto file = refusedFile(group);
    if (file == BinaryId::None || group.kind() == Failure::Kind::ForeignAbiTag)
        return std::nullopt;
    const auto damage = damageOf(context.facts(file), context.environment().platform);
    if (!damage)
        return std::nullopt;
    Finding finding{.kind = FindingKind::CorruptFile,
                    .summary = fmt::format("{} {}.", context.describeFile(file), damage->what),
                    .fix = damage->advice,
                    .binaries = {context.path(file)},
                    .cause =
                        fmt::format("{} {}", context.ownerKey(file), std::to_underlying(context.facts(file).defect))};
    context.addPackage(finding, file);
    if (finding.fix.empty())
        finding.fix = context.owner(file) == PackageId::None
            ? "Replace the file with a whole copy, or remove it."
            : fmt::format("Reinstall {}. If the disk was full, make room first.", context.label(file));
    if (context.facts(file).format != Format::LinkerScript)
        addCommand(finding, reinstallCommand(context.environment(), context.owner(file)));
    return finding;
}

} // namespace

Rule corruptFileRule()
{
    return {Precedence::UnusableFile, explain};
}

} // namespace ldscope
