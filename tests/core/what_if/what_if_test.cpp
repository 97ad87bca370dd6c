#include "core/base/paths.h"
#include "core/what_if/what_if.h"
#include "tests/support/python_env.h"

#include <QTest>

#include <filesystem>

using namespace ldscope;
using namespace ldscope::test;

namespace {

constexpr std::string_view caller = "int answer(void); int use(void) { return answer(); }";
constexpr std::string_view provider = "int answer(void) { return 42; }";

// "file before>after" for each change.
std::string changesOf(const WhatIf& result)
{
    const auto word = [](std::optional<Verdict> verdict) { return std::string(verdict ? nameOf(*verdict) : "absent"); };
    Strings changes;
    for (const FileChange& change : result.changes)
        changes.push_back(std::string(split(fileName(change.path), '.').front()) + ' ' + word(change.before) + '>'
                          + word(change.after));
    return join(changes, ", ");
}

// NAME._ext finds NAME/libanswer.so by its RUNPATH.
void addPackage(const PythonEnv& env, const std::string& name, std::string_view library = provider,
                std::string_view source = caller)
{
    env.package(name, "from . import _ext\n");
    env.library(env.site(name + "/libanswer.so"), library);
    env.extension(name + "._ext", source, {"-L" + env.site(name), "-lanswer", "-Wl,--enable-new-dtags,-rpath,$ORIGIN"});
}

} // namespace

class WhatIfTest : public QObject {
    Q_OBJECT
private slots:
    void theSameConditionsChangeNothing()
    {
        const PythonEnv env;
        addPackage(env, "pkg");
        const AnalysisPtr original = env.check();
        QCOMPARE(changesOf(tryWhatIf(*original, conditionsOf(*original)).value()), "");
    }

    void trialsOnSeveralThreadsShareWhatWasRead()
    {
        const PythonEnv env;
        addPackage(env, "pkg");
        env.package("wrapper",
                    "import ctypes, os\n"
                    "def load(name):\n"
                    "    return ctypes.CDLL(os.path.join(os.path.dirname(__file__), '..', 'pkg', name))\n"
                    "library = load('libanswer.so')\n");
        const AnalysisPtr original = env.check();
        std::vector<std::optional<WhatIf>> results(4);
        parallelFor(results.size(), [&](std::size_t i) {
            results[i] = tryWhatIf(*original, {.hidden = Strings(i % 2, env.shown("pkg/libanswer.so"))}).value();
        });
        const auto extension = [](const Analysis& analysis) {
            return analysis.binary(analysis.match("pkg._ext").at(0)).facts;
        };
        const auto tree = [&](const Analysis& analysis) {
            return analysis.parsedPython.at(env.site("wrapper/__init__.py")).program;
        };
        for (std::size_t i = 0; i < results.size(); ++i) {
            const auto& result = results[i].value();
            QCOMPARE(result.changes.empty(), i % 2 == 0);
            QCOMPARE(changesOf(result).starts_with("_ext loads>fails"), i % 2 == 1);
            QCOMPARE(extension(*result.analysis), extension(*original));
            QCOMPARE(tree(*result.analysis), tree(*original));
        }
    }

    void sharedLookupsNameTheFilesOfTheirOwnAnalysis()
    {
        // Only a load with many imports is shared.
        std::string definitions;
        std::string calls;
        for (int i = 0; i < 100; ++i) {
            const auto function = "int f" + std::to_string(i) + "(void)";
            definitions += function + " { return 0; }\n";
            calls += function + "; void* use" + std::to_string(i) + " = f" + std::to_string(i) + ";\n";
        }
        const PythonEnv env;
        addPackage(env, "first");
        addPackage(env, "pkg", definitions, calls);
        const auto copy = env.library("new/libanswer.so", "int other;\n" + definitions);
        const AnalysisPtr original = env.check();
        const auto countBoundTo = [](const Analysis& analysis, const std::string& path) {
            const auto& extension = analysis.binary(analysis.match("pkg._ext").at(0));
            int count = 0;
            for (const auto& [symbol, binding] : std::views::zip(extension.facts->imports, extension.object->bindings))
                if (binding.provider == analysis.find(path)
                    && analysis.binary(binding.provider).facts->exports.at(binding.exportIndex).name == symbol.name)
                    ++count;
            return count;
        };
        const auto own = env.site("pkg/libanswer.so");
        const auto renumbered = tryWhatIf(*original, {.hidden = {env.shown("first/libanswer.so")}}).value().analysis;
        QVERIFY(renumbered->find(own) != original->find(own));
        QCOMPARE(countBoundTo(*renumbered, own), 100);
        const auto moved = tryWhatIf(*original, {{{"LD_LIBRARY_PATH", env.path("new")}}}).value().analysis;
        QCOMPARE(countBoundTo(*moved, copy), 100);
    }

