// pip installs a wheel wherever its tags allow, and never looks at its binaries.
#include "core/diagnosis/rule.h"
#include "core/environment/platform_detection.h"
#include "core/environment/wheel_tags.h"
#include "core/facts/releases.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

struct Breach {
    FindingKind kind;
    std::string promise; // "glibc 2.17"
    std::string fact;    // "needs glibc 2.28"
    std::string needed;  // the version in `fact`, if any
};

std::string glibcNeededBy(const Binary& binary)
{
    std::string needed;
    for (const auto& version : binary.versions)
        if (!version.file.empty() && !version.weak && compareVersions(glibcForLabel(version.name), needed) > 0)
            needed = glibcForLabel(version.name);
    return needed;
}

// "12.0" and "12" are one version.
bool isNewer(std::string_view version, std::string_view than)
{
    while (version.ends_with(".0"))
        version.remove_suffix(2);
    return !than.empty() && compareVersions(version, than) > 0;
}

std::optional<Breach> breachOf(const PlatformTag& tag, const Binary& binary)
{
    using enum FindingKind;
    const auto& platform = tag.platform;
    if (binary.format != platform.format())
        return Breach{WrongFormat, std::string(nameOf(platform.os)),
                      fmt::format("is in {} format", nameOf(binary.format))};
    for (const auto machine : tag.machines)
        if (binary.machine != machine && !std::ranges::contains(binary.machO.slices, machine) && !binary.pe.managed)
            return Breach{WrongArchitecture, std::string(nameOf(machine)),
                          fmt::format("is built only for {}", nameOf(binary.machine))};
    if (!tag.anyLibc && platform.libc == Libc::Glibc && needsMusl(binary))
        return Breach{WrongLibc, "glibc", "is built for musl"};
    if (platform.libc == Libc::Musl && needsGlibc(binary))
        return Breach{WrongLibc, "musl", "is built for glibc"};
    if (const auto needed = glibcNeededBy(binary); platform.libc == Libc::Glibc && isNewer(needed, platform.version))
        return Breach{RuntimeTooOld, "glibc " + platform.version, "needs glibc " + needed, needed};
    // No Mac with Apple silicon is older than 11, whatever a universal2 tag says for Intel.
    const auto& minimum = binary.machO.minimumOs;
    if (isNewer(minimum, platform.version) && (binary.machine != Machine::Arm64 || isNewer(minimum, "11.0")))
        return Breach{RejectedByOs, "macOS " + platform.version, "is built for macOS " + minimum, minimum};
    return std::nullopt;
}

class Audit {
public:
    Audit(RuleContext& context, PackageId id)
        : m_context(context)
        , m_id(id)
        , m_package(context.environment().package(id))
        , m_tags(parseWheelTags(m_package.wheelTags))
    {
    }

    void run(const std::vector<BinaryId>& files)
    {
        if (!m_tags.platform.empty() && !fitsPlatform(m_tags, m_context.environment().platform))
            noteMisfit(files);
        if (std::ranges::contains(m_tags.platform, "any"))
            checkPortability(files);
        for (const auto& name : m_tags.platform)
            if (const auto tag = parsePlatformTag(name))
                check(name, *tag, files);
    }

private:
    bool isUninstalled() const { return m_context.environment().kind == TargetKind::Wheels; }

    // Whether a finding of one of these kinds was there to take the sentence.
    bool annotate(const std::vector<BinaryId>& files, std::initializer_list<FindingKind> kinds,
                  const std::string& sentence, std::string_view unlessItSays)
    {
        bool found = false;
        const auto& findings = m_context.analysis().findings;
        for (std::size_t i = 0; i < findings.size(); ++i) {
            const auto& finding = findings[i];
            const auto isNamed = [&](BinaryId id) {
                return std::ranges::contains(finding.binaries, m_context.path(id));
            };
            if (!std::ranges::contains(kinds, finding.kind) || std::ranges::none_of(files, isNamed))
                continue;
            found = true;
            if (!(finding.summary + join(finding.evidence, " ")).contains(unlessItSays))
                m_context.addEvidence(i, sentence);
        }
        return found;
    }

    void report(Finding finding, const std::vector<BinaryId>& files)
    {
        finding.cause = "tag " + normalPackageName(m_package.name);
        for (const auto id : files)
            finding.binaries.push_back(m_context.path(id));
        m_context.addPackage(finding, m_id);
        m_context.add(std::move(finding));
    }

