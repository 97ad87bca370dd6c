#include "tests/support/windows_files.h"

#include "core/base/paths.h"

#include <fmt/format.h>

namespace ldscope::test {
namespace {

struct Cpu {
    std::string triple;
    std::string linkerName;
    std::string dlltoolName;
    std::string prefix; // of C names
    std::string pointer;
    std::string returnZero;
};

Cpu cpuOf(Machine machine)
{
    if (machine == Machine::X86)
        return {"i686", "x86", "i386", "_", ".long", "xorl %eax, %eax; ret"};
    if (machine == Machine::Arm64)
        return {"aarch64", "arm64", "arm64", "", ".quad", "mov x0, 0; ret"};
    return {"x86_64", "x64", "i386:x86-64", "", ".quad", "xorl %eax, %eax; ret"};
}

void setLinkerVersion(const Workshop& dir, std::string_view name, std::string_view version)
{
    auto bytes = dir.read(name);
    const auto field = bytes.find(std::string_view("PE\0\0", 4)) + 26;
    const auto parts = split(version, '.');
    for (std::size_t i = 0; i < 2; ++i)
        bytes.at(field + i) = static_cast<char>(parseNumber(parts.at(i)).value());
    dir.write(name, bytes);
}

} // namespace

std::string buildPe(const Workshop& dir, std::string_view name, const PeFile& file)
{
    const Workshop scratch;
    const auto cpu = cpuOf(file.machine);
    const auto function = [&](std::string_view symbol) {
        return fmt::format(".text\n.globl \"{0}\"\n\"{0}\": {1}\n", cpu.prefix + std::string(symbol), cpu.returnZero);
    };
    auto path = dir.write(name, "");
    Strings link{toolchainProgram("lld-link"),
                 "/machine:" + cpu.linkerName,
                 "/safeseh:no",
                 "/noimplib",
                 "/out:" + path,
                 "code.obj"};
    auto code = function("start") + function("__delayLoadHelper2")
        + fmt::format(".section .rdata,\"dr\"\n.asciz \"{}\"\n", file.text);

    for (const auto& line : file.exports) {
        const auto symbol = split(line, ' ').front();
        if (line.ends_with(" DATA"))
            code += fmt::format(".data\n.globl \"{0}{1}\"\n\"{0}{1}\": .long 0\n", cpu.prefix, symbol);
        else if (!line.contains('='))
            code += function(symbol);
    }
    for (const auto& library : file.imports) {
        auto definition = fmt::format("LIBRARY \"{}\"\nEXPORTS\n", library.dll);
        for (const auto& wanted : library.names) {
            const bool byOrdinal = wanted.starts_with('#');
            const auto symbol = byOrdinal ? "ordinal" + wanted.substr(1) : wanted;
            definition += byOrdinal ? fmt::format("{} @{} NONAME\n", symbol, wanted.substr(1)) : symbol + "\n";
            code += fmt::format(".data\n.p2align 3\n{} \"__imp_{}{}\"\n", cpu.pointer, cpu.prefix, symbol);
        }
        link.push_back(library.dll + ".lib");
        scratch.mustRun({toolchainProgram("llvm-dlltool"), "-m", cpu.dlltoolName, "-d",
                         scratch.write("import.def", definition), "-l", link.back()});
        if (library.delayed)
            link.push_back("/delayload:" + library.dll);
    }
    if (!file.fileVersion.empty()) {
        scratch.write("version.rc", fmt::format("1 VERSIONINFO FILEVERSION {}\nBEGIN\nEND\n", file.fileVersion));
        scratch.mustRun({toolchainProgram("llvm-rc"), "/no-preprocess", "version.rc"});
        link.emplace_back("version.res");
    }
    scratch.mustRun({toolchainProgram("llvm-mc"), "--filetype=obj", "--triple=" + cpu.triple + "-pc-windows-msvc",
                     scratch.write("code.s", code), "-o", "code.obj"});
    link.push_back("/def:" + scratch.write("export.def", "EXPORTS\n" + join(file.exports, "\n") + "\n"));
    if (name.ends_with(".exe"))
        link.insert(link.end(), {"/entry:start", "/subsystem:console"});
    else
        link.insert(link.end(), {"/dll", "/noentry"});
    scratch.mustRun(link);
    setLinkerVersion(dir, name, file.linkerVersion);
    return path;
}

void buildWindowsPython(const Workshop& dir, const std::string& prefix)
{
    static const Variables files = [] {
        const Workshop once;
        buildPe(once, "python311.dll",
                {.exports = {"Py_Main", "PyModule_Create2", "PyImport_ImportModule"},
                 .imports = {{"KERNEL32.dll", {"GetLastError"}}}});
        buildPe(once, "python3.dll", {.exports = {"PyModule_Create2 = python311.PyModule_Create2"}});
        buildPe(once, "python.exe", {.imports = {{"python311.dll", {"Py_Main"}}}});
        Variables built{{"Lib/os.py", ""}, {"Lib/site-packages/README.txt", ""}};
        for (const auto* name : {"python311.dll", "python3.dll", "python.exe"})
            built.emplace(name, once.read(name));
        return built;
    }();
    for (const auto& [name, bytes] : files)
        dir.write(joinPath(prefix, name), bytes);
}

} // namespace ldscope::test
