#include "app/gui/launch/pages.h"
#include "app/gui/learn/exercise.h"
#include "app/gui/learn/lesson_folder.h"
#include "app/gui/learn/lesson_text.h"
#include "core/base/paths.h"
#include "core/link/advice.h"
#include "core/source/snapshot/container.h"
#include "core/what_if/what_if.h"
#include "tests/support/workshop.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QTest>

#include <algorithm>

using namespace ldscope;
using namespace ldscope::gui;

namespace {

const std::string sitePackages = "/env/lib/python3.12/site-packages";

std::string kindsOf(const Analysis& analysis)
{
    Strings kinds;
    for (const auto& finding : analysis.findings)
        kinds.push_back(std::string(nameOf(finding.kind)) + (needsCure(finding) ? "" : " (harmless)"));
    std::ranges::sort(kinds);
    return join(kinds, " ");
}

Strings messagesOf(const Analysis& analysis)
{
    Strings messages;
    for (const auto& finding : analysis.findings)
        messages.push_back(finding.loaderMessage);
    std::ranges::sort(messages);
    return messages;
}

bool hasSymbol(const Analysis& analysis, std::string_view name)
{
    return std::ranges::any_of(analysis.binaries, [&](const BinaryResult& file) {
        return file.facts->findExport(name) != nullptr || file.facts->importsSymbol(name);
    });
}

void addEachSide()
{
    QTest::addColumn<std::string>("name");
    QTest::addColumn<std::string>("side");
    for (const auto& lesson : allLessons()) {
        for (const auto& [side, kinds] : lesson.findings)
            QTest::addRow("%s/%s", lesson.name.c_str(), side.c_str()) << lesson.name << side;
    }
}

QStringList wheelsOf(const std::string& lesson)
{
    return QDir(":/lessons/" + QString::fromStdString(lesson) + "/wheels").entryList(QDir::Files);
}

// The loader's variables, for an environment that was built in `root`.
Variables inside(const std::string& root, const Variables& variables)
{
    Variables moved;
    for (const auto& [name, value] : variables) {
        if (!value.empty())
            moved[name] = root + replaceAll(value, ":", ":" + root);
    }
    moved["PYTHONPATH"] = root + sitePackages;
    return moved;
}

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT

    test::Workshop m_dir;
    std::string m_python = test::toolchainProgram("python");
    std::map<std::string, LessonSides> m_shipped;
    test::Ran m_built;
    bool m_hasCuobjdump = false;

    // The last line that each import prints, in a fresh interpreter: the result of run(), or the error.
    Strings realImports(const Strings& imports, const Analysis& analysis, const std::string& root) const
    {
        Strings statements;
        for (const auto& file : analysis.binaries) {
            const auto package = std::string(split(analysis.display(file.path), '/').front());
            if (file.path.contains("/_native.") && (imports.empty() || package == imports.back())) {
                statements.push_back("import " + (imports.empty() ? package : join(imports, ", ")) + "; print("
                                     + package + ".run())");
            }
        }
        Strings results;
        for (const auto& statement : statements) {
            const auto ran = m_dir.run({m_python, "-BSc", statement}, inside(root, analysis.target.variables));
            const auto output = ran.out + ran.err;
            results.push_back(replaceAll(lines(trim(output)).back(), root, ""));
        }
        return results;
    }

    Conditions untouched(const std::string& name) { return conditionsOf(*m_shipped[name]["exercise"]); }

    // "LD_PRELOAD=PATH", "hide PATH", "import A B", or the start of a wheel's name. @ stands for site-packages.
    Conditions conditionsAfter(const std::string& name, const std::string& move)
    {
        auto conditions = untouched(name);
        const auto words = split(move, ' ');
        const Strings rest(words.begin() + 1, words.end());
        if (const auto equals = move.find('='); equals != std::string::npos) {
            conditions.variables[move.substr(0, equals)] = replaceAll(move.substr(equals + 1), "@", sitePackages);
        } else if (words.front() == "hide") {
            conditions.hidden = rest;
        } else if (words.front() == "import") {
            conditions.imports = rest;
        } else {
            const auto wheel = wheelsOf(name).filter(QString::fromStdString(move)).value(0, "absent");
            const auto folder = QString::fromStdString(m_dir.path("offered"));
            conditions.packages = {writeBinary(*findLesson(name), "wheels/" + wheel, folder).value()};
        }
        return conditions;
    }