    void noteMisfit(const std::vector<BinaryId>& files)
    {
        using enum FindingKind;
        const auto& platform = m_context.environment().platform;
        const auto sentence = fmt::format("The wheel of {} is tagged {}, so pip would not install it on {}.",
                                          m_package.label(), m_tags.platform.front(), describe(platform));
        auto anyVersion = platform;
        anyVersion.version.clear();
        const bool explained = annotate(files, {WrongFormat, WrongArchitecture, WrongLibc, RuntimeTooOld, RejectedByOs},
                                        sentence, m_tags.platform.front());
        if (!explained && isUninstalled() && fitsPlatform(m_tags, anyVersion))
            report({.kind = platform.os == Os::MacOs ? RejectedByOs : RuntimeTooOld,
                    .severity = Severity::Warning,
                    .summary = sentence,
                    .fix = "Take a wheel with an older tag, or build one on that system."},
                   files);
    }

    // A wheel may be honestly portable by carrying a module for each system.
    void checkPortability(std::vector<BinaryId> files)
    {
        const auto sentence = fmt::format("The wheel of {} is tagged {}, which promises that it runs on every platform",
                                          m_package.label(), m_package.wheelTags.front());
        if (annotate(files, {FindingKind::WrongFormat, FindingKind::WrongArchitecture, FindingKind::WrongLibc},
                     sentence + ".", "-any"))
            return;
        std::erase_if(files, [&](BinaryId id) { return m_context.analysis().binary(id).role != Role::Extension; });
        if (files.empty() || !isUninstalled())
            return;
        const auto& first = m_context.facts(files.front());
        if (std::ranges::all_of(files, [&](BinaryId id) { return m_context.facts(id).format == first.format; }))
            report({.kind = FindingKind::WrongFormat,
                    .severity = Severity::Warning,
                    .summary = fmt::format("{}, but {} is in {} format, for {}.", sentence,
                                           m_context.name(files.front()), nameOf(first.format), nameOf(first.machine)),
                    .fix = "On any other platform, install another release of this package. If it is yours, publish "
                           "one wheel for each platform, each with that platform's tag."},
                   files);
    }

    void check(const std::string& name, const PlatformTag& tag, const std::vector<BinaryId>& files)
    {
        std::map<FindingKind, std::pair<Breach, std::vector<BinaryId>>> breaches;
        for (const auto id : files) {
            const auto breach = breachOf(tag, m_context.facts(id));
            if (!breach)
                continue;
            auto& [worst, culprits] =
                breaches.try_emplace(breach->kind, *breach, std::vector<BinaryId>{}).first->second;
            const bool isWorse = compareVersions(breach->needed, worst.needed) > 0;
            culprits.insert(isWorse ? culprits.begin() : culprits.end(), id);
            if (isWorse)
                worst = *breach;
        }
        for (const auto& [kind, found] : breaches) {
            const auto& [breach, culprits] = found;
            const auto sentence =
                fmt::format("The wheel of {} is tagged {}, which promises {}, but {} {}.", m_package.label(), name,
                            breach.promise, m_context.name(culprits.front()), breach.fact);
            if (annotate(culprits, {kind}, sentence, m_package.label() + " is tagged") || !isUninstalled())
                continue;
            report({.kind = kind,
                    .severity = severityOf(kind, culprits),
                    .summary = sentence,
                    .fix = "Rebuild the wheel for the platform that its tag names, or tag it for what it needs."},
                   culprits);
        }
    }

    // Against its own tags, a wheel must work on every platform that they name.
    Severity severityOf(FindingKind kind, const std::vector<BinaryId>& culprits) const
    {
        const auto& analysis = m_context.analysis();
        const bool byOwnTags = analysis.request.platform.empty() && analysis.request.sysroot.empty();
        const bool always =
            std::ranges::any_of(culprits, [&](BinaryId id) { return analysis.binary(id).need == Need::Always; });
        return byOwnTags && always && kind != FindingKind::RejectedByOs ? Severity::Error : Severity::Warning;
    }

    RuleContext& m_context;
    PackageId m_id;
    const Package& m_package;
    WheelTags m_tags;
};

void survey(RuleContext& context)
{
    std::map<PackageId, std::vector<BinaryId>> files;
    for (const auto id : context.analysis().ids()) {
        const auto& binary = context.analysis().binary(id);
        const auto format = binary.facts->format;
        if (binary.inTarget && binary.package != PackageId::None && binary.role != Role::Executable
            && (binary.need != Need::Unused || binary.role == Role::Extension)
            && (format == Format::Elf || format == Format::MachO || format == Format::Pe))
            files[binary.package].push_back(id);
    }
    for (const auto& [id, binaries] : files)
        if (const auto& package = context.environment().package(id);
            !package.wheelTags.empty() && package.editableRoot.empty())
            Audit(context, id).run(binaries);
}

} // namespace

Rule wheelTagRule()
{
    return {.precedence = Precedence::Fallback, .survey = survey};
}

} // namespace ldscope
