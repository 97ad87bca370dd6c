#pragma once

#include "core/environment/installation/projects.h"
#include "core/environment/package_files.h"
#include "core/environment/packages/requirements.h"
#include "core/fix/fix.h"
#include "core/fix/indexes/release_index.h"

#include <set>

namespace ldscope::fixing {

struct FetchedRelease {
    Release release; // with its requirements and its size
    OpenPackage files;
};
using FetchedPtr = std::shared_ptr<const FetchedRelease>;

// Lists and fetches releases for one target, and does neither twice. Downloads stay in ldscope's cache for a month.
// One thread uses it; it starts others to fetch.
class ReleaseStore {
public:
    ReleaseStore(AnalysisPtr target, const FixOptions& options, Job job);
    Result<void> open(); // checks the folders, and makes the cache

    // `installed` is the package that they would replace, if any. What goes wrong is added to problems().
    const Releases& list(const std::string& name, bool conda, const Package* installed, const std::string& range = {});
    // The versions from the installed one on that have a source release, each with its file if that is on the disk.
    Variables listSources(const Package& installed);
    Strings versionsForWindows(const Package& installed);    // those with a wheel for the target's Python there
    std::string fileInFolders(const Package& package) const; // of that very release; empty if there is none

    // Fetches those that are small, side by side.
    void prefetch(const Releases& releases);
    // Fails with Error::Kind::TooLarge if the download is large, and the user has not agreed or `mayAsk` is false.
    Result<FetchedPtr> fetch(const Release& release, bool mayAsk);
    bool hasFetched(const Release& release) const; // or has tried to
    std::uint64_t sizeOf(const Release& release) const;

    const StringMap<Locked>& lock() const { return m_lock; }
    const Strings& problems() const { return m_problems; }
    // Whether it had somewhere to look for releases, and nothing went wrong there.
    bool couldList() const { return m_problems.empty() && !(m_options.offline && m_folders.empty()); }
    bool skippedLargeDownloads() const { return m_skipped; }

    // Why the user's settings forbid this release. Empty if they do not.
    std::string whyExcluded(const Release& release) const;

private:
    void readConstraints(const ReleaseIndex& index);
    ReleaseQuery queryFor(const std::string& name, bool conda, const Package* installed) const;
    const ReleaseIndex* indexFor(bool conda);
    bool allows(const Release& release, std::uint64_t bytes, bool withConsent);
    Result<std::string> download(const Release& release, bool withConsent);
    Result<FetchedPtr> load(const Release& release, bool withConsent);
    void noteProblem(const Error& error);

    AnalysisPtr m_target;
    const FixOptions& m_options;
    Job m_job;
    Strings m_folders;
    std::string m_cache;
    StringMap<Locked> m_lock;
    std::array<std::optional<IndexPtr>, 2> m_indexes; // for wheels and for conda; null where there is no installer
    std::vector<std::pair<std::string, Requirement>> m_constraints; // each with its file
    StringMap<Releases> m_listings;
    StringMap<Result<FetchedPtr>> m_fetched;
    std::optional<bool> m_consent;
    std::set<std::string> m_failed; // the releases that could not be fetched
    bool m_skipped = false;
    Strings m_problems;

    mutable std::mutex m_mutex; // of the two that follow
    StringMap<std::uint64_t> m_sizes;
    std::uint64_t m_downloaded = 0;
};

std::string keyOf(const Release& release);

} // namespace ldscope::fixing