    Judgement judged(const std::string& name, const Conditions& conditions)
    {
        const auto& original = *m_shipped[name]["exercise"];
        const auto result = tryWhatIf(original, conditions);
        return result ? judgeCure(findLesson(name)->exercise, original, *result->analysis)
                      : Judgement{Judgement::State::NotYet, result.error().message};
    }

    // Makes the same change to a copy of the real environment, and calls each module that the exercise needs.
    bool reallyWorks(const std::string& name, const Conditions& conditions) const
    {
        const auto root = m_dir.path("attempt/exercise");
        m_dir.mustRun({"sh", "-c", "rm -rf attempt && mkdir attempt && cp -a " + name + "/exercise attempt"});
        for (const auto& wheel : conditions.packages) {
            // The very file that ships.
            m_dir.mustRun(
                {"sh", "-c", R"(cd attempt && mkdir wheels && cp "$1" wheels && "$2" "$3" install exercise "$4")", "sh",
                 wheel, m_python, m_dir.path(name + "/pack.py"), std::string(split(fileName(wheel), '-').front())});
        }
        for (const auto& path : conditions.hidden)
            m_dir.mustRun({"rm", root + joinPath(sitePackages, path)});
        std::string program;
        for (const auto& module : conditions.imports)
            program += "import " + module + "\n";
        for (const auto& module : findLesson(name)->exercise.modules)
            program += "import " + module + "; assert " + module.substr(0, module.find('.')) + ".run() == 42\n";
        return m_dir.run({m_python, "-BSc", program}, inside(root, conditions.variables)).exitCode == 0;
    }

private slots:
    void initTestCase()
    {
        for (const auto& lesson : allLessons()) {
            const auto sides = analyzeLesson(lesson);
            QVERIFY2(sides, sides ? "" : sides.error().message.c_str());
            m_shipped[lesson.name] = *sides;
            const auto written = writeLessonFolder(lesson, *sides, QString::fromStdString(m_dir.path()));
            QVERIFY2(written, written ? "" : written.error().message.c_str());
        }
        // Triton's wheel brings NVIDIA's cuobjdump.
        const auto cuobjdump =
            test::downloadPath("environments/case-b/lib/python3.11/site-packages/triton/backends/nvidia/bin/cuobjdump");
        m_hasCuobjdump = QFileInfo::exists(QString::fromStdString(cuobjdump));
        m_built = m_dir.run({m_python, test::sourcePath("scripts/build_lessons.py"), "--check", m_dir.path()},
                            {{"CUOBJDUMP", cuobjdump}});
        QVERIFY2(!m_built.err.contains("Traceback (most"), m_built.err.c_str());
    }

    void theWrittenScriptsBuildAndEachCommandPrintsWhatItsLessonShows()
    {
        if (!m_hasCuobjdump)
            QSKIP("cuobjdump comes with the environment case-b: run ./dev fetch");
        QVERIFY2(m_built.exitCode == 0, m_built.err.c_str());
    }

    void eachLessonHasOneRightAnswerAndAReplyToEach()
    {
        QCOMPARE(allLessons().size(), 14);
        for (const auto& lesson : std::span(allLessons()).subspan(1)) {
            QVERIFY2(lesson.choices.size() == 3 && !lesson.reveal.empty(), lesson.name.c_str());
            QCOMPARE(std::ranges::count(lesson.choices, true, &LessonChoice::right), 1);
            QVERIFY(!std::ranges::contains(lesson.choices, QString(), &LessonChoice::reply));
            QVERIFY(std::ranges::any_of(lesson.opening, [](const auto& block) { return !block.caption.isEmpty(); }));
            QVERIFY(std::ranges::contains(lesson.reveal, "Exercise", &LessonBlock::text));
            for (const auto* blocks : {&lesson.reveal, &lesson.solution})
                QVERIFY(std::ranges::contains(*blocks, LessonBlock::Kind::Transcript, &LessonBlock::kind));
            for (const auto* blocks : {&lesson.opening, &lesson.reveal, &lesson.solution}) {
                for (const auto& block : *blocks)
                    QVERIFY2(!block.text.isEmpty() || !block.items.isEmpty(), qPrintable(block.caption));
            }
        }
    }

