#include "core/base/paths.h"
#include "tests/support/macho_builder.h"
#include "tests/support/python_env.h"

#include <QTest>
#include <fmt/format.h>

using namespace ldscope;
using test::kindsOf;
using test::textOf;
using test::verdictOf;

namespace {

constexpr std::string_view definesF = "int f(void) { return 0; }";
constexpr std::string_view callsF = "int f(void); int g(void) { return f(); }";

// A Mac's disk with a Python in /env, and a package pkg that imports its extension pkg._ext.
struct Mac {
    test::Workshop dir;
    test::MachOBuilder build{dir};

    Mac()
    {
        build.program("env/bin/python3.11", "int Py_Initialize(void) { return 0; } int main(void) { return 0; }",
                      {"-rpath", "@loader_path/../lib"});
        dir.write(site("pkg/__init__.py"), "from . import _ext\n");
    }

    static std::string site(std::string_view name) { return joinPath("env/lib/python3.11/site-packages", name); }
    static std::string module() { return site("pkg/_ext.cpython-311-darwin.so"); }

    void extension(std::string_view source, const Strings& flags = {}) const
    {
        build.bundle(module(), std::string(source) + R"(
            void* start(void) __asm__("_PyInit__ext"); void* start(void) { return 0; })",
                     flags);
    }

    void runs(std::string_view version) const
    {
        dir.write("System/Library/CoreServices/SystemVersion.plist",
                  fmt::format("<dict><key>ProductVersion</key>\n<string>{}</string></dict>", version));
    }

    AnalysisPtr check(Request request = {}) const
    {
        request.target = "/env";
        request.sysroot = dir.path();
        return test::mustAnalyze(request);
    }
};

} // namespace

class MacOsTest : public QObject {
    Q_OBJECT
private slots:
    void aSoundEnvironmentIsQuiet()
    {
        const Mac mac;
        mac.extension(callsF, {mac.build.dylib("env/lib/libf.dylib", definesF)});
        const auto analysis = mac.check();
        QCOMPARE(describe(analysis->environment.platform), "macOS arm64");
        QCOMPARE(kindsOf(*analysis), "");
        QCOMPARE(verdictOf(*analysis, "pkg._ext"), "loads");
    }

    void aUniversalPythonRunsAsItsPackagesAreBuilt()
    {
        Mac mac;
        mac.dir.write("arm", mac.dir.read("env/bin/python3.11"));
        mac.extension("");
        mac.build.architecture = "x86_64";
        mac.build.universal("env/bin/python3.11", {mac.build.program("intel", "int main(void) { return 0; }"), "arm"});
        QCOMPARE(mac.check()->environment.platform.machine, Machine::Arm64);
        mac.extension("");
        QCOMPARE(mac.check()->environment.platform.machine, Machine::X86_64);
        QCOMPARE(kindsOf(*mac.check()), "");
        QCOMPARE(kindsOf(*mac.check({.platform = "macosx_12_0_arm64"})), "error wrong-architecture");
    }

    void aLibraryFromHomebrewNamesItsFormula()
    {
        const Mac mac;
        mac.extension(
            callsF, {mac.build.stub("f.tbd", "@rpath/libomp.dylib", {"_f"}), "-rpath", "/opt/homebrew/opt/libomp/lib"});
        const auto analysis = mac.check();
        QCOMPARE(kindsOf(*analysis), "error library-missing");
        QCOMPARE(analysis->findings.front().commands, Strings{"brew install libomp"});
    }

    void aModuleThatIsLinkedToAnotherPython()
    {
        const Mac mac;
        const auto* source = "int Py_Initialize(void); int g(void) { return Py_Initialize(); }";
        mac.extension(
            source,
            {mac.build.stub("p.tbd", "/Library/Frameworks/Python.framework/Versions/3.9/Python", {"_Py_Initialize"})});
        QCOMPARE(kindsOf(*mac.check()), "error python-abi-mismatch");
        mac.extension(source,
                      {mac.build.dylib("env/lib/libpython3.11.dylib", "int Py_Initialize(void) { return 0; }")});
        QCOMPARE(kindsOf(*mac.check()), "warning duplicate-runtime");
        mac.build.program("env/bin/python3.11", "int main(void) { return 0; }",
                          {"env/lib/libpython3.11.dylib", "-rpath", "@loader_path/../lib"});
        QCOMPARE(kindsOf(*mac.check()), "");
    }

    void aLibraryThatIsMissingMisplacedOrUnusable()
    {
        const Mac mac;
        mac.extension(callsF, {mac.build.stub("f.tbd", "@rpath/libf.dylib", {"_f"})});
        const auto expect = [&](std::string_view kinds, std::string_view mention) {
            const auto analysis = mac.check();
            QCOMPARE(kindsOf(*analysis), kinds);
            const auto text = textOf(analysis->findings.front());
            QVERIFY2(text.contains(mention) && !text.contains(" LD_") && !text.contains("patchelf"), text.c_str());
            QVERIFY(analysis->findings.front().loaderMessage.contains("Library not loaded: @rpath/libf.dylib"));
        };
        expect("error library-missing", "libf.dylib");
        mac.build.dylib(Mac::site("pkg/libs/libf.dylib"), definesF);
        expect("error library-not-on-path", "pkg/libs");
        mac.dir.remove(Mac::site("pkg/libs"));
        test::MachOBuilder{mac.dir, "x86_64"}.dylib("env/lib/libf.dylib", definesF);
        expect("error wrong-architecture", "x86_64");
        mac.dir.library("env/lib/libf.dylib", definesF);
        expect("error wrong-format", "ELF");
        mac.build.dylib("env/lib/libf.dylib", definesF);
        mac.dir.write("env/lib/libf.dylib", mac.dir.read("env/lib/libf.dylib").substr(0, 5000));
        expect("error corrupt-file", "5000");
    }

