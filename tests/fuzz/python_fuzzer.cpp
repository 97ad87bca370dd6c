#include "core/python/evaluator.h"
#include "core/python/python_file.h"
#include "core/source/folder_source.h"

#include <cstdlib>

using namespace ldscope;
using namespace ldscope::python;

namespace {

// A target in which every module is the fuzzed one, and the length of a name decides whether it works.
class Mirror final : public System, public Effects {
public:
    explicit Mirror(const Program& program)
        : m_program(program)
    {
        static const auto files = openFolder();
        source = files.get();
        pythonVersion = "3.12.1";
        importPath = sitePackages = {"/site"};
        extensionSuffixes = {".so"};
    }

    ModuleInfo findModule(std::string_view name) override
    {
        if (!name.starts_with("pkg"))
            return {.kind = ModuleInfo::Kind::Standard};
        return {.kind = ModuleInfo::Kind::Present, .file = "/site/pkg/__init__.py", .folders = {"/site/pkg"}};
    }
    const Program* programOf(std::string_view /*module*/) override { return &m_program; }
    Lookup locate(std::string_view path) override { return {"/nowhere", works(path)}; }
    Lookup findLibrary(std::string_view name) override { return {works(name) ? "libx.so" : ""}; }
    Lookup versionOfDistribution(std::string_view name) override { return {works(name) ? "1.0" : ""}; }
    ListedFiles filesOfDistribution(std::string_view name) override { return {{"pkg/libx.so"}, works(name)}; }
    std::string versionOfOwner(std::string_view /*module*/) override { return "1.0"; }
    int comparePackageVersions(std::string_view left, std::string_view right) override { return left.compare(right); }

    ExceptionPtr import(std::string_view module, bool /*mustExist*/, const Site& /*site*/) override
    {
        return failureOf(module);
    }
    ExceptionPtr load(const LoadCall& call, const Site& /*site*/) override
    {
        return works(call.name) ? nullptr : Exception::of("OSError", call.name);
    }
    ExceptionPtr failureOf(std::string_view module) override
    {
        return module.starts_with("pkg.") && !works(module) ? Exception::of("ImportError", "") : nullptr;
    }
    Answer hasSymbol(std::string_view /*library*/, std::string_view symbol) override { return works(symbol); }
    Answer isImported(std::string_view module) override { return works(module); }
    bool isOffPath(std::string_view module) override { return !works(module); }
    void addDllDirectory(const std::string& /*folder*/, const Site& /*site*/) override {}
    void setDlopenFlags(bool /*global*/, bool /*lazy*/) override {}
    void addImportFolder(std::string_view /*package*/, const std::string& /*folder*/) override {}
    void addModule(std::string_view /*name*/) override {}
    void hideImports(bool /*atTopLevel*/) override {}
    void skipCall(std::string_view /*name*/, bool /*isLoad*/, const Site& /*site*/) override {}
    void setAside(std::span<const Clue> /*failures*/) override {}
    void fail(const Exception& /*exception*/, std::span<const Clue> /*clues*/, const Site& /*site*/) override {}

private:
    static bool works(std::string_view name) { return name.size() % 2 == 0; }

    const Program& m_program;
};

void evaluate(const Program& program)
{
    constexpr std::int64_t steps = 20'000; // the whole budget would take seconds under the sanitizers
    Mirror mirror(program);
    Memory memory{.stepsLeft = steps};
    Evaluator(memory, mirror, mirror, "pkg", false).run(program, {"f"});
    if (Answer isFound; Evaluator::countImportHooks(memory) > 0)
        Evaluator(memory, mirror, mirror, "pkg.x", true).runImportHooks(isFound);
}

} // namespace

// The input is Python source, and also what a snapshot holds in its place.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::string text(reinterpret_cast<const char*>(data), size);
    if (const auto stored = readPythonFile(MemoryFile(text, true)); stored && stored->program)
        evaluate(*stored->program);

    const PythonFile file{.facts = scanPython(text), .program = Program::parse(text)};
    evaluate(*file.program);
    const auto keep = [](std::string_view string) { return std::string(string); };
    const auto again = readPythonFile(MemoryFile(encodePythonFile(file, keep), true));
    if (!again || again->facts != file.facts || !again->program)
        std::abort();
    evaluate(*again->program);
    return 0;
}
