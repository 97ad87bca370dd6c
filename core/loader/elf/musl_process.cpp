#include "core/base/paths.h"
#include "core/environment/platform_names.h"
#include "core/loader/elf/elf_process.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace ldscope {
namespace {

Strings pathList(std::string_view text)
{
    return entriesOf(replaceAll(text, "\n", ":"));
}

Refusal refusalByMusl(const Binary& file, const Platform& platform)
{
    if (file.defect == Defect::BeyondReader || file.defect == Defect::Unreadable)
        return Refusal::None;
    if (file.defect != Defect::None)
        return refusalFor(file.defect);
    if (file.format != Format::Elf)
        return Refusal::WrongFormat;
    if (file.is64Bit != platform.is64Bit)
        return Refusal::WrongClass;
    // musl does not look at e_machine, but code for another CPU cannot run, so that counts as a failure.
    if (file.machine != platform.machine)
        return Refusal::WrongMachine;
    return file.kind == BinaryKind::Object ? Refusal::WrongFileType : Refusal::None;
}

// Follows load_library and do_relocs in musl's ldso/dynlink.c.
class MuslProcess final : public ElfProcess {
public:
    MuslProcess(Catalog& files, AssumptionsPtr assumed)
        : ElfProcess(files, std::move(assumed))
        , m_defaultLoader(fmt::format("/lib/ld-musl-{}.so.1", unameMachine(environment().platform)))
    {
        const auto pathFile = fmt::format("/etc/ld-musl-{}.path", unameMachine(environment().platform));
        if (environment().platform.hasSystem)
            m_systemFolders =
                pathList(environment().source->readText(pathFile).value_or("/lib:/usr/local/lib:/usr/lib"));
    }

    std::unique_ptr<Process> clone() const override { return std::make_unique<MuslProcess>(*this); }

private:
    bool reusesBySoname() const override { return false; }
    bool startsLazily() const override { return false; }

    // musl relocates in the order of loading. Only the program comes last, since its copy relocations read the
    // libraries' data.
    std::vector<LoadedObject*> bindingOrder(const Loading& loading) const override
    {
        auto order = loading.fresh | std::views::transform([](const auto& object) { return object.get(); })
            | std::ranges::to<std::vector>();
        const auto* main = program(loading);
        std::ranges::stable_partition(order, [&](const LoadedObject* object) { return object != main; });
        return order;
    }

    // The first file that opens is final, whatever is in it.
    bool tryFile(Edge& edge, std::string path, SearchRule rule, BinaryId from) const
    {
        using Kind = Catalog::Probe::Kind;
        const auto probe = catalog().probe(path);
        Candidate candidate{.path = std::move(path), .rule = rule, .ruleFrom = from, .binary = probe.binary};
        constexpr auto fatal = Candidate::Outcome::Fatal;
        if (probe.kind == Kind::File) {
            const auto refusal = refusalByMusl(facts(probe.binary), environment().platform);
            candidate.apply({refusal, refusal == Refusal::None ? "" : "Exec format error"}, fatal);
        } else if (probe.kind == Kind::Loop) {
            candidate.apply({Refusal::SymlinkLoop, "Symbolic link loop"}, fatal);
        } else if (probe.kind != Kind::Absent) {
            const auto refusal = probe.kind == Kind::Directory ? Refusal::Directory : Refusal::SpecialFile;
            candidate.apply({refusal, "Is a directory"}, fatal);
        }
        return edge.add(std::move(candidate));
    }

    Strings searchPathOf(const LoadedObject& object) const
    {
        const auto& binary = facts(object.binary);
        const auto list = replaceAll(join(binary.runpath.value_or(binary.rpath), ":"), "${ORIGIN}", "$ORIGIN");
        if (replaceAll(list, "$ORIGIN", "").contains('$'))
            return {};
        return pathList(replaceAll(list, "$ORIGIN", originOf(object)));
    }

