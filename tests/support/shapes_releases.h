#pragma once

#include "tests/support/python_env.h"

#include <QProcess>

// Releases of the two packages of shapes.h as files, for real installers to take.
namespace ldscope::test {

// Writes wheels into wheels/, or with `conda` packages into the channel channel/, of one Workshop.
class ShapesReleases {
public:
    enum class Form : std::uint8_t { Wheel, Conda };
    ShapesReleases(const Workshop& dir, Form form);

    // `parameter` is the type that geo::area takes. Each returns the file's path.
    std::string geometry(const std::string& version, const std::string& parameter,
                         const Strings& requirements = {}) const;
    // With no `parameter`, the release has no native module. `name` makes another package of the same kind.
    std::string shapes(const std::string& version, const std::string& parameter,
                       const Strings& requirements = {"geometry"}, const std::string& name = "shapes") const;
    void numpy(const std::string& version) const;
    void numpyUser(const std::string& name, const std::string& version, int builtFor) const; // NumPy 1 or 2
    std::string plain(const std::string& name, const std::string& version, const Strings& requirements = {}) const;

    // geometry 1.0 and 2.0, and shapes 1.0 for the first. Of the later shapes, 1.1 has no native module, 2.0 fits
    // geometry 2.0, and 3.0 does not, though its metadata allows it.
    void usualOnes() const;

private:
    std::string pack(const std::string& name, const std::string& version, const Variables& files,
                     const Strings& requirements) const;

    const Workshop& m_dir;
    Form m_form;
};

// `name` is the file's, NAME-VERSION-BUILD with .conda or .tar.bz2. In a folder linux-64, it is added to the channel's
// repodata.json. A member whose content starts with "-> " is a symbolic link.
std::string buildCondaPackage(const Workshop& dir, std::string_view name, const Variables& members,
                              const Strings& depends = {});

// A package index on the loopback interface, which serves a Workshop's wheels/. With `login`, "user:password", it
// refuses others. A file NAME.yanked beside a wheel marks it so, and NAME.size makes it claim that many bytes and
// stall.
class IndexServer {
public:
    explicit IndexServer(const Workshop& dir, const std::string& login = {});
    ~IndexServer();

    std::string url(const std::string& login = {}) const;
    Strings downloads() const; // the files that have been asked for

private:
    const Workshop& m_dir;
    std::unique_ptr<QProcess> m_process;
    std::string m_port;
};

} // namespace ldscope::test
