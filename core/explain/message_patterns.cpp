#include "core/explain/message.h"

#include <array>

namespace ldscope {

std::span<const MessagePattern> messagePatterns()
{
    using enum Symptom;
    using enum Os;
    // clang-format off
    static constexpr auto patterns = std::to_array<MessagePattern>({
        // Linkers come first: lld words an undefined symbol as glibc does.
        {LinkUndefined, Linux, "undefined", R"((?:ld[\w.-]*|lld[\w-]*|mold): error: undefined (?:hidden |protected )?symbol: (?P<symbol>[^\n]+)(?: (?:>>> )?referenced by {file})?)"},
        {LinkUndefined, Linux, "undefined", R"((?:{file}:(?:\d+:|\([^)\n]*\):|function[^\n]*?:)* (?:error: )?)?undefined reference to [`'"](?P<symbol>[^'"`]+)['"`])"},
        {LinkLibraryNotNamed, Linux, "DSO", R"((?:undefined reference to symbol '(?P<symbol>[^'\n]+)' (?:\S+: )?)?{library}: error adding symbols: DSO missing from command line)"},
        {LinkUndefined, MacOs, "referenced", R"re("(?P<symbol>[^"\n]+)", referenced from:(?: [^\n]* in {file})?)re"},
        {LinkUndefined, Windows, "LNK20", R"((?:{file} : )?error LNK20(?:19|01): unresolved external symbol (?:"[^"\n]*" \({symbol}\)|{symbol}))"},
        {LinkLibraryNotFound, Linux, "-l", R"((?:cannot find|unable to find library|library not found for) (?P<library>-l[\w.+:-]*[\w+]))"},
        {LinkLibraryNotFound, Linux, "find", R"(\bld[\w.]*: cannot find (?P<library>[^\s:]+\.(?:a|so|o)\b[.\d]*\b))"},
        {LinkLibraryNotFound, MacOs, "ld:", R"(ld: (?:library|framework) '(?P<library>[^'\n]+)' not found)"},
        {LinkLibraryNotFound, Windows, "LNK1", R"(LNK1(?:104|181): cannot open (?:input )?file '(?P<library>[^'\n]+\.lib)')"},
        {LinkLibraryNotFound, Linux, "-rpath", R"(warning: {library}, needed by {file}, not found \(try using -rpath)"},
        {LinkDuplicate, Linux, "multiple", R"(multiple definition of [`'](?P<symbol>[^'\n]+)')"},
        {LinkDuplicate, Linux, "duplicate", R"(duplicate symbol(?:: (?P<symbol>[^\n]+)| '(?P<symbol>[^'\n]+)' in))"},
        {LinkDuplicate, Windows, "LNK2005", R"(LNK2005: (?:"[^"\n]*" \({symbol}\)|{symbol}) already defined)"},
        {LinkOption, Linux, "ld", R"(\b(?:ld[\w.]*|lld): (?:error: )?(?:unrecognized option|unknown argument|unknown options?):? '?(?P<detail>-[^\s']+))"},
        {LinkNeedsPic, Linux, "-fPI", R"(relocation \w+ (?:against|cannot be used against) [^;]{1,400}; recompile with -fPI[CE])"},
        {LinkMixedSettings, Windows, "LNK2038", R"(LNK2038: mismatch detected for '(?P<detail>\w+)')"},
        {LinkWrongCpu, Linux, "format", R"({library}: (?:error adding symbols|could not read symbols): [Ff]ile in wrong format)"},
        {LinkWrongCpu, Linux, "incompatible", R"(error: {library}(?:\([^)\n]*\))? is incompatible with \S+)"},
        {LinkWrongCpu, Windows, "LNK1112", R"((?:{library} : fatal error )?LNK1112: module machine type (?P<detail>'\w+' conflicts with target machine type '\w+'))"},

        // glibc.
        {UndefinedSymbol, Linux, "undefined", R"((?m)^(?P<detail>undefined symbol): {symbol}(?:, version {version})?[\t\x20]+\({file}\))"},
        {UndefinedSymbol, Linux, "undefined", R"((?:{file}: )?undefined symbol: {symbol}(?:, version {version})?)"},
        {UndefinedSymbol, Linux, "reference", R"({file}: symbol {symbol},? version {version} not defined in file {library} with link time reference)"},
        {LibraryNotFound, Linux, "shared", R"((?:{file}: error while loading shared libraries: )?{library}: cannot open shared object file(?:: (?P<detail>No such file or directory|Permission denied))?)"},
        {LibraryNotFound, Linux, "=>", R"({library} (?P<detail>=>) not found)"},
        {VersionNotFound, Linux, "version", R"((?:{library}: )?version [`'"]?(?P<version>[A-Za-z][\w.]*[_.][\w.]*\w)['"`]? not found(?: \(required by {file}\))?)"},
        {NotThisFormat, Linux, "ELF", R"({library}: (?:invalid ELF header|ELF file OS ABI invalid))"},
        {WrongCpu, Linux, "ELF", R"({library}: (?P<detail>wrong ELF class: ELFCLASS\d+|ELF file data encoding not \w+-endian))"},
        {Damaged, Linux, "file", R"({library}: (?P<detail>file too short|cannot read file data|object file has no (?:dynamic section|loadable segments)))"},
        {Damaged, Linux, "aligned", R"({library}: (?P<detail>ELF load command (?:address/offset|alignment) not (?:page-|properly )aligned))"},
        {Damaged, Linux, "load", R"({library}: (?P<detail>cannot dynamically load (?:position-independent )?executable|only ET_DYN and ET_EXEC can be loaded))"},
        {CannotMap, Linux, "segment", R"({library}: failed to map segment from shared object)"},
        {NoVersions, Linux, "information", R"({library}: no version information available)"},
        {LibraryNotFound, Linux, "LD_PRELOAD", R"(object '(?P<library>[^'\n]+)' from LD_PRELOAD cannot be preloaded)"},
        {IllegalInstruction, Linux, "instruction", R"(Illegal instruction(?: \(core dumped\)|: 4)|Fatal Python error: Illegal instruction)"},
        {ExecutableStack, Linux, "stack", R"({library}: cannot enable executable stack)"},
        {StaticTls, Linux, "TLS", R"((?:{library}: )?cannot (?:allocate memory in static TLS block|load any more object with static TLS))"},

        // musl.
        {UndefinedSymbol, Linux, "relocating", R"(Error relocating {file}: {symbol}: (?P<detail>symbol not found))"},
        {StaticTls, Linux, "relocating", R"(Error relocating {library}: (?:\S*: )?initial-exec TLS resolves to dynamic definition)"},
        {LibraryNotFound, Linux, "loading", R"(Error loading shared library {library}: No such file or directory(?: \(needed by {file}\))?)"},
        {NotThisFormat, Linux, "loading", R"(Error loading shared library {library}: Exec format error(?: \(needed by {file}\))?)"},

        // dyld. It lists every candidate that it tried, and one that was there says more than those that were not.
        {NotThisFormat, MacOs, "ach-", R"('(?P<library>[^'\n]+)' \((?:not a mach-o file|slice is not valid mach-o file)\))"},
        {NotThisFormat, MacOs, "eight", R"({library}: unknown file type, first eight bytes: (?P<detail>0x\w\w(?: 0x\w\w){3}))"},
        {WrongCpu, MacOs, "architecture", R"('(?P<library>[^'\n]+)' \((?:mach-o|fat) file, but (?:is an incompatible|missing compatible) architecture \((?P<detail>have \(?[^()]*\)?, need (?:\(\w+\)|[^()]*))\))"},
        {WrongCpu, MacOs, "architecture", R"({library}: (?:mach-o, but wrong architecture|no matching architecture in universal wrapper))"},
        {BadSignature, MacOs, "signature", R"((?:'(?P<library>[^'\n]+)' \(|{library}: )code signature (?:invalid|in ))"},
        {BadSignature, MacOs, "Signature", R"(SIGKILL \(Code Signature Invalid\))"},
        {Damaged, MacOs, "LC_RPATH", R"('(?P<library>[^'\n]+)' \((?P<detail>duplicate LC_RPATH))"},
        {UndefinedSymbol, MacOs, "Symbol", R"((?:dlopen\({file}, \w+\): )?Symbol not found: \(?{symbol}\)?(?: Referenced from: (?:<[^>\n]*> )?'?{file}'?(?: \((?:which was )?built for (?:macOS|Mac OS X) (?P<detail>[\d.]+)[^)]*\))?)?(?: Expected (?:as weak-def export from some loaded dylib|in: (?:flat namespace|dynamic lookup|(?:<[^>\n]*> )?'?{library})))?)"},
        {VersionNotFound, MacOs, "Incompatible", R"(Library not loaded: '?{library}'? Referenced from: {file} Reason: Incompatible library version: \S+ requires version {version})"},
        {UndefinedSymbol, MacOs, "flat", R"((?:dlopen\({file}, \w+\): )?symbol not found in flat namespace [('"]+{symbol})"},
        {LibraryNotFound, MacOs, "loaded:", R"(Library not loaded: '?{library}'?(?: Referenced from: (?:<[^>\n]*> )?'?{file})?)"},
        {OsTooOld, MacOs, "newer", R"((?:{library}'? )?\((?:which was )?built for (?:macOS|Mac OS X) {version} which is newer than running OS)"},
        {LibraryNotFound, MacOs, "dlopen(", R"(dlopen\({library}, \w+\): (?:image not found|tried: '[^'\n]*' \(no such file))"},

        // Windows. Its reasons are translated, but the numbers are not.
        {DependencyNotFound, Windows, "WinError", R"re(\[WinError 126\](?:[^\n"]*\s*Error loading "(?P<file>[^"\n]+)")?)re"},
        {ProcedureNotFound, Windows, "WinError", R"re(\[WinError (?:127|182)\](?:[^\n"]*\s*Error loading "(?P<file>[^"\n]+)")?)re"},
        {WrongCpu, Windows, "WinError", R"re(\[WinError 193\](?:[^\n"]*\s*Error loading "(?P<library>[^"\n]+)")?)re"},
        {DllFailed, Windows, "WinError", R"re(\[WinError 1114\] (?P<detail>[^\n".]*)\.?(?: Error loading "(?P<file>[^"\n]+)")?)re"},
        {DllFailed, Windows, "dependencies", R"re(Error loading "(?P<file>[^"\n]+)" or one of its dependencies)re"},
        {DependencyNotFound, Windows, "DLL", R"(DLL load failed(?: while importing {module})?: (?:The specified module could not be found|Das angegebene Modul|Le module sp|No se puede encontrar el m|找不到指定的模|指定されたモジュール|Не найден указанный модуль))"},
        {ProcedureNotFound, Windows, "DLL", R"(DLL load failed(?: while importing {module})?: (?:The specified procedure could not be found|Die angegebene Prozedur|La proc|No se encontró el proceso|找不到指定的程序|指定されたプロシージャ|Не найдена указанная процедура))"},
        {WrongCpu, Windows, "Win32", R"(DLL load failed(?: while importing {module})?: [^\n]*?(?:%1 is not a valid )?Win32)"},
        {DllFailed, Windows, "DLL", R"(DLL load failed(?: while importing {module})?:\x20*(?P<detail>[^\n]*))"},
        {DependencyNotFound, Windows, "dependencies", R"(Could not find module '(?P<file>[^'\n]+)' \(or one of its dependencies\))"},
        {LibraryNotFound, Windows, "execution", R"(code execution cannot proceed because {library} was not found)"},
        {UndefinedSymbol, Windows, "procedure", R"(procedure entry point {symbol} could not be located in the dynamic link library(?: (?P<file>[^\n]*?\.(?:dll|pyd|exe)))?)"},

        // CPython.
        {NoInitFunction, Linux, "dynamic", R"(dynamic module does not define (?:module export|init) function \({symbol}\))"},
        {OtherPython, Windows, "conflicts", R"(Module use of {library} conflicts with this version of Python)"},
        {OtherPython, Linux, "mismatch", R"(Python version mismatch: module was compiled for Python {version}, but the interpreter version is incompatible)"},
        {NoModule, Linux, "named", R"(No module named ['"]?{module})"},
        {NoModule, Linux, "import", R"(cannot import name ['"]?(?P<detail>\w+)['"]?(?: from (?:partially initialized module )?['"]{module}['"](?: \((?P<file>[^()\n]+\.(?:so|pyd))\))?)?)"},

        // Packages.
        {NumpyAbi, Linux, "NumPy", R"(compiled using NumPy 1\.x cannot be run in NumPy {version})"},
        {NumpyAbi, Linux, "against", R"(module compiled against (?P<detail>A[BP]I version \w+ (?:\([^)\n]*\) )?but this version of [nN]um[pP]y is \w+))"},
        {NumpyAbi, Linux, "changed", R"(numpy\.(?:dtype|ndarray|ufunc) (?P<detail>size changed), may indicate binary incompatibility\. Expected \d+ from C header, got \d+)"},
        {NumpyImport, Linux, "_ARRAY_API", R"(_ARRAY_API not found)"},
        {NumpyImport, Linux, "numpy.", R"(numpy\._?core\.(?:multiarray|umath|_multiarray_umath) failed to import)"},
        {TwoOpenMp, Linux, "OMP:", R"(OMP: Error #15: Initializing {library}, but found (?P<detail>\S+) already initialized)"},
        {TwoOpenMp, Linux, "OpenMP", R"(Found Intel OpenMP \('(?P<library>\w+)'\) and LLVM OpenMP \('(?P<detail>\w+)'\) loaded)"},
        {TwoOpenMp, Linux, "MKL_THREADING", R"((?P<library>MKL_THREADING_LAYER=INTEL) is incompatible with (?P<detail>libgomp\S*) library)"},
        {OperatorsNotLoaded, Linux, "operator", R"((?:operator (?P<detail>(?P<module>\w+)::[\w.]+) does not exist|No such operator (?P<detail>(?P<module>\w+)::\w+)))"},
        {OperatorsNotLoaded, Linux, "custom", R"(Couldn't load custom C\+\+ ops)"},
        {NotRegistered, Linux, "builtin", R"([Uu]nknown builtin op:(?: (?P<detail>\w+::\w+))?)"},
        {NotRegistered, Linux, "schema", R"(Could not find schema for (?P<detail>\w+::\w+))"},
        {NotRegistered, Linux, "registered", R"((?:Op type not registered|No OpKernel was registered to support Op) '(?P<detail>\w+)')"},
        {NotRegistered, Linux, "factory", R"(No session factory registered for the given session options)"},
        {NotRegistered, Linux, "linked", R"(PyTorch is not linked with support for \w+ devices)"},
        {NotRegistered, Linux, "Unknown", R"(Unknown layer type: (?P<detail>\w+))"},
        {QtPlugin, Linux, "platform", R"re(Could not load the Qt platform plugin "(?P<detail>\w+)" in "[^"\n]*" even though it was found)re"},

        // CUDA.
        {MixedCuda, Linux, "different", R"(PyTorch and (?P<module>\w+) were compiled with different CUDA (?:major )?versions(?:\. (?P<detail>PyTorch has CUDA [Vv]ersion[=\s][\d.]+ (?:and|whereas) \w+ has CUDA [Vv]ersion[=\s][\d.]*\d))?)"},
        {MixedCuda, Linux, "mismatches", R"((?P<detail>[Tt]he detected CUDA version \([\d.]+\) mismatches the version that was used to compile PyTorch \([\d.]+\)))"},
        {MixedCuda, Linux, "incompatibility", R"(cuDNN version incompatibility: (?P<detail>PyTorch was compiled against \([^)]*\) but found runtime version \([^)]*\)))"},
        {CpuBuild, Linux, "enabled", R"(Torch not compiled with CUDA enabled)"},
        {CpuBuild, Linux, "backend", R"(Could not run '(?P<module>\w+)::[\w.]+' with arguments from the 'CUDA' backend)"},
        {OtherGpu, Linux, "image", R"(no kernel image is available for execution on the device)"},
        {OldDriver, Linux, "driver", R"(CUDA driver version is insufficient for CUDA runtime version|The NVIDIA driver on your system is too old)"},
        {NoCudaToolkit, Linux, "CUDA", R"(CUDA_HOME environment variable is not set|No CMAKE_CUDA_COMPILER could be found|Could not find nvcc)"},
        {NoCudaToolkit, Linux, "Caffe2", R"(Your installed Caffe2 version uses (?P<detail>CUDA|cuDNN) but I cannot find the \w+ libraries)"},
        {NoCudaToolkit, Linux, "nvcc", R"(nvcc: (?:command )?not found|No such file or directory: '[^'\n]*nvcc'|unable to execute '[^'\n]*nvcc')"},

        // Builds.
        {NotBuilt, Linux, "copy", R"(can't copy '(?P<file>[^'\n]+\.(?:so|pyd|dylib|dll))': doesn't exist or not a regular file)"},
        {NotBuilt, Linux, "wheel", R"(Failed building (?:wheel|editable) for (?P<detail>[\w.-]*\w))"},
        {NoCompiler, Windows, "Visual", R"(Microsoft Visual C\+\+ [\d.]+ (?:or greater )?is required)"},
        {NoCompiler, Linux, "such", R"((?:command '[^'\n]*(?:gcc|g\+\+|cc|c\+\+|clang)' failed|unable to execute '[^'\n]*(?:gcc|g\+\+|clang)'): No such file)"},
        {NoCompiler, Linux, "_COMPILER", R"(No CMAKE_C(?:XX)?_COMPILER could be found)"},
        {HeaderNotFound, Linux, "fatal", R"(fatal error(?: C1083)?: (?:Cannot open include file: )?'?(?P<library>[\w./+-]+\.(?:h|hpp|cuh))'?(?:: No such file| file not found))"},
        {FailedCheck, Linux, "--", R"(-- (?:Looking for|Performing Test) (?P<detail>[^\n]+?) - (?:not found|Failed))"},
    });
    // clang-format on
    return patterns;
}

} // namespace ldscope
