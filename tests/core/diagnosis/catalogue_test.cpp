#include "core/diagnosis/diagnose.h"
#include "core/diagnosis/wording.h"
#include "core/facts/table.h"
#include "tests/support/locations.h"

#include <QTest>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace ldscope;

namespace {

// All the code that gives facts to the catalogue.
const std::string& sourceOfRules()
{
    static const auto text = [] {
        std::ostringstream all;
        for (const auto* folder : {"core/diagnosis", "core/explain", "core/link"})
            for (const auto& entry : std::filesystem::recursive_directory_iterator(test::sourcePath(folder)))
                if (entry.path().extension() == ".cpp")
                    all << std::ifstream(entry.path()).rdbuf();
        return all.str();
    }();
    return text;
}

bool hasPhrase(const CatalogueEntry& entry, std::string_view phrase)
{
    return std::ranges::contains(entry.lines, phrase, &CatalogueLine::phrase);
}

bool isFact(std::string_view name)
{
    return sourceOfRules().contains('"' + std::string(name) + '"');
}

Strings placeholdersIn(std::string_view text)
{
    static const RE2 placeholder(R"(\{([^{}\\]+)\})");
    Strings found;
    for (std::string inner; RE2::FindAndConsume(&text, placeholder, &inner);)
        found.push_back(inner);
    return found;
}

bool isFinding(const CatalogueEntry& entry)
{
    return entry.kind || entry.heading.contains(", from a ");
}

std::string say(std::vector<CatalogueLine> lines, const Facts& facts)
{
    const CatalogueEntry entry{.lines = std::move(lines)};
    return Wording(entry, facts).sentence("summary");
}

std::string say(std::string_view text, const Facts& facts)
{
    return say({{.phrase = "summary", .text = text}}, facts);
}

} // namespace

class CatalogueTest : public QObject {
    Q_OBJECT

private slots:
    void everyCauseIsWordedAndUsed()
    {
        std::set<std::string_view> headings;
        for (const auto& entry : catalogue()) {
            const std::string heading(entry.heading);
            QVERIFY2(headings.insert(entry.heading).second, heading.c_str());
            if (!isFinding(entry))
                continue;
            QVERIFY2(hasPhrase(entry, "summary") && hasPhrase(entry, "fix"), heading.c_str());
            const auto cause = heading.substr(0, heading.find(','));
            QVERIFY2(entryNamed(cause).kind, heading.c_str());
            const bool isInTable =
                std::ranges::contains(factTable("symptoms"), cause, [](const FactRow& row) { return row.at(2); });
            QVERIFY2(isInTable || RE2::PartialMatch(sourceOfRules(), "Cause::" + cause + "\\b"), heading.c_str());
        }
    }

    void everyRowOfSymptomsNamesWhatExists()
    {
        for (const auto& row : factTable("symptoms")) {
            const std::string where(row.at(0));
            QVERIFY2(std::ranges::contains(symptomNames, row.at(0)), where.c_str());
            QVERIFY2(row.at(1) == "-" || std::ranges::all_of(split(row.at(1), ' '), isFact), where.c_str());
            QCOMPARE(entryFor(causeNamed(row.at(2))).heading, row.at(2));
            QVERIFY2(row.at(3) == "certain" || row.at(3) == "likely" || row.at(3) == "possible", where.c_str());
            QVERIFY2(row.at(4) == "error" || row.at(4) == "warning", where.c_str());
            for (const auto& placeholder : placeholdersIn(row.at(5)))
                for (const auto name : split(placeholder, '|'))
                    QVERIFY2(hasPhrase(entryNamed("keys"), name) || isFact(name), where.c_str());
        }
    }

    void aKeyNamesTheFileElseTheModuleElseThePackage()
    {
        ReportedFailure failure{.symptom = Symptom::DllFailed, .package = "pkg"};
        QCOMPARE(diagnose(failure).value().key, "pkg");
        failure.module = "_C";
        QCOMPARE(diagnose(failure).value().key, "module _C");
        failure.file = R"(C:\env\site-packages\pkg\x.dll)";
        QCOMPARE(diagnose(failure).value().key, "pkg/x.dll");
    }

    // A row that is added or left out shifts all that follow it.
    void tablesOfNamesFollowTheirEnumerations()
    {
        QCOMPARE(factTable("finding_kinds").size(), static_cast<std::size_t>(FindingKind::NoDisplay) + 1);
        QCOMPARE(nameOf(FindingKind::LinkerFlag), "linker-flag");
        QCOMPARE(factTable("search_rules").size(), static_cast<std::size_t>(SearchRule::Assumed) + 1);
        QCOMPARE(nameOf(SearchRule::Assumed), "assumed");
        QCOMPARE(variableOf(SearchRule::DyldFallback), "DYLD_FALLBACK_LIBRARY_PATH");
        QCOMPARE(variableOf(SearchRule::Rpath), "");
    }

    void everyKindHasACause()
    {
        for (auto kind = 0; kind <= static_cast<int>(FindingKind::NoDisplay); ++kind)
            QVERIFY2(std::ranges::contains(catalogue(), static_cast<FindingKind>(kind), &CatalogueEntry::kind),
                     std::string(nameOf(static_cast<FindingKind>(kind))).c_str());
    }

