#pragma once

#include "core/analysis/analysis.h"

// Where releases come from. ldscope has no network code: an installer does the asking, with the user's own indexes,
// mirrors and logins.
namespace ldscope::fixing {

// One built package that suits the target's platform and Python, and has not been yanked.
struct Release {
    Package package;              // its name, version and kind of installer; for conda, also its build and channel
    bool hasRequirements = false; // whether `package` has them too. A wheel's are known only once it is fetched
    std::string address;          // tells its file from any other. It may hold a password, and is never shown
    std::string file;             // set if it lies in a folder of --find-links
    Strings indexes;              // the project's own, which it was found with
    std::uint64_t size = 0;       // 0 where the installer does not tell
    std::int64_t time = 0;        // of its upload, in seconds; likewise
    std::uint64_t buildNumber = 0;

    bool isConda() const { return package.installer == Installer::Conda; }
};
using Releases = std::vector<Release>;

struct ReleaseQuery {
    std::string name;
    bool conda = false;
    // An index may leave out what is not in `range`, or far from `around`: uv tells one release at a time.
    std::string range;
    std::string around;
    Strings indexes; // conda's channels, or the project's own indexes
};

// Is told the size of a download as soon as that is known. If it returns false, the download ends at once.
using SizeCheck = std::function<bool(std::uint64_t bytes)>;

// Any thread may call these. An Error's message is a sentence for the user, without credentials.
class ReleaseIndex {
public:
    virtual ~ReleaseIndex() = default;

    virtual Result<Releases> list(const ReleaseQuery& query, const Job& job) const = 0;
    // The versions from `around` on that have a source release. No build script is run to learn that.
    virtual Result<Strings> listSources(const ReleaseQuery& /*query*/, const Job& /*job*/) const { return {}; }
    // Files of constraints that the installer is set up to obey, and that `list` does not.
    virtual Strings constraintFiles(const Job& /*job*/) const { return {}; }
    // Into the empty `folder`. Returns the path of a wheel, of a prefix that one was installed into, or of an unpacked
    // conda package. Fails with Error::Kind::TooLarge if `allows` says no.
    virtual Result<std::string> fetch(const Release& release, const std::string& folder, const SizeCheck& allows,
                                      const Job& job) const = 0;
};
using IndexPtr = std::unique_ptr<ReleaseIndex>;

// How to start an installer.
struct InstallerProgram {
    Strings words;   // {"/usr/bin/pip"}
    Strings options; // that say which Python and platform it is to choose for
    Variables variables;
    std::string directory; // where it finds the project's settings
    std::string cache;     // a folder of ldscope's that outlives the run
};
IndexPtr pipIndex(InstallerProgram pip, bool projectIndexesComeFirst);
IndexPtr uvIndex(InstallerProgram uv);
IndexPtr condaIndex(InstallerProgram tool, std::string subdir);

// The environment's own installer if it can run here, else one on PATH. `platform` is normally the target's.
Result<IndexPtr> chooseWheelIndex(const Analysis& analysis, const Platform& platform);
Result<IndexPtr> chooseCondaIndex(const Analysis& analysis, const std::string& cache);

// Whether the target's own programs can be started on this machine, as they lie on its disk.
bool runsHere(const Analysis& analysis);

// What the folders of --find-links hold. These need no installer.
Releases releasesInFolders(const Source& host, const Strings& folders, const ReleaseQuery& query,
                           const Environment& environment);
// The files of source releases there, by version.
Variables sourcesInFolders(const Source& host, const Strings& folders, std::string_view name);

} // namespace ldscope::fixing
