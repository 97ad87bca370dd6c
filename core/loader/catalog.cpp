#include "core/loader/catalog.h"

#include "core/base/paths.h"
#include "core/binary/read_binary.h"

#include <atomic>

namespace ldscope {
namespace {

BinaryPtr readShared(const Environment& environment, const std::string& realPath, const std::stop_token& stop = {})
{
    const auto machine = environment.platform.machine;
    const auto file = environment.source->open(realPath);
    if (!file)
        return unreadableBinary(realPath, file.error());
    return environment.readings->of<Binary>(
        **file, std::to_underlying(machine), [&] { return readBinary(**file, machine, stop); }, stop);
}

} // namespace

Catalog::Catalog(const Environment& environment)
    : m_environment(environment)
{
}

void Catalog::addAll(const Strings& realPaths, const std::function<bool(const std::string&, const Binary&)>& keep,
                     const Job& job)
{
    const auto& source = *m_environment.source;
    std::vector<Known> files(realPaths.size());
    std::vector<std::uint64_t> identities(files.size());
    std::atomic<std::size_t> done = 0;
    const auto read = [&](std::size_t i) {
        const auto& path = realPaths[i];
        const auto& platform = m_environment.platform;
        const auto launcher =
            platform.os != Os::Windows && path.ends_with(".exe") ? readExeHeader(source, path) : nullptr;
        files[i] = {path, launcher ? launcher : readShared(m_environment, path, job.stop)};
        identities[i] = source.status(path).value_or(Status{}).identity;
        job.report("Reading binaries", ++done, files.size());
    };
    parallelFor(files.size(), read, job.stop);
    for (auto [file, identity] : std::views::zip(files, identities))
        if (file.binary && !m_byRealPath.contains(file.path) && keep(file.path, *file.binary))
            add(std::move(file), identity);
}

BinaryId Catalog::add(Known file, std::uint64_t identity)
{
    const auto id = static_cast<BinaryId>(m_files.size());
    m_byRealPath.emplace(file.path, id);
    m_files.push_back(std::move(file));
    m_identities.push_back(identity);
    return id;
}

Catalog::Probe Catalog::probe(const std::string& path)
{
    const auto found = look(path);
    return found.kind == Probe::Kind::File && found.binary == m_hidden ? Probe{} : found;
}

Catalog::Probe Catalog::look(const std::string& path)
{
    if (const auto known = m_byRealPath.find(path); known != m_byRealPath.end())
        return {Probe::Kind::File, known->second};
    const auto [entry, isNew] = m_probes.try_emplace(path);
    auto& found = entry->second;
    if (!isNew)
        return found;

    const auto& source = *m_environment.source;
    const auto real = source.realPath(joinPath(m_environment.workingDirectory, path));
    if (!real) {
        found.kind = real.error().kind == Error::Kind::Loop ? Probe::Kind::Loop : Probe::Kind::Absent;
    } else if (const auto known = m_byRealPath.find(*real); known != m_byRealPath.end()) {
        found = {Probe::Kind::File, known->second};
    } else if (const auto status = source.status(*real); status && status->kind == EntryKind::File) {
        found = {Probe::Kind::File, add({*real, readShared(m_environment, *real)}, status->identity)};
    } else if (status) {
        found.kind = status->kind == EntryKind::Directory ? Probe::Kind::Directory : Probe::Kind::Special;
    }
    return found;
}

void Catalog::hold(std::shared_ptr<const void> made, std::size_t bytes)
{
    constexpr std::size_t mostBytes = 8U << 20U;
    if (m_heldBytes + bytes <= mostBytes && m_held.insert(std::move(made)).second)
        m_heldBytes += bytes;
}

Refusal refusalFor(Defect defect)
{
    switch (defect) {
    case Defect::TooShort:
        return Refusal::TooShort;
    case Defect::NotABinary:
    case Defect::LfsPointer:
    case Defect::SymlinkAsText:
        return Refusal::WrongFormat;
    case Defect::Truncated:
        return Refusal::Truncated;
    case Defect::Misaligned:
        return Refusal::Misaligned;
    case Defect::NoDynamicSection:
        return Refusal::NoDynamicSection;
    default:
        return Refusal::Malformed;
    }
}

} // namespace ldscope
