#include "tests/support/workshop.h"

#include <QTest>
#include <nlohmann/json.hpp>

using namespace ldscope;
using nlohmann::json;

class SymbolsCommandTest : public QObject {
    Q_OBJECT

    test::Workshop m_workshop;

private slots:
    void initTestCase()
    {
        std::string source = "namespace geo { double area(double x) { return x; } }";
        for (int i = 0; i < 30; ++i)
            source += "int many" + std::to_string(i) + "() { return 0; }";
        m_workshop.cxxLibrary("lib/libgeo.so", source);
        m_workshop.cxxLibrary("lib/libuser.so", "namespace geo { double area(double); } void use() { geo::area(1); }",
                              {"-Llib", "-lgeo", "-Wl,-rpath,$ORIGIN"});
    }

    void tellsWhoDefinesAndWhoNeeds()
    {
        const auto text = m_workshop.ldscope({"symbols", "lib", "geo::area"});
        QCOMPARE(text.exitCode, 0);
        QCOMPARE(text.out,
                 "geo::area(double)\n  Name        _ZN3geo4areaEd\n  Defined by  libgeo.so  used by 1 file\n"
                 "  Needed by   libuser.so\n\n1 symbol.\n");
        const json report = json::parse(m_workshop.ldscope({"symbols", "lib", "geo::area", "--json"}).out);
        QVERIFY(report["schema"] == 1);
        const json& symbol = report["symbols"].at(0);
        QVERIFY(symbol["name"] == "_ZN3geo4areaEd" && symbol["demangled"] == "geo::area(double)");
        QVERIFY(symbol["defined_by"] == json{"libgeo.so"} && symbol["needed_by"] == json{"libuser.so"});
    }

    void cutsOnlyTheText()
    {
        const auto run = [&](const char* flag) {
            return m_workshop.ldscope({"symbols", "lib", "^many", "--regex", flag}).out;
        };
        QVERIFY(run("--defined").contains("The closest 20 of 30 symbols"));
        QVERIFY(run("--all").ends_with("\n30 symbols.\n"));
        QCOMPARE(json::parse(run("--json"))["symbols"].size(), 30U);
        QCOMPARE(std::ranges::count(run("--csv"), '\n'), 31);
        QVERIFY(json::parse(m_workshop.ldscope({"symbols", "lib", "nowhere", "--json"}).out)["symbols"]
                == json::array());
    }

    void refusesWrongCalls()
    {
        for (const auto& [call, message] : std::vector<std::pair<Strings, std::string>>{
                 {{"symbols", "lib"}, "give a QUERY"},
                 {{"symbols", "lib", "(", "--regex"}, "QUERY is not a regular expression"},
                 {{"symbols", "lib", "a", "--regex", "--glob"}, "choose one of"},
                 {{"symbols", "lib", "a", "--package", "absent"}, "no package named absent"},
                 {{"demangle"}, "NAME is required"},
                 {{"demangle", ""}, "empty"}}) {
            const auto ran = m_workshop.ldscope(call);
            QCOMPARE(ran.exitCode, 2);
            QVERIFY2(ran.out.empty() && ran.err.contains(message), ran.err.c_str());
        }
    }

    void demanglesIntoPartsThatAddUp()
    {
        const Strings names{"_ZN3geo4areaEd", "?area@geo@@YANN@Z", "malloc", "_ZN3ge"};
        const json report =
            json::parse(m_workshop.ldscope({"demangle", "--json", names[0], names[1], names[2], names[3]}).out);
        for (std::size_t i = 0; i < names.size(); ++i) {
            const json& entry = report["names"].at(i);
            std::string joined;
            for (const json& part : entry["parts"])
                joined += part["text"].get<std::string>();
            QCOMPARE(joined, names[i]);
            QCOMPARE(entry["complete"].get<bool>(), i < 3);
        }
        QVERIFY(report["names"][1]["demangled"] == "double __cdecl geo::area(double)");
    }

    void demanglesWhatAMessageHolds()
    {
        QCOMPARE(m_workshop.ldscope({"demangle", "-b", "a.so: undefined symbol: _Z1fi.", "_Z2\x1b[v"}).out,
                 "f(int)\n\\x1b[()\n");
    }
};

QTEST_GUILESS_MAIN(SymbolsCommandTest)
#include "symbols_command_test.moc"
