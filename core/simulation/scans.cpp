#include "core/simulation/scans.h"

#include "core/base/paths.h"
#include "core/source/open_following.h"

#include <ranges>

namespace ldscope {
namespace {

unsigned mannerOf(PythonReading reading)
{
    return (reading.forEvaluation ? 2U : 0U) + (reading.forVersions ? 1U : 0U);
}

} // namespace

Scans::Scans(const Environment& environment)
    : m_environment(environment)
{
}

const PythonFile& Scans::of(const std::string& path, PythonReading reading)
{
    std::unique_lock lock(m_mutex);
    auto& scan = m_scans.at(mannerOf(reading))[path];
    lock.unlock();
    std::call_once(scan.done, [&] { scan.file = read(path, reading); });
    return *scan.file;
}

PythonFilePtr Scans::read(const std::string& path, PythonReading reading) const
{
    const auto withoutSteps = [&] {
        // A snapshot holds the size, but not the kind of the error.
        const bool isTooLarge =
            path.ends_with(".py") && m_environment.source->follow(path).value_or(Status()).size > largestPythonFile;
        return std::make_shared<PythonFile>(PythonFile{.isTooLarge = isTooLarge});
    };
    const auto file = open(path);
    if (!file)
        return withoutSteps();
    const auto system = 1U << std::to_underlying(m_environment.platform.os);
    return m_environment.readings->of<PythonFile>(**file, (system * m_scans.size()) + mannerOf(reading), [&] {
        auto scanned = readPythonFile(**file, reading);
        if (!scanned)
            return withoutSteps();
        std::erase_if(scanned->facts.steps, [&](const PythonStep& step) { return (step.systems & system) == 0; });
        return std::make_shared<PythonFile>(*std::move(scanned));
    });
}

python::ProgramPtr Scans::parse(const std::string& path, const python::Names& ifItCalls) const
{
    const auto file = open(path);
    if (!file)
        return nullptr;
    const auto parseIt = [&] { return readProgram(**file, ifItCalls); };
    return ifItCalls.empty() ? m_environment.readings->of<python::Program>(**file, 0, parseIt) : parseIt();
}

Result<std::unique_ptr<File>> Scans::open(const std::string& path) const
{
    const auto& source = *m_environment.source;
    if (!path.ends_with(".py"))
        return noSuchFile(path);
    // Few files are links, so the plain way is tried first and saves a system call.
    auto file = source.realPath(parentPath(path)).and_then([&](const std::string& folder) {
        return source.open(joinPath(folder, fileName(path)));
    });
    if (!file)
        file = openFollowing(source, path);
    return file;
}

std::vector<std::pair<std::string, const PythonFile*>> Scans::parsed() const
{
    std::vector<std::pair<std::string, const PythonFile*>> files;
    for (const auto& [path, scan] : m_scans | std::views::join)
        if (scan.file->program)
            files.emplace_back(path, scan.file.get());
    std::ranges::stable_sort(files, {}, [](const auto& file) -> auto& { return file.first; });
    return files;
}

} // namespace ldscope