    // A lesson shows the environment that it asked about first.
    void neitherFailureNorOnePlaceIsAWinningGuess()
    {
        std::string endings;
        std::array<int, 3> places{};
        for (const auto& lesson : std::span(allLessons()).subspan(1)) {
            const auto first = std::ranges::find(lesson.reveal, LessonBlock::Kind::Outcome, &LessonBlock::kind);
            const bool works = first != lesson.reveal.end() && first->text != "broken";
            const auto right = std::ranges::find(lesson.choices, true, &LessonChoice::right);
            QCOMPARE(right->text.startsWith("It works"), works);
            endings += works ? 'S' : 'F';
            ++places.at(static_cast<std::size_t>(right - lesson.choices.begin()));
        }
        QVERIFY2(!endings.contains("FFF") && !endings.contains("SSS"), endings.c_str());
        QCOMPARE_GE(std::ranges::count(endings, 'S') * 5, std::ssize(endings) * 2);
        QCOMPARE_GE(std::ranges::min(places), 3);
    }

    void aWrittenFolderStandsByItself()
    {
        for (const auto& lesson : std::span(allLessons()).subspan(1)) {
            const auto handout = m_dir.read(lesson.name + "/handout.md");
            const auto script = m_dir.read(lesson.name + "/build.sh");
            QVERIFY2(!handout.contains("](") && !handout.contains("[x]") && !handout.contains("…\n```"),
                     lesson.name.c_str());
            QVERIFY2(!script.contains("…") && !script.contains(" ../"), lesson.name.c_str());
            QVERIFY2(handout.contains("**Right.**") && handout.contains("## Solution"), lesson.name.c_str());
            QCOMPARE_LT(handout.find("Decide before"), handout.find("**Right.**"));
            QCOMPARE_LT(handout.find("## Exercise"), handout.find("## Solution"));
        }
        const auto handout = m_dir.read("signature-drift/handout.md");
        QVERIFY(handout.contains("int stride = 1") && handout.contains("ldscope says: vision 0.9"));
    }

    void eachKindOfFindingLeadsToOneLesson()
    {
        constexpr std::size_t findingKindCount = std::to_underlying(FindingKind::NoDisplay) + 1;
        std::size_t listed = 0;
        for (const auto& lesson : allLessons())
            listed += lesson.kinds.size();
        QCOMPARE(listed, findingKindCount);
        for (std::size_t kind = 0; kind < findingKindCount; ++kind) {
            const auto name = Location::ofLesson(static_cast<FindingKind>(kind)).subject;
            QVERIFY2(findLesson(name) && findLesson(name)->kinds.contains(name), name.c_str());
        }
    }

    void eachLinkLeadsToSomething()
    {
        const QRegularExpression anchor("href='([^']+)'");
        for (const auto& lesson : allLessons()) {
            const auto& sides = m_shipped[lesson.name];
            const auto text = lessonHtml({.lesson = &lesson, .choice = 0, .sides = sides});
            QVERIFY(text.contains(anchor) && !text.contains("]("));
            for (const auto& match : anchor.globalMatch(text)) {
                const QUrl link(match.captured(1));
                const auto target = locationOfLink(lesson, link);
                bool found = hasPage(target.page);
                if (link.scheme() == "wheel")
                    found = wheelsOf(lesson.name).contains(link.path());
                else if (link.scheme() == "layout")
                    found = std::ranges::none_of(link.path().split(','), [&](const QString& name) {
                        return lessonFile(lesson.name, name).isEmpty();
                    });
                else if (link.scheme() == "solution")
                    found = !lesson.solution.empty();
                else if (target.kind == Location::Kind::Lesson)
                    found = found && !lesson.linkCommand.empty();
                else if (const auto side = sides.find(link.scheme().toStdString()); side == sides.end())
                    found = false;
                else if (target.kind == Location::Kind::File)
                    found = found && side->second->find(target.subject) != BinaryId::None;
                else if (target.kind == Location::Kind::Symbol)
                    found = found && hasSymbol(*side->second, target.subject);
                QVERIFY2(found, qPrintable(link.toString()));
            }
        }
    }

