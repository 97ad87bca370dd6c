#include "core/base/paths.h"
#include "core/diagnosis/clues.h"
#include "core/diagnosis/remedy.h"
#include "core/diagnosis/rule.h"
#include "core/environment/file_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace ldscope {
namespace {

struct Copy {
    std::string path;
    BinaryId binary = BinaryId::None;
    bool rightName = true;
};

// In the target, in a folder that the loader tried, or where software that is built by hand goes.
Strings placesToLook(const RuleContext& context, const Failure& failure)
{
    const auto& environment = context.environment();
    auto paths = environment.files;
    Strings folders;
    for (const auto& candidate : failure.edge.candidates)
        addUnique(folders, std::string(parentPath(joinPath(environment.workingDirectory, candidate.path))));
    // Debian keeps blas/libblas.so.3 a level down, behind a link that an image may lack.
    if (const auto stem = stemOf(fileName(failure.name)); stem.starts_with("lib"))
        for (const auto& folder : Strings(folders))
            folders.push_back(joinPath(folder, stem.substr(3)));
    if (environment.platform.hasSystem)
        folders.insert(folders.end(),
                       {"/usr/local/lib", "/usr/local/lib64", "/usr/local/cuda/lib64", "/opt/homebrew/lib"});
    if (environment.interpreter && !environment.interpreter->basePrefix.empty())
        folders.push_back(joinPath(environment.interpreter->basePrefix, "lib"));
    for (const auto& folder : folders)
        for (const auto& entry : context.simulation().modules().listing(folder))
            if (entry.name.starts_with(fileName(failure.name)))
                paths.push_back(joinPath(environment.source->realPath(folder).value_or(folder), entry.name));
    return paths;
}

std::optional<Copy> findCopy(const RuleContext& context, const FailureGroup& group)
{
    const auto& failure = group.failures.front();
    const auto& platform = context.environment().platform;
    const auto wanted = fileName(failure.name);
    const auto stem = wanted.substr(0, wanted.find('.'));
    std::vector<Copy> copies;
    for (const auto& path : placesToLook(context, failure)) {
        // A toolkit's stubs serve the linker only.
        if (!equalIgnoringCase(fileName(path).substr(0, stem.size()), stem) || fileName(parentPath(path)) == "stubs")
            continue;
        const auto binary = context.simulation().catalog().probe(path).binary;
        if (binary == BinaryId::None)
            continue;
        const auto& facts = context.facts(binary);
        const bool rightName =
            fileName(path) == wanted || (platform.os == Os::Windows && equalIgnoringCase(fileName(path), wanted));
        if (facts.format == platform.format() && facts.machine == platform.machine && facts.defect == Defect::None
            && (rightName || fileName(facts.soname) == wanted))
            copies.push_back({path, binary, rightName});
    }
    const auto merit = [&](const Copy& copy) {
        return std::pair(context.owner(copy.binary) == context.owner(group.file), copy.rightName);
    };
    return copies.empty() ? std::nullopt : std::optional(*std::ranges::max_element(copies, {}, merit));
}

void proposeSearchPath(const RuleContext& context, const std::string& folder, Finding& finding)
{
    const auto os = context.environment().platform.os;
    if (os == Os::Windows) {
        finding.fix = fmt::format(
            "Pass {} to os.add_dll_directory before the import. Since 3.8, Python does not search PATH for DLLs.",
            folder);
        return;
    }
    const auto* variable = os == Os::MacOs ? "DYLD_FALLBACK_LIBRARY_PATH" : "LD_LIBRARY_PATH";
    finding.fix = fmt::format("The file should carry a search path that leads there, so reinstall or rebuild its "
                              "package. Until then, add the folder to {}.",
                              variable);
    finding.commands.push_back(fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"", variable, shellWord(folder)));
}

std::optional<Finding> explain(RuleContext& context, FailureGroup& group)
{
    const auto copy = group.kind() == Failure::Kind::LibraryMissing && group.need != Need::Unused
        ? findCopy(context, group)
        : std::nullopt;
    if (!copy)
        return std::nullopt;
    const auto& failure = group.failures.front();
    const std::string wanted(fileName(failure.name));
    const std::string folder(parentPath(copy->path));
    const auto& analysis = context.analysis();
    Finding finding{.kind = FindingKind::LibraryNotOnPath,
                    .severity = copy->rightName ? severityOfAbsence(context, group) : Severity::Error,
                    .evidence = {describeSearch(context, failure.edge)},
                    .related = {context.path(copy->binary)},
                    .cause = analysis.display(copy->rightName ? folder : joinPath(folder, wanted))};
    context.addPackage(finding, group.file);
    context.addPackage(finding, copy->binary);
    if (copy->rightName) {
        finding.summary = fmt::format("{} needs {}, which is in {}, where the loader does not look.",
                                      askerOf(context, group), wanted, analysis.display(folder));
        proposeSearchPath(context, folder, finding);
        return finding;
    }
    finding.summary = fmt::format("{} needs {}, which is there only under another name, {}.", askerOf(context, group),
                                  wanted, analysis.display(copy->path));
    finding.fix =
        fmt::format("Restore the link {}, by reinstalling {} or by hand.", wanted, context.label(copy->binary));
    addCommand(finding, reinstallCommand(context.environment(), context.owner(copy->binary)));
    finding.commands.push_back(
        fmt::format("ln -sf -- {} {}", shellWord(fileName(copy->path)), shellWord(joinPath(folder, wanted))));
    return finding;
}

} // namespace

Rule libraryNotOnPathRule()
{
    return {Precedence::Specific, explain};
}

} // namespace ldscope
