#include "core/environment/file_names.h"
#include "core/explain/reading.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ldscope {
namespace {

using enum Confidence;
using enum FindingKind;

// Only custom tells a native module from a private one, so this goes by the names that projects give them.
std::optional<Confidence> looksNative(const LogMessage& message, const std::string& module)
{
    static const RE2 native(R"(_C(?:_\w+)?|_+(?:c?ext(?:ension)?|native|rust|lib\w*|bindings?|speedups|imaging\w*|)"
                            R"(multiarray\w*|cffi\w*)|\w*(?:_cuda|_cpp|pywrap|pybind|_cython|_swig)\w*|\w+_ext)");
    static const RE2 plain(R"(_(?:_\w+__|six|internal|vendor|compat|\w*utils?|version|typing|types|api|base|config|)"
                           R"(distutils\w*|pytest|winreg|winapi|sysconfigdata\w*|bootlocale|dynamo|inductor))");
    const auto dot = module.rfind('.');
    const auto last = module.substr(dot + 1);
    if (RE2::FullMatch(last, native) || last == "_" + module.substr(0, module.find('.')))
        return Likely;
    // `cannot import name` is mostly about a function, and numpy._core about a pickle from a newer NumPy.
    if (!last.starts_with('_') || RE2::FullMatch(last, plain) || !message.detail.empty() || module == "numpy._core")
        return std::nullopt;
    return Possible;
}

std::optional<Reading> missingModule(const Clue& clue)
{
    const auto& message = clue.message;
    if (isLibraryName(leafOf(message.file)))
        return Reading{
            .kind = StaleFile,
            .confidence = Likely,
            .cause = message.module,
            .summary =
                fmt::format("{} loads but has no {}: it is of another release than the Python code that imports it.",
                            clue.subject(), message.detail),
            .fix = fmt::format("Uninstall {}, delete what is left of its folder, and install or build it again.",
                               clue.package()),
            .wouldSettle = "The environment's records show whether this is the file that the package installed."};

    const auto module = missingModuleOf(message);
    static const StringMap<std::string_view> optionalParts{
        {"_ssl", "OpenSSL"}, {"_hashlib", "OpenSSL"}, {"_sqlite3", "SQLite"}, {"_ctypes", "libffi"}, {"_lzma", "xz"},
        {"_bz2", "bzip2"},   {"_tkinter", "Tk"},      {"_curses", "ncurses"}, {"_gdbm", "gdbm"},     {"zlib", "zlib"}};
    if (const auto part = optionalParts.find(module); part != optionalParts.end())
        return Reading{.kind = ExtensionMissing,
                       .confidence = Likely,
                       .cause = module,
                       .summary = fmt::format(
                           "This Python lacks its own module {}, which is left out when {} is absent at build time.",
                           module, part->second),
                       .fix = fmt::format(
                           "Install the development package of {} and build Python again, or use a prebuilt Python. "
                           "Some distributions ship the module as a package of its own.",
                           part->second),
                       .wouldSettle = "The interpreter's lib-dynload folder shows whether the module was built."};

    const auto confidence = looksNative(message, module);
    if (!confidence)
        return std::nullopt;
    return Reading{
        .kind = ExtensionMissing,
        .confidence = *confidence,
        .cause = module,
        .summary = fmt::format("Python cannot find {}, which by its name is a native module.", module),
        .evidence =
            {"It was never built, it was built for another Python, or a source folder hides the installed package."},
        .fix = "If you are in the package's source folder, leave it. Else reinstall the package with this Python and "
               "`pip install -v`, and read the first error of the build.",
        .wouldSettle = "The environment's files show whether the module is absent or has another Python's tag."};
}

Reading numpyMismatch(const Clue& clue)
{
    const auto& message = clue.message;
    const auto subject = message.package.empty() || message.package == "numpy" ? "A native module" : clue.package();
    Reading reading{.kind = NumpyAbiMismatch,
                    .confidence = Certain,
                    .cause = "numpy",
                    .summary = fmt::format("{} was built for NumPy 1, and cannot run on NumPy {}.", subject,
                                           message.version.empty() ? "2" : message.version),
                    .fix = "Upgrade it to a release that supports NumPy 2. If there is none, install \"numpy<2\".",
                    .wouldSettle = "The environment's files show every module that was built for NumPy 1."};
    // A dtype took 96 bytes in NumPy 1, and takes 88 in NumPy 2.
    const bool oneOnTwo = !message.version.empty() || message.text.contains("_ARRAY_API")
        || (message.detail.contains("0x1000009 ") && message.detail.ends_with("0x2000000"))
        || (message.text.contains("numpy.dtype") && message.text.contains("Expected 96")
            && message.text.contains("got 88"));
    if (!oneOnTwo) {
        reading.confidence = message.symptom == Symptom::NumpyImport ? Possible : Likely;
        reading.summary = fmt::format("{} was built for another NumPy than the one installed.", subject);
        reading.fix = "Upgrade it and NumPy together, or rebuild it against the NumPy that is installed.";
    }
    return reading;
}

Reading notRegistered(const Clue& clue)
{
    const auto& name = clue.message.detail;
    // In Python nothing is linked statically: there the library that registers the name was not loaded.
    const bool outside = name.contains("::") && !name.starts_with("aten::") && !name.starts_with("prim::");
    if (outside && clue.context.hasTraceback)
        return {.kind = ExtensionMissing,
                .confidence = Likely,
                .cause = name.substr(0, name.find(':')),
                .summary = fmt::format("{} is not registered: the library that defines it was not loaded.", name),
                .fix = "Import the package that defines it before loading the model, or call torch.ops.load_library.",
                .wouldSettle = "The environment's files show whether that library is there and loads."};
    return {
        .kind = InitializerDropped,
        .confidence = clue.context.hasTraceback ? Possible : Likely,
        .cause = "registration",
        .summary = fmt::format("{} was never registered: a static link probably left out the code that registers it.",
                               name.empty() ? "Something that the program looks up by name" : name),
        .evidence = {"A linker takes from an archive only the members that something refers to, and nothing refers to "
                     "code that registers itself at start-up.",
                     "With shared libraries, the model may instead come from a newer release than the library."},
        .fix = "Keep the members that register it. --whole-archive does that, but links all the rest too; "
               "`ldscope link` finds the few that are needed.",
        .commands = {fmt::format("ldscope link{} -- YOUR LINK COMMAND",
                                 name.empty() ? "" : " --need " + shellWord(name))},
        .wouldSettle = "Replaying the link command shows which members were dropped."};
}

} // namespace