    void snapshotsAreSmallAndNameNoFolderOfTheBuild()
    {
        std::size_t seen = 0;
        for (QDirIterator files(":/lessons", {"*.ldscope"}, QDir::Files, QDirIterator::Subdirectories); files.hasNext();
             ++seen) {
            QFile file(files.next());
            QVERIFY(file.open(QIODevice::ReadOnly));
            QCOMPARE_LT(file.size(), 8192);
            const auto payload = snapshot::unpack(MemoryFile(file.readAll().toStdString())).value();
            for (const auto* folder : {"/tmp", "/home", "/root", "/usr", ".cache"})
                QVERIFY2(!payload.contains(folder), qPrintable(file.fileName() + ": " + folder));
        }
        QCOMPARE_GE(seen, 40);
    }

    void aSnapshotGivesWhatItsLessonClaims_data() { addEachSide(); }
    void aSnapshotGivesWhatItsLessonClaims()
    {
        QFETCH(const std::string, name);
        QFETCH(const std::string, side);
        const auto& analysis = *m_shipped[name][side];
        QCOMPARE(kindsOf(analysis), join(findLesson(name)->findings.at(side), " "));
        for (const auto& file : analysis.binaries)
            QVERIFY2(!analysis.findings.empty() || !file.inTarget || file.verdict == Verdict::Loads,
                     (file.path + ": " + file.reason).c_str());
    }

    void theRealLoaderAgrees_data() { addEachSide(); }
    void theRealLoaderAgrees()
    {
        QFETCH(const std::string, name);
        QFETCH(const std::string, side);
        const auto& shipped = *m_shipped[name][side];
        const auto root = m_dir.path(name + "/" + side);

        const auto& imports = shipped.request.imports;
        const auto& gpus = shipped.environment.gpuMachine.gpus;
        const auto rebuilt = analyze({.target = sitePackages,
                                      .sysroot = root,
                                      .platform = name == "formats" ? "manylinux_2_28_x86_64" : "",
                                      .variables = shipped.target.variables,
                                      .imports = imports,
                                      .gpus = gpus});
        QVERIFY(rebuilt);
        QCOMPARE(kindsOf(**rebuilt), kindsOf(shipped));
        // A module with kernels does nothing without a GPU. Its lesson's commands show that it imports.
        if (shipped.environment.platform.os != Os::Linux || !gpus.empty())
            return;

        auto results = realImports(imports, shipped, root);
        if (name == "struct-layout" && side == "broken") {
            QCOMPARE(results, Strings{"0"}); // the wrong number, which no finding can foretell
            return;
        }
        QVERIFY(!results.empty());
        std::erase(results, "42");
        QCOMPARE(results.size(), shipped.findings.size());
        if (name == "run-time-loading" && side == "exercise") {
            QCOMPARE(results, Strings{"OSError: Tone library not found"}); // the package's own words
            QVERIFY(join(shipped.findings.at(0).evidence, " ").contains(results.at(0)));
            return;
        }
        for (const auto& predicted : messagesOf(shipped)) {
            const auto isPredicted = [&](const std::string& real) { return real.ends_with(predicted); };
            QVERIFY2(!predicted.empty() && std::ranges::any_of(results, isPredicted),
                     (predicted + "\nis not among\n" + join(results, "\n")).c_str());
        }
    }