    void search(Edge& edge, const LoadedObject* requester, const Loading& loading) override
    {
        const auto tryList = [&](const Strings& folders, SearchRule rule, BinaryId from) {
            return std::ranges::any_of(folders, [&](const std::string& folder) {
                return tryFile(edge, joinPath(folder, edge.name), rule, from);
            });
        };
        const auto tryOwner = [&](const LoadedObject& owner) {
            return tryList(searchPathOf(owner), facts(owner.binary).runpath ? SearchRule::Runpath : SearchRule::Rpath,
                           owner.binary);
        };
        if (edge.name.contains('/')) {
            tryFile(edge, edge.name, SearchRule::Path, BinaryId::None);
            return;
        }
        if (isSystemName("musl library", edge.name)) {
            if (environment().platform.hasSystem)
                tryFile(edge, loaderPath().empty() ? m_defaultLoader : loaderPath(), SearchRule::Path, BinaryId::None);
            return;
        }
        if (tryList(pathList(variable("LD_LIBRARY_PATH")), SearchRule::LibraryPath, BinaryId::None))
            return;
        const auto* main = program(loading);
        for (const auto* owner = requester; owner != nullptr && owner != main; owner = find(owner->loadedBy, loading))
            if (tryOwner(*owner))
                return;
        if (main == nullptr || !tryOwner(*main))
            tryList(m_systemFolders, SearchRule::SystemFolder, BinaryId::None);
    }

    std::string notLoadedMessage(const Edge& edge, const LoadedObject* requester) const override
    {
        return fmt::format("Error loading shared library {}: {}{}", edge.name,
                           edge.state == Edge::State::Rejected ? edge.candidates.back().reason
                                                               : "No such file or directory",
                           requester != nullptr ? fmt::format(" (needed by {})", requester->openedAs) : "");
    }

    std::string undefinedMessage(const LoadedObject& requester, const Import& symbol) const override
    {
        return fmt::format("Error relocating {}: {}: symbol not found", requester.openedAs, symbol.name);
    }

    std::uint32_t pickExport(const Binary& /*requester*/, const Import& symbol, const Binary& provider,
                             std::uint32_t first, std::uint32_t nameHash) const override
    {
        auto at = first;
        while (at != ExportIndex::none
               && (provider.exports[at].hidden || provider.exports[at].type == SymbolType::IndirectFunction))
            at = provider.index.find(provider.exports, symbol.name, nameHash, at);
        return at;
    }

    // musl sets no static TLS aside for libraries that are opened later.
    void checkAfterBinding(Loading& loading, LoadedObject& object) override
    {
        if (loading.atStart()) {
            m_startedWith.push_back(object.binary);
            return;
        }
        const auto refuse = [&](BinaryId owner, std::string_view symbol) {
            const auto& path = find(owner, loading)->openedAs;
            loading.addFailure(&object,
                               {.kind = Failure::Kind::StaticTls,
                                .requester = object.binary,
                                .file = owner,
                                .name = std::string(fileName(path)),
                                .message = fmt::format(
                                    "Error relocating {}: {}: initial-exec TLS resolves to dynamic definition in {}",
                                    object.openedAs, symbol, path)});
        };
        const auto& binary = facts(object.binary);
        if (binary.elf.ownStaticTls) {
            const auto own = std::ranges::find(binary.exports, SymbolType::ThreadLocal, &Export::type);
            refuse(object.binary, own == binary.exports.end() ? "" : own->name);
            return;
        }
        for (std::size_t i = 0; i < binary.imports.size(); ++i) {
            const auto provider = object.bindings[i].provider;
            if (binary.imports[i].staticTls && provider != BinaryId::None
                && !std::ranges::contains(m_startedWith, provider))
                refuse(provider, binary.imports[i].name);
        }
    }

    std::string m_defaultLoader;
    Strings m_systemFolders;
    std::vector<BinaryId> m_startedWith;
};

} // namespace

std::unique_ptr<Process> makeMuslProcess(Catalog& catalog, AssumptionsPtr assumptions)
{
    return std::make_unique<MuslProcess>(catalog, std::move(assumptions));
}

} // namespace ldscope