    void aVariableCanPutAWrongCopyFirst()
    {
        const Mac mac;
        mac.extension(callsF, {mac.build.dylib("env/lib/libf.dylib", definesF)});
        mac.build.dylib("opt/libf.dylib", "");
        const auto analysis = mac.check({.variables = {{"DYLD_LIBRARY_PATH", "/opt"}}});
        QCOMPARE(kindsOf(*analysis), "error library-shadowed");
        QVERIFY(textOf(analysis->findings.front()).contains("DYLD_LIBRARY_PATH"));
    }

    void aFunctionWithOtherParameters()
    {
        Mac mac;
        mac.build.language = "c++";
        mac.extension("namespace n { int f(int); } int g() { return n::f(1); }",
                      {mac.build.stub("f.tbd", "@rpath/libf.dylib", {"__ZN1n1fEi"})});
        mac.build.dylib("env/lib/libf.dylib", "namespace n { int f(int, bool) { return 0; } }");
        const auto analysis = mac.check();
        QCOMPARE(kindsOf(*analysis), "error signature-drift");
        QCOMPARE(analysis->findings.front().symbols.at(0).nearest, "__ZN1n1fEib");
    }

    void flatLookupsThatFail()
    {
        const Mac mac;
        mac.extension(callsF);
        QCOMPARE(kindsOf(*mac.check()), "error symbol-missing");
        mac.build.dylib(Mac::site("pkg/libf.dylib"), definesF);
        QCOMPARE(kindsOf(*mac.check()), "error underlinked");
        mac.extension("int PyLong_AsInt(void); int g(void) { return PyLong_AsInt(); }");
        QCOMPARE(kindsOf(*mac.check()), "error python-abi-mismatch");
    }

    void aSignatureThatIsMissingOrStale()
    {
        const Mac mac;
        mac.extension("", {"-no_adhoc_codesign"});
        auto analysis = mac.check();
        QCOMPARE(kindsOf(*analysis), "error rejected-by-os");
        QVERIFY(analysis->findings.front().summary.contains("has no code signature"));

        mac.extension("const char* text = \"before\";");
        mac.dir.write(Mac::module(), replaceAll(mac.dir.read(Mac::module()), "before", "after!"));
        analysis = mac.check();
        QCOMPARE(kindsOf(*analysis), "error rejected-by-os");
        QCOMPARE(analysis->findings.front().commands.back(), "codesign --force --sign - /" + Mac::module());
    }

    void aNewerMinimumOsFailsOnlyByItsSymbols()
    {
        Mac mac;
        mac.build.minimumOs = "14.0";
        mac.extension(callsF, {mac.build.stub("link.tbd", "/usr/lib/libc++.1.dylib", {"_f"})});
        QCOMPARE(kindsOf(*mac.check()), "");
        mac.runs("14.0");
        QCOMPARE(kindsOf(*mac.check()), "");
        mac.runs("13.6");
        QCOMPARE(kindsOf(*mac.check()), "warning rejected-by-os");
        QCOMPARE(verdictOf(*mac.check(), "pkg._ext"), "loads");

        mac.build.stub("sdk/usr/lib/libc++.1.tbd", "/usr/lib/libc++.1.dylib", {"_older"});
        const auto analysis = mac.check({.sdk = mac.dir.path("sdk")});
        QCOMPARE(kindsOf(*analysis), "error runtime-too-old");
        QVERIFY(
            analysis->findings.front().loaderMessage.contains("built for macOS 14.0 which is newer than running OS"));
    }

    void aRepeatedRpathDependsOnTheVersion()
    {
        const Mac mac;
        const auto library = mac.build.dylib("env/lib/libf.dylib", definesF, {"-rpath", "/first", "-rpath", "/other"});
        mac.extension(callsF, {library});
        mac.dir.write(library, replaceAll(mac.dir.read(library), "/other", "/first"));
        mac.dir.mustRun({test::toolchainProgram("llvm-objcopy"), library}); // which signs it again
        QCOMPARE(kindsOf(*mac.check()), "warning rejected-by-os");
        mac.runs("15.4");
        const auto analysis = mac.check();
        QCOMPARE(kindsOf(*analysis), "error rejected-by-os");
        QVERIFY(analysis->findings.front().loaderMessage.contains("(duplicate LC_RPATH '/first')"));
    }
};

QTEST_GUILESS_MAIN(MacOsTest)
#include "macos_test.moc"