    void anExerciseIsCuredByItsSolutionsAlone_data()
    {
        QTest::addColumn<Strings>("cures");
        QTest::addColumn<Strings>("wrongMoves");
        QTest::newRow("name-mangling") << Strings{"checksum-2.2"} << Strings{"checksum-2.1", "checksum-2.3"};
        QTest::newRow("signature-drift") << Strings{"vision-0.11"} << Strings{"vision-0.10", "tensor-1.0"};
        QTest::newRow("string-abi") << Strings{"search-1.0+abi1", "words-1.0"}
                                    << Strings{"search-1.1+abi0", "words-2.1"};
        QTest::newRow("struct-layout") << Strings{"numpy-1.26", "stats-1.2"} << Strings{"numpy-2.0", "stats-1.1"};
        QTest::newRow("symbol-versions") << Strings{"LD_LIBRARY_PATH=", "LD_LIBRARY_PATH=/env/lib:/opt/cad/lib",
                                                    "workers-1.0+gcc11", "LD_PRELOAD=/env/lib/libstdc++.so.6"}
                                         << Strings{"LD_LIBRARY_PATH=/opt/cad/lib:/env/lib"};
        QTest::newRow("search-paths") << Strings{"hide imaging.libs/libpack.so", "LD_PRELOAD=@/pack/lib/libpack.so"}
                                      << Strings{"LD_LIBRARY_PATH=@/pack/lib"};
        QTest::newRow("run-time-loading")
            << Strings{"LD_LIBRARY_PATH=@/studio/lib", "LD_PRELOAD=@/studio/lib/libtone.so.2"}
            << Strings{"LD_LIBRARY_PATH=@/player/lib", "LD_PRELOAD=@/player/lib/libtone.so.1"};
        QTest::newRow("namespaces") << Strings{"LD_PRELOAD=@/geometry/lib/libshapes.so"}
                                    << Strings{"LD_LIBRARY_PATH=@/geometry/lib", "import geometry plot"};
        QTest::newRow("import-order") << Strings{"import weather routes trips", "import routes trips weather"}
                                      << Strings{"import trips routes weather", "import maps weather routes trips"};
        QTest::newRow("formats") << Strings{"sensors-1.1-cp39-abi3-manylinux_2_28_x86_64"}
                                 << Strings{"sensors-1.2", "sensors-1.1-cp39-abi3-macosx"};
        QTest::newRow("python-abi") << Strings{"fastjson-2.0-cp310-abi3"}
                                    << Strings{"fastjson-2.0-cp313", "fastjson-2.0-cp310-cp310"};
        QTest::newRow("gpu-architectures") << Strings{"blur-1.0+ptx75"} << Strings{"blur-1.0+sm89", "blur-1.0+ptx100"};
    }
    void anExerciseIsCuredByItsSolutionsAlone()
    {
        QFETCH(const Strings, cures);
        QFETCH(const Strings, wrongMoves);
        const std::string name = QTest::currentDataTag();
        const auto& original = *m_shipped[name]["exercise"];
        const bool canRun = original.environment.gpuMachine.gpus.empty();
        const auto check = [&](const std::string& move, const Conditions& conditions, std::optional<bool> expected) {
            const auto judgement = judged(name, conditions);
            const bool cured = judgement.state == Judgement::State::Cured;
            QVERIFY2(cured == expected.value_or(cured), (move + ": " + judgement.reason).c_str());
            QVERIFY2(!canRun || cured == reallyWorks(name, conditions),
                     ("the real loader disagrees on " + move + ": " + judgement.reason).c_str());
        };
        check("nothing", untouched(name), false);
        qsizetype wheels = 0;
        for (const auto* moves : {&cures, &wrongMoves}) {
            for (const auto& move : *moves) {
                const auto conditions = conditionsAfter(name, move);
                wheels += std::ssize(conditions.packages);
                check(move, conditions, moves == &cures);
            }
        }
        QCOMPARE(wheels, wheelsOf(name).size());
        // Hiding a file is the quickest way to lose a finding, so each is tried.
        for (const auto id : original.ids()) {
            const auto move = "hide " + original.display(id);
            check(move, conditionsAfter(name, move), canRun ? std::nullopt : std::optional(false));
        }
    }

