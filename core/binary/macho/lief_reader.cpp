#include "core/binary/macho/lief_reader.h"

#include "core/binary/isolated.h"
#include "core/binary/macho/chained_imports.h"
#include "core/binary/macho/excerpt.h"

#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/MachO/Binary.hpp>
#include <LIEF/MachO/BuildVersion.hpp>
#include <LIEF/MachO/DyldBindingInfo.hpp>
#include <LIEF/MachO/DyldExportsTrie.hpp>
#include <LIEF/MachO/DyldInfo.hpp>
#include <LIEF/MachO/DylibCommand.hpp>
#include <LIEF/MachO/ExportInfo.hpp>
#include <LIEF/MachO/FatBinary.hpp>
#include <LIEF/MachO/Parser.hpp>
#include <LIEF/MachO/RPathCommand.hpp>
#include <LIEF/MachO/Symbol.hpp>
#include <LIEF/MachO/UUIDCommand.hpp>
#include <LIEF/MachO/VersionMin.hpp>
#include <LIEF/logging.hpp>
#include <fmt/format.h>

#include <map>

namespace ldscope::macho {
namespace {

namespace lief = LIEF::MachO;

std::string_view textOf(const auto& bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string versionText(const std::array<std::uint32_t, 3>& version)
{
    if (version[0] == 0)
        return {};
    return fmt::format("{}.{}", version[0], version[1]) + (version[2] != 0 ? fmt::format(".{}", version[2]) : "");
}

std::string platformName(std::uint32_t number)
{
    static constexpr std::array names{"",
                                      "macOS",
                                      "iOS",
                                      "tvOS",
                                      "watchOS",
                                      "bridgeOS",
                                      "MacCatalyst",
                                      "iOS-simulator",
                                      "tvOS-simulator",
                                      "watchOS-simulator",
                                      "DriverKit",
                                      "visionOS",
                                      "visionOS-simulator"};
    return number < names.size() ? names.at(number) : fmt::format("platform {}", number);
}

Dependency::Kind kindOf(const lief::DylibCommand& library)
{
    // Since macOS 15, a marker in place of the time stamp says that flags follow.
    constexpr std::uint32_t hasFlags = 0x1a741800;
    const auto flags = library.timestamp() == hasFlags ? ByteView(textOf(library.data())).u32(24) : 0;
    const auto type = static_cast<std::uint32_t>(library.command());
    if (type == Command::LoadWeakDylib || (flags & 1U) != 0)
        return Dependency::Kind::Weak;
    if (type == Command::ReexportDylib || (flags & 2U) != 0)
        return Dependency::Kind::Reexport;
    return type == Command::LoadUpwardDylib || (flags & 4U) != 0 ? Dependency::Kind::Upward
                                                                 : Dependency::Kind::Required;
}

class Reader {
public:
    Reader(const Layout& layout, const lief::Binary& file, Binary& binary)
        : m_layout(layout)
        , m_file(file)
        , m_binary(binary)
    {
    }

    void read(std::string_view chainedFixups)
    {
        for (const auto& command : m_file.commands())
            readCommand(command);
        const auto* opcodes = m_file.dyld_info();
        if (const auto* trie = m_file.dyld_exports_trie())
            readTrie(trie->exports());
        else if (opcodes)
            readTrie(opcodes->exports());
        else
            readDefinedSymbols();
        m_binary.index.build(m_binary.exports);

        if (!chainedFixups.empty())
            for (const auto& bind : readChainedImports(chainedFixups))
                addImport(bind);
        else if (opcodes)
            readOpcodes(*opcodes);
        else
            readUndefinedSymbols();
    }

private:
    void readCommand(const lief::LoadCommand& command)
    {
        const auto type = static_cast<std::uint32_t>(command.command());
        if (const auto* library = command.cast<lief::DylibCommand>()) {
            if (type == Command::IdDylib)
                m_binary.soname = library->name();
            else
                m_binary.dependencies.push_back({library->name(), kindOf(*library)});
        } else if (const auto* rpath = command.cast<lief::RPathCommand>()) {
            m_binary.rpath.push_back(rpath->path());
        } else if (const auto* uuid = command.cast<lief::UUIDCommand>()) {
            m_binary.buildId = hexOf(textOf(uuid->uuid()));
        } else if (const auto* build = command.cast<lief::BuildVersion>()) {
            setPlatform(static_cast<std::uint32_t>(build->platform()), build->minos(), build->sdk());
        } else if (const auto* minimum = command.cast<lief::VersionMin>()) {
            static constexpr std::array older{Command::MinimumMacOs, Command::MinimumIos, Command::MinimumTvOs,
                                              Command::MinimumWatchOs};
            setPlatform(1 + std::ranges::find(older, type) - older.begin(), minimum->version(), minimum->sdk());
        }
    }

    // A library may serve both macOS and Mac Catalyst.
    void setPlatform(std::uint32_t platform, const std::array<std::uint32_t, 3>& minimum,
                     const std::array<std::uint32_t, 3>& sdk)
    {
        if (m_binary.machO.platform == "macOS")
            return;
        m_binary.machO.platform = platformName(platform);
        m_binary.machO.minimumOs = versionText(minimum);
        m_binary.machO.sdk = versionText(sdk);
    }

    SymbolType typeAt(std::uint64_t address) const
    {
        return m_layout.isCode(address) ? SymbolType::Function : SymbolType::Data;
    }

    const Dependency& dependency(std::uint64_t ordinal) const
    {
        if (ordinal < 1 || ordinal > std::min<std::size_t>(m_binary.dependencies.size(), INT16_MAX))
            throw BadBinary{Defect::Malformed, "a symbol is to come from a library that it does not list"};
        return m_binary.dependencies[ordinal - 1];
    }

    void readTrie(const auto& entries)
    {
        using Flags = lief::ExportInfo::FLAGS;
        for (const lief::ExportInfo& entry : entries) {
            if (!entry.has_symbol())
                continue;
            Export symbol{.name = entry.symbol()->name(), .weak = entry.has(Flags::WEAK_DEFINITION)};
            if (entry.has(Flags::REEXPORT)) {
                const auto* alias = entry.alias();
                m_binary.forwards.push_back({dependency(entry.other()).name,
                                             alias && !alias->name().empty() ? alias->name() : entry.symbol()->name()});
                symbol.forward = static_cast<std::uint32_t>(m_binary.forwards.size());
            } else if (entry.kind() == lief::ExportInfo::KIND::THREAD_LOCAL_KIND) {
                symbol.type = SymbolType::ThreadLocal;
            } else {
                symbol.type = typeAt(m_layout.imageBase() + entry.address());
            }
            m_binary.exports.push_back(symbol);
        }
    }

    void readOpcodes(const lief::DyldInfo& opcodes)
    {
        for (const auto& bind : opcodes.bindings())
            if (bind.has_symbol())
                addImport({bind.symbol()->name(), bind.library_ordinal(), bind.is_weak_import(),
                           bind.binding_class() == lief::DyldBindingInfo::CLASS::LAZY});
    }

    // Files for Mac OS X 10.5 and older have nothing but the symbol table.
    static bool isExternal(const lief::Symbol& symbol) { return (symbol.raw_type() & 0xf1U) == 1; }

    void readDefinedSymbols()
    {
        constexpr std::uint16_t weakDefinition = 0x80;
        for (const auto& symbol : m_file.symbols())
            if (isExternal(symbol) && symbol.type() == lief::Symbol::TYPE::SECTION)
                m_binary.exports.push_back({.name = symbol.name(),
                                            .type = typeAt(symbol.value()),
                                            .weak = (symbol.description() & weakDefinition) != 0});
    }

    void readUndefinedSymbols()
    {
        constexpr std::uint16_t weakReference = 0x40;
        for (const auto& symbol : m_file.symbols()) {
            if (!isExternal(symbol) || symbol.type() != lief::Symbol::TYPE::UNDEFINED)
                continue;
            const auto stored = symbol.library_ordinal();
            const auto ordinal = stored >= lief::Symbol::DYNAMIC_LOOKUP_ORD ? stored - 256 : stored;
            addImport({symbol.name(), m_binary.machO.twoLevel ? ordinal : Bind::flatLookup,
                       (symbol.description() & weakReference) != 0, (symbol.description() & 7U) == 1});
        }
    }

    std::int16_t libraryOf(int ordinal) const
    {
        switch (ordinal) {
        case Bind::self:
            return Import::self;
        case Bind::mainExecutable:
            return Import::mainExecutable;
        case Bind::flatLookup:
            return Import::anyLibrary;
        case Bind::weakLookup:
            return Import::weakCoalesced;
        default:
            return static_cast<std::int16_t>(&dependency(ordinal) - m_binary.dependencies.data());
        }
    }

    void addImport(const Bind& bind)
    {
        const auto library = libraryOf(bind.ordinal);
        // A file binds to its own inline functions too, in case an earlier image has them. That cannot fail.
        if (library < 0 && library != Import::mainExecutable && m_binary.findExport(bind.name))
            return;
        const auto [known, isNew] = m_imports.try_emplace({bind.name, library}, m_binary.imports.size());
        if (isNew)
            m_binary.imports.push_back({.name = bind.name, .library = library, .weak = true, .lazy = true});
        auto& symbol = m_binary.imports[known->second];
        symbol.weak = symbol.weak && bind.weak;
        symbol.lazy = symbol.lazy && bind.lazy;
        if (bind.lazy)
            symbol.type = SymbolType::Function;
    }

    const Layout& m_layout;
    const lief::Binary& m_file;
    Binary& m_binary;
    std::map<std::pair<std::string_view, std::int16_t>, std::size_t> m_imports;
};

} // namespace

Binary readWithLief(const Layout& layout, const Binary& known)
{
    const auto excerpt = makeExcerpt(layout);
    const auto* chained = layout.find(Command::ChainedFixups);
    const auto chainedFixups = chained ? layout.readTable(chained->table()) : std::string();
    const auto read = [&] {
        LIEF::logging::disable();
        auto stream =
            std::make_unique<LIEF::SpanStream>(reinterpret_cast<const std::uint8_t*>(excerpt.data()), excerpt.size());
        const auto parsed = lief::Parser::parse(std::move(stream));
        if (!parsed || parsed->empty())
            throw BadBinary{Defect::BeyondReader, "LIEF cannot read its load commands"};
        auto binary = known;
        Reader(layout, *parsed->at(0), binary).read(chainedFixups);
        ownSymbolNames(binary);
        return binary;
    };
    return readIsolated(read, known, ReaderLimits::forInput(excerpt.size() + chainedFixups.size()));
}

} // namespace ldscope::macho