    // A line with a mistyped name would never apply, and nothing else would show that.
    void everyNameIsAFactAPhraseOrAFilter()
    {
        for (const auto& entry : catalogue()) {
            for (const auto& line : isFinding(entry) ? entry.lines : std::vector<CatalogueLine>()) {
                const auto where = std::string(entry.heading) + ": " + std::string(line.text);
                for (const auto condition : line.conditions)
                    QVERIFY2(isFact(condition.substr(condition.starts_with('!') ? 1 : 0)), where.c_str());
                for (const auto& placeholder : placeholdersIn(line.text)) {
                    for (const auto step : split(placeholder, '|')) {
                        const auto name = step.substr(0, step.find(' '));
                        QVERIFY2(hasPhrase(entry, name) || isFact(name), where.c_str());
                    }
                }
                QVERIFY2(std::ranges::count(line.text, '{') == std::ranges::count(line.text, '}'), where.c_str());
                QVERIFY2(std::ranges::count(line.text, '[') == std::ranges::count(line.text, ']'), where.c_str());
            }
        }
    }

    void adviceNeverAllowsTwoOpenMpRuntimes()
    {
        for (const auto& entry : catalogue())
            for (const auto& line : entry.lines)
                QVERIFY(!line.text.contains("KMP_DUPLICATE_LIB_OK"));
    }

    void everyReportedSymptomMeetsARule()
    {
        for (auto symptom = 0; symptom <= static_cast<int>(Symptom::LinkNoRegistrar); ++symptom) {
            ReportedFailure failure{.symptom = static_cast<Symptom>(symptom),
                                    .symbol = "f",
                                    .version = "1",
                                    .library = "libx.so",
                                    .file = "x.o",
                                    .module = "pkg._C"};
            if (failure.symptom == Symptom::FailedCheck)
                failure.hints = {Hint::ConfigureCheck};
            const auto diagnosis = diagnose(failure);
            QVERIFY2(diagnosis, std::to_string(symptom).c_str());
            const auto finding = wordFinding(*diagnosis, Witness::Text);
            QVERIFY2(!finding.summary.empty() && !finding.fix.empty(), std::to_string(symptom).c_str());
        }
    }

    void oneCauseServesEveryWitness()
    {
        ReportedFailure failure{.symptom = Symptom::LinkDuplicate, .symbol = "_Z1fv"};
        const auto fromText = diagnose(failure).value();
        failure.witness = Witness::Link;
        failure.facts = {{"first", "a.o"}, {"second", "b.o"}};
        const auto fromLink = diagnose(failure).value();
        QCOMPARE(fromText.cause, fromLink.cause);
        QCOMPARE(wordFinding(fromText, Witness::Text).summary, "Two inputs of the link define the same symbols.");
        QCOMPARE(wordFinding(fromLink, Witness::Link).summary, "a.o and b.o both define f().");
    }

    void theFirstLineThatAppliesWins()
    {
        const std::vector<CatalogueLine> lines{{.phrase = "summary", .conditions = {"a", "!b"}, .text = "only a"},
                                               {.phrase = "summary", .text = "has {b}"},
                                               {.phrase = "summary", .text = "{c} is left"}};
        QCOMPARE(say(lines, {{"a", true}}), "only a");
        QCOMPARE(say(lines, {{"a", true}, {"b", "x"}}), "has x");
        QCOMPARE(say(lines, {{"a", false}, {"b", ""}, {"c", "y"}}), "y is left");
        QCOMPARE(say(lines, {}), " is left");
    }

    void filtersAndOptionalParts()
    {
        const Facts facts{
            {"names", Strings{"a", "b", "c", "d", "e"}}, {"one", "a b"}, {"flag", true}, {"bytes", std::uint64_t{1}}};
        QCOMPARE(say("{names}.", facts), "a, b, c and 2 more.");
        QCOMPARE(say("{names|rest|join /}, {names|first}", facts), "b/c/d/e, a");
        QCOMPARE(say("{names|count library/libraries} {names|one is/are}, {bytes|count byte}", facts),
                 "5 libraries are, 1 byte");
        QCOMPARE(say("x[ {absent}][{flag} y][ {one|shell}]", facts), "x y 'a b'");
        QCOMPARE(say("\\{{one}\\}", facts), "{a b}");
    }

    void aRowHasItsOwnFacts()
    {
        const CatalogueEntry entry{.lines = {{.phrase = "evidence", .text = "{rows|line}"},
                                             {.phrase = "line", .text = "{name}[ of {outer}]."}}};
        const Facts facts{{"outer", "z"},
                          {"rows", std::vector<Facts>{{{"name", "a"}}, {{"name", "b"}}, {{"name", "a"}}}}};
        QCOMPARE(Wording(entry, facts).sentences("evidence"), (Strings{"a.", "b."}));
    }

    void aNameFromAFileIsNeverReadAsAPlaceholder()
    {
        QCOMPARE(say("<{name}>[ {name}]", {{"name", "{other}[x]\\"}, {"other", "no"}}), "<{other}[x]\\> {other}[x]\\");
    }
};

QTEST_GUILESS_MAIN(CatalogueTest)
#include "catalogue_test.moc"