    void aSharedManifestListsTheFilesOfEachEnvironment()
    {
        const PythonEnv env;
        addPackage(env, "pkg");
        env.install("pkg", "1.0");
        using enum std::filesystem::copy_options;
        std::filesystem::copy(env.site(), env.path("site-packages"), recursive | create_hard_links);
        const AnalysisPtr original = env.check();
        const Request request{.target = env.path("site-packages")};
        auto twin = openTarget(request).value();
        twin.readings = original->target.readings;
        const AnalysisPtr other = analyze(twin, request).value();
        const auto& listed = other->environment.package(other->environment.findPackage("pkg")).nativeFiles;
        QVERIFY(std::ranges::contains(listed, env.path("site-packages/pkg/libanswer.so")));
        QCOMPARE(ownerOf(*other, "pkg._ext"), "pkg 1.0");
    }

    void hidingALibraryLeavesItOnDisk()
    {
        const PythonEnv env;
        addPackage(env, "pkg");
        const WhatIf result = tryWhatIf(*env.check(), {.hidden = {env.shown("pkg/libanswer.so")}}).value();
        QCOMPARE(changesOf(result), "_ext loads>fails, libanswer loads>absent");
        QCOMPARE(result.newFindings.size(), 1U);
        QCOMPARE(env.importError("pkg"), "");

        env.remove(env.site("pkg/libanswer.so"));
        QCOMPARE("ImportError: " + result.newFindings[0].loaderMessage, env.importError("pkg"));
    }

    void aVariableBreaksAndUnsettingItMends()
    {
        const PythonEnv env;
        addPackage(env, "pkg");
        env.library("old/libanswer.so", "int other;");
        const Variables variables{{"LD_LIBRARY_PATH", env.path("old")}};
        QVERIFY(env.importError("pkg", variables).contains("undefined symbol"));
        QVERIFY(changesOf(tryWhatIf(*env.check(), {variables}).value()).starts_with("_ext loads>fails"));

        const WhatIf mended = tryWhatIf(*env.check(variables), {{{"LD_LIBRARY_PATH", ""}}}).value();
        QVERIFY(changesOf(mended).starts_with("_ext fails>loads"));
        QCOMPARE(mended.fixedFindings.size(), 1U);
    }

    void tellsOfAnotherCopyThatWorksToo()
    {
        const PythonEnv env;
        addPackage(env, "pkg");
        const std::string copy = env.library("new/libanswer.so", provider);
        const WhatIf result = tryWhatIf(*env.check(), {{{"LD_LIBRARY_PATH", env.path("new")}}}).value();
        QCOMPARE(changesOf(result), "libanswer absent>loads, _ext loads>loads");
        QCOMPARE(result.changes.back().reason, "libanswer.so is now " + copy + " (LD_LIBRARY_PATH)");
    }

    void theOrderOfImportsMatters()
    {
        const PythonEnv env;
        addPackage(env, "older");
        addPackage(env, "newer", std::string(provider) + "int extra(void) { return 1; }",
                   "int extra(void); int use(void) { return extra(); }");
        const AnalysisPtr original = env.check();
        for (const Strings& order : {Strings{"older", "newer"}, Strings{"newer", "older"}}) {
            const WhatIf result = tryWhatIf(*original, {.imports = order}).value();
            const bool works = env.importError(join(order, ",")).empty();
            QCOMPARE(works, order.front() == "newer");
            QCOMPARE(verdictOf(*result.analysis, "newer._ext"), works ? "loads" : "fails");
        }
    }

    void anUnknownModuleIsAnError()
    {
        const PythonEnv env;
        const Result<WhatIf> result = tryWhatIf(*env.check(), {.imports = {"nowhere"}});
        QVERIFY(!result && result.error().message.contains("nowhere"));
    }
};

QTEST_GUILESS_MAIN(WhatIfTest)
#include "what_if_test.moc"