std::string missingModuleOf(const LogMessage& message)
{
    if (message.detail.empty() || message.module.empty())
        return message.module + message.detail;
    return message.module + "." + message.detail;
}

std::optional<Reading> readPythonError(const Clue& clue)
{
    const auto& message = clue.message;
    switch (message.symptom) {
    case Symptom::NoModule:
        return missingModule(clue);
    case Symptom::NoInitFunction:
        return Reading{
            .kind = InitFunctionMissing,
            .confidence = Certain,
            .cause = message.symbol,
            .summary = fmt::format("The module's file loads, but does not export {}, which Python calls to start it.",
                                   message.symbol),
            .evidence = {"The file was renamed, was built for Python 2, hides its symbols, or is a plain library."},
            .fix = "Give the file the name that its source declares (PYBIND11_MODULE, PyInit_), and rebuild it.",
            .wouldSettle = "The file's exports show the name that it was built with."};
    case Symptom::OtherPython:
        return Reading{
            .kind = PythonAbiMismatch,
            .confidence = Certain,
            .cause = message.package,
            .summary = fmt::format("{} was built for {}, which is not the Python that runs.", clue.subject(),
                                   message.version.empty() ? message.library : "Python " + message.version),
            .fix = fmt::format("Reinstall {} with this Python, and check that PYTHONPATH names no other's packages.",
                               clue.package())};
    case Symptom::NumpyAbi:
    case Symptom::NumpyImport:
        return numpyMismatch(clue);
    case Symptom::TwoOpenMp:
        return Reading{
            .kind = DuplicateRuntime,
            .confidence = Certain,
            .cause = "OpenMP",
            .summary = fmt::format("Two OpenMP runtimes are in one process: {} and {}.", leafOf(message.library),
                                   message.detail),
            .fix =
                "Install the packages that use OpenMP from one source, such as conda-forge alone, so that they share "
                "one runtime. Silencing the check can give wrong results.",
            .wouldSettle = "The environment's files show which packages bring the two."};
    case Symptom::OperatorsNotLoaded: {
        const auto package = message.module.empty() ? clue.package() : clue.context.label(message.module);
        return Reading{
            .kind = SymbolMissing,
            .confidence = message.module == "aten" ? Possible : Likely,
            .cause = fmt::format("{} from torch", message.module.empty() ? message.package : message.module),
            .summary = fmt::format("The operators of {} are missing: its library did not load, probably because it was "
                                   "built for another torch.",
                                   package),
            .evidence = {"The package catches the loader's own error, so the text does not hold it."},
            .fix = fmt::format("Install releases of {} and torch that were made for each other, from the same source.",
                               package),
            .wouldSettle = "The environment's files show the error that was caught."};
    }
    case Symptom::NotRegistered:
        return notRegistered(clue);
    default:
        return std::nullopt;
    }
}

} // namespace ldscope