    void anotherProgramOrMachineIsNoCure()
    {
        QCOMPARE(judged("import-order", conditionsAfter("import-order", "import weather routes")).reason,
                 "The program must still import trips.");
        QCOMPARE(judged("import-order", conditionsAfter("import-order", "import")).state, Judgement::State::NotYet);

        const auto& original = *m_shipped["gpu-architectures"]["exercise"];
        const auto elsewhere = analyze(original.target, {.gpus = std::vector<Gpu>{{.architecture = 100}}}).value();
        QVERIFY(elsewhere->findings.empty());
        QCOMPARE(judgeCure(findLesson("gpu-architectures")->exercise, original, *elsewhere).state,
                 Judgement::State::NotYet);
    }

    void theLinkExerciseIsCuredWhenTheProgramRuns_data()
    {
        QTest::addColumn<bool>("cures");
        QTest::newRow(findLesson("static-initializers")->exercise.linkCommand.c_str()) << false;
        QTest::newRow("g++ main.o libops.a -o app") << false;
        QTest::newRow("g++ main.o -Wl,-u,_Z3addll libops.a -o app") << false;
        QTest::newRow("g++ -Wl,--whole-archive libops.a -Wl,--no-whole-archive -o app") << false;
        QTest::newRow("g++ main.o -Wl,-u,_Z8multiplyll libops.a -o app") << true;
        QTest::newRow("g++ -Wl,-u,_Z8multiplyll libops.a main.o -o app") << true;
        QTest::newRow("g++ -Wl,--whole-archive libops.a -Wl,--no-whole-archive main.o -o app") << true;
    }
    void theLinkExerciseIsCuredWhenTheProgramRuns()
    {
        QFETCH(const bool, cures);
        const std::string line = QTest::currentDataTag();
        const auto& lesson = *findLesson("static-initializers");
        const auto files = linkInputsOf(lesson);
        const auto command = linking::parseLinkCommand(*files, {line}, std::string(lessonFolder));
        const auto judgement = judgeCure(lesson.exercise, *linking::replayLink(files, command.value(), false).value());
        QVERIFY2((judgement.state == Judgement::State::Cured) == cures, judgement.reason.c_str());
        QCOMPARE(m_dir.run({"sh", "-c", "cd static-initializers && " + line + " && ./app"}).exitCode == 0, cures);
    }

    void findingsTellTheLessonsStory()
    {
        const auto findingOf = [&](const char* name) { return m_shipped[name]["broken"]->findings.at(0); };
        QVERIFY(findingOf("name-mangling").fix.contains("extern \"C\" in the source of _native.abi3.so"));
        QVERIFY(findingOf("import-order").summary.contains("gets maps.libs/libgrid.so.1"));
        QVERIFY(findingOf("search-paths").evidence.front().contains("/build/lib (RUNPATH)"));
        QVERIFY(findingOf("namespaces").evidence.front().starts_with("libmeasure.dylib has it"));
        QVERIFY(!join(findingOf("python-abi").evidence, " ").contains("loads"));
    }

    void theRealLinkerAgrees()
    {
        const auto& lesson = *findLesson("static-initializers");
        const auto files = linkInputsOf(lesson);
        const auto command = linking::parseLinkCommand(*files, {lesson.linkCommand}, std::string(lessonFolder));
        const auto link = linking::replayLink(files, command.value(), false).value();
        const auto advice = linking::advise(*link, {.needs = {"ops::mul"}}).value();
        QCOMPARE(advice.findings.at(0).kind, FindingKind::InitializerDropped);

        const auto linkAndRun = [&](const std::string& line) {
            return m_dir.run({"sh", "-c", "cd static-initializers && " + line + " && ./app"});
        };
        QCOMPARE(linkAndRun(lesson.linkCommand).err, "Unknown builtin op: ops::mul\n");
        QCOMPARE(linkAndRun(linking::commandLine(*link, advice.proposal)).exitCode, 0);
    }
};

QTEST_MAIN(LessonsTest)
#include "lessons_test.moc"
