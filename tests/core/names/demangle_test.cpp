#include "core/names/demangle.h"

#include <QTest>

using namespace ldscope;

namespace {

std::string repeated(std::string_view text, int times)
{
    std::string all;
    while (times-- > 0)
        all += text;
    return all;
}

std::string substitution(int index)
{
    return 'S' + QString::number(index, 36).toUpper().toStdString() + '_';
}

} // namespace

class DemangleTest : public QObject {
    Q_OBJECT
private slots:
    void readsAllThreeSpellings()
    {
        QCOMPARE(demangle("_ZNK3geo5Shape4areaEd"), "geo::Shape::area(double) const");
        QCOMPARE(demangle("__ZNK3geo5Shape4areaEd"), "geo::Shape::area(double) const");
        QCOMPARE(demangle("?area@Shape@geo@@QEBANN@Z"), "public: double __cdecl geo::Shape::area(double) const");
        QCOMPARE(demangle("??_7Shape@geo@@6B@"), "const geo::Shape::`vftable'");
    }

    void leavesOtherNamesAlone()
    {
        for (const std::string name : {"", "_", "_Z", "i", "PyInit__C", "_ZN3geo", "_Zebra", "?", "?area@", "#12"}) {
            QCOMPARE(demangle(name), name);
            QCOMPARE(readableName(name), name);
        }
        QVERIFY(!isMangled("Zip"));
        QVERIFY(!isMangled("_malloc"));
    }

    void foldsTheStandardLibrary()
    {
        QCOMPARE(readableName("_Z1fB5cxx11RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"),
                 "f(std::string const&)");
        QCOMPARE(readableName("__Z1fNSt3__16vectorIiNS_9allocatorIiEEEE"), "f(std::vector<int>)");
        QCOMPARE(readableName("_Z1fSt3mapIiSsSt4lessIiESaISt4pairIKiSsEEE"), "f(std::map<int, std::string>)");
        QCOMPARE(readableName("_ZlsRSoRK1A"), "operator<<(std::ostream&, A const&)");
        QCOMPARE(readableName("?f@@YAXAEBV?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@@Z"),
                 "void __cdecl f(std::string const &)");
    }

    void keepsWhatIsNoDefault()
    {
        QCOMPARE(readableName("_Z1fSt6vectorIi4PoolE"), "f(std::vector<int, Pool>)");
        QCOMPARE(readableName("_Z1fSt3setIiSt7greaterIiESaIiEE"), "f(std::set<int, std::greater<int>>)");
        QCOMPARE(readableName("_Z1fSt4pairIiSaIiEE"), "f(std::pair<int, std::allocator<int>>)");
    }

    void deepNestingStaysMangled()
    {
        for (const int depth : {1500, 200'000})
            for (const std::string& name :
                 {"_Z1f" + repeated("P", depth) + "i", "_Z1f" + repeated("1aI", depth) + "i" + repeated("E", depth),
                  "_Z1f" + repeated("u1aI", depth) + "i" + repeated("E", depth),
                  "_Z1fI" + repeated("Tp", depth) + "TyiEvv", "_Z" + repeated("Z", depth) + "1f",
                  "_Z1fIX" + repeated("ng", depth) + "Li1EEEvv", "_ZN" + repeated("1a", depth) + "E",
                  "?f@@YAX" + repeated("PEA", depth) + "H@Z",
                  "?f@@YAX" + repeated("V?$a@", depth) + "H" + repeated("@@", depth) + "@Z"})
                QVERIFY(demangle(name) == name);
    }

    void exponentialNamesStayMangled()
    {
        const auto itanium = [](int levels) {
            std::string name = "_Z1f1aIiE";
            for (int i = 0; i < levels; ++i)
                name += "S_I" + substitution(i) + substitution(i) + 'E';
            return name;
        };
        const auto msvcNames = [](int levels) {
            return "?f@@YAX" + repeated("V?$a@", levels) + "Vb@@" + repeated("V1@@@", levels) + "@Z";
        };
        const auto msvcParameters = [](int width) {
            std::string name = "?f@@YAXPEAH";
            for (char digit = '0'; digit <= '9'; ++digit)
                name += "P6AX" + std::string(width, digit) + "@Z";
            return name + "@Z";
        };
        QCOMPARE(demangle(itanium(1)), "f(a<int>, a<a<int>, a<int>>)");
        QCOMPARE(demangle(msvcNames(1)), "void __cdecl f(class a<class b, class b>)");
        QVERIFY(demangle(msvcParameters(1)).starts_with("void __cdecl f(int *, void (__cdecl *)(int *)"));
        for (const std::string& name : {itanium(80), msvcNames(80), msvcParameters(30)})
            QVERIFY(demangle(name) == name);
    }
};

QTEST_GUILESS_MAIN(DemangleTest)
#include "demangle_test.moc"
