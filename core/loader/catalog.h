#pragma once

#include "core/base/job.h"
#include "core/environment/environment.h"
#include "core/loader/load.h"

#include <deque>

namespace ldscope {

// The binaries that an analysis has met, each read once and numbered. For one thread at a time.
class Catalog {
public:
    struct Probe {
        enum class Kind : std::uint8_t { Absent, Loop, Directory, Special, File };
        Kind kind = Kind::Absent;
        BinaryId binary = BinaryId::None;
    };

    explicit Catalog(const Environment& environment);

    const Environment& environment() const { return m_environment; }
    // Reads many files at once, on all cores. Those that turn out to be no binaries are kept only if
    // `keep` says so.
    void addAll(const Strings& realPaths, const std::function<bool(const std::string&, const Binary&)>& keep,
                const Job& job);
    // What a loader finds when it opens `path`, through any links. A relative path starts at the working
    // directory.
    Probe probe(const std::string& path);
    // Makes `probe` overlook one file, to see what a loader would do without it. None shows it again.
    void hide(BinaryId binary) { m_hidden = binary; }

    std::size_t size() const { return m_files.size(); }
    const std::string& path(BinaryId id) const { return at(id).path; }
    const Binary& binary(BinaryId id) const { return *at(id).binary; }
    const BinaryPtr& shared(BinaryId id) const { return at(id).binary; }
    bool sameFile(BinaryId left, BinaryId right) const // also through hard links
    {
        return left == right || (identityOf(left) != 0 && identityOf(left) == identityOf(right));
    }
    // Keeps something that was made of these binaries, so that later loads and analyses can share it. Much of that is
    // never asked for again, so it stops at a few megabytes.
    void hold(std::shared_ptr<const void> made, std::size_t bytes);

private:
    struct Known {
        std::string path;
        BinaryPtr binary;
    };
    const Known& at(BinaryId id) const { return m_files[static_cast<std::size_t>(id)]; }
    std::uint64_t identityOf(BinaryId id) const { return m_identities[static_cast<std::size_t>(id)]; }
    BinaryId add(Known file, std::uint64_t identity);
    Probe look(const std::string& path);

    const Environment& m_environment;
    std::deque<Known> m_files;
    std::vector<std::uint64_t> m_identities; // apart, since each load compares them with those of all held files
    std::unordered_set<std::shared_ptr<const void>> m_held;
    std::size_t m_heldBytes = 0;
    StringMap<BinaryId> m_byRealPath;
    StringMap<Probe> m_probes;
    BinaryId m_hidden = BinaryId::None;
};

// For a file that a loader refuses because it is damaged.
Refusal refusalFor(Defect defect);

} // namespace ldscope
