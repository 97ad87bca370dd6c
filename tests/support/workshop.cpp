#include "tests/support/workshop.h"

#include "core/base/paths.h"

#include <QProcess>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace ldscope::test {
namespace {

namespace fs = std::filesystem;

Ran checked(Ran ran, const Strings& command)
{
    if (ran.exitCode != 0) {
        qWarning("%s failed:\n%s%s", join(command, " ").c_str(), ran.out.c_str(), ran.err.c_str());
        throw std::runtime_error(command.front() + " failed");
    }
    return ran;
}

Strings sharedLibraryCommand(const char* compiler, const char* language, std::string_view name)
{
    return {compiler, "-shared", "-fPIC", "-Wl,-soname," + std::string(fileName(name)), "-x", language};
}

} // namespace

Workshop::Workshop()
    : m_path(fs::canonical(m_folder.path().toStdString()))
{
}

std::string Workshop::path(std::string_view name) const
{
    return joinPath(m_path, name);
}

std::string Workshop::prepare(std::string_view name) const
{
    auto file = path(name);
    fs::create_directories(parentPath(file));
    fs::remove(file);
    return file;
}

std::string Workshop::write(std::string_view name, std::string_view content) const
{
    auto file = prepare(name);
    if (!(std::ofstream(file, std::ios::binary) << content))
        throw std::runtime_error("cannot write " + file);
    return file;
}

std::string Workshop::read(std::string_view name) const
{
    const std::ifstream stream(path(name), std::ios::binary);
    if (!stream)
        throw std::runtime_error("cannot read " + path(name));
    std::ostringstream content;
    content << stream.rdbuf();
    return content.str();
}

std::string Workshop::link(std::string_view name, std::string_view target) const
{
    auto file = prepare(name);
    fs::create_symlink(target, file);
    return file;
}

void Workshop::remove(std::string_view name) const
{
    if (fs::remove_all(path(name)) == 0)
        throw std::runtime_error("nothing to remove at " + path(name));
}

Ran Workshop::run(const Strings& command, const Variables& variables, std::string_view input) const
{
    QProcessEnvironment environment;
    environment.insert("PATH", "/usr/bin:/bin");
    environment.insert("HOME", QString::fromStdString(m_path));
    if (qEnvironmentVariableIsSet("TSAN_OPTIONS"))
        environment.insert("TSAN_OPTIONS", qEnvironmentVariable("TSAN_OPTIONS"));
    for (const auto& [name, value] : variables)
        environment.insert(QString::fromStdString(name), QString::fromStdString(value));
    QStringList words;
    for (const auto& word : command)
        words << QString::fromStdString(word);

    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(QString::fromStdString(m_path));
    const auto name = words.takeFirst();
    process.start(name, words);
    if (!process.waitForStarted(-1))
        throw std::runtime_error("cannot start " + command.front());
    process.write(QByteArray(input));
    process.closeWriteChannel();
    process.waitForFinished(-1);
    const int signalled = process.exitStatus() == QProcess::CrashExit ? 128 : 0;
    return {signalled + process.exitCode(), process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

Ran Workshop::mustRun(const Strings& command) const
{
    return checked(run(command), command);
}

Ran Workshop::ldscope(Strings arguments, const Variables& variables, std::string_view input) const
{
    arguments.insert(arguments.begin(), builtProgram("ldscope"));
    return run(arguments, variables, input);
}

std::string Workshop::compile(Strings command, std::string_view name, std::string_view source,
                              const Strings& flags) const
{
    auto file = prepare(name);
    command.insert(command.end(), {"-", "-x", "none", "-pipe", "-o", file, "-Wl,--no-as-needed"});
    command.insert(command.end(), flags.begin(), flags.end());
    checked(run(command, {}, source), command);
    return file;
}

std::string Workshop::library(std::string_view name, std::string_view source, const Strings& flags) const
{
    return compile(sharedLibraryCommand("/usr/bin/gcc", "c", name), name, source, flags);
}

std::string Workshop::cxxLibrary(std::string_view name, std::string_view source, const Strings& flags) const
{
    return compile(sharedLibraryCommand("/usr/bin/g++", "c++", name), name, source, flags);
}

std::string Workshop::program(std::string_view name, std::string_view source, const Strings& flags) const
{
    return compile({"/usr/bin/gcc", "-x", "c"}, name, source, flags);
}

} // namespace ldscope::test
