#include "core/names/anatomy.h"
#include "core/names/demangle.h"
#include "tests/support/symbol_names.h"

#include <QTest>

using namespace ldscope;

namespace {

std::string shownBy(const Anatomy& anatomy, const NamePart& part)
{
    return anatomy.demangled.substr(part.signature.begin, part.signature.size());
}

// Each part, with its piece of the signature: "K=const".
std::string outline(std::string_view name)
{
    const Anatomy anatomy = dissect(name);
    Strings parts;
    for (const NamePart& part : anatomy.parts)
        parts.push_back(part.signature.empty() ? part.text : part.text + '=' + shownBy(anatomy, part));
    return join(parts, " | ");
}

std::string meaningOf(std::string_view name, std::string_view text)
{
    const Anatomy anatomy = dissect(name);
    const auto found = std::ranges::find(anatomy.parts, text, &NamePart::text);
    return found == anatomy.parts.end() ? "no such part" : found->meaning;
}

// Empty if the parts cover the name, and every identifier leads to itself in the signature.
std::string faultIn(const std::string& name)
{
    const Anatomy anatomy = dissect(name);
    std::string joined;
    for (const NamePart& part : anatomy.parts) {
        joined += part.text;
        if (part.kind == PartKind::Unknown || part.meaning.empty())
            return name + ": unexplained " + part.text;
        if (part.meaning.starts_with("the name ") && !part.signature.empty()
            && !part.text.contains(shownBy(anatomy, part)))
            return name + ": " + part.text + " leads to " + shownBy(anatomy, part);
    }
    return joined == name && anatomy.demangled == demangle(name) ? "" : name + ": the parts do not add up";
}

constexpr const char* manyFeatures = R"(
namespace geo {
template <class T, int N = 3> struct Vec { T get(int) const& { return {}; } static int count; };
template <class T, int N> int Vec<T, N>::count = 1;
template struct Vec<double, -4>;
enum class Axis { X, Y };
struct Base { virtual ~Base(); virtual Base* clone(); };
struct Other { virtual void run(); int field; };
struct Shape : Base, virtual Other {
    Shape(const Shape&); ~Shape(); void run() override; operator bool() const; Shape& operator+=(Shape&&);
};
Base::~Base() {} Base* Base::clone() { return this; } void Other::run() {}
Shape::Shape(const Shape&) {} Shape::~Shape() {} void Shape::run() {}
Shape::operator bool() const { return true; } Shape& Shape::operator+=(Shape&&) { return *this; }
void callbacks(int (*)(char, ...), void (Other::*)(), int Other::*, float (&)[2][8], decltype(nullptr)) {}
template <Axis, bool, class... Ts> void pack(Ts&&...) {}
template void pack<Axis::Y, true>(); template void pack<Axis::X, false, int&, Shape>(int&, Shape&&);
template <class T> auto sum(T a, T b) -> decltype(a + b * sizeof(T)) { return a; }
template <class T> concept Small = sizeof(T) < 64;
template <Small T, auto V> void constrained(T) requires (V > 0) {}
template <void (*)(int)> void byAddress() {}
void target(int) {}
int seed();
inline int counter() { static int calls = seed(); return [](int step) { return calls += step; }(1); }
thread_local int perThread = seed();
long use() { constrained<int, 2>(1); byAddress<target>(); return counter() + sum(1L, 2L); }
})";

} // namespace

class AnatomyTest : public QObject {
    Q_OBJECT
private slots:
    void linksItaniumPartsToTheSignature()
    {
        QCOMPARE(outline("_ZNK3geo5Shape4areaERKS0_d"),
                 "_Z | N=geo::Shape::area | K=const | 3geo=geo | 5Shape=Shape | 4area=area | E=geo::Shape::area | "
                 "R=& | K=const | S0_=geo::Shape | d=double");
        QCOMPARE(outline("__Z3maxIiET_OS0_"), "__Z | 3max=max | I=< | i=int | E=> | T_=int | O=&& | S0_=int");
        QCOMPARE(outline("_Z4nameB5cxx11v"), "_Z | 4name=name | B5cxx11=[abi:cxx11] | v=()");
        QCOMPARE(outline("_ZTVSt9exception"), "_Z | TV=vtable for | St=std | 9exception=exception");
    }

    void givesEachRepetitionItsOwnPlace()
    {
        const Anatomy anatomy = dissect("_Z1f1AS_PS_");
        QCOMPARE(anatomy.demangled, "f(A, A, A*)");
        QCOMPARE(anatomy.parts.at(2).signature, (TextRange{2, 3}));
        QCOMPARE(anatomy.parts.at(3).signature, (TextRange{5, 6}));
        QCOMPARE(anatomy.parts.at(5).signature, (TextRange{8, 9}));
        QCOMPARE(anatomy.partsBySignatureByte().at(9), 4U);
    }

    void resolvesBackReferences()
    {
        QCOMPARE(meaningOf("_Z1fRKN2at6TensorES2_", "S2_"),
                 "parameter 2: repeats an earlier name or type: at::Tensor const&");
        QCOMPARE(meaningOf("_Z1fIlET_v", "T_"), "return type: stands for one of the template's arguments: long");
        QCOMPARE(meaningOf("?f@@YAXAEBVTensor@at@@0@Z", "0"),
                 "repeats parameter type 0 of those seen so far: at::Tensor const &");
        QCOMPARE(meaningOf("_ZThn16_N1A1fEv", "Thn16_"),
                 "a thunk that moves `this` by -16 bytes, then calls the function");
    }

    void linksMsvcPartsToTheSignature()
    {
        QCOMPARE(outline("?area@Shape@geo@@QEBANH@Z"),
                 "? | area@=area | Shape@=Shape | geo@=geo | @ | Q=public: | E | B=const | A=__cdecl | N=double | "
                 "H=int | @=) | Z");
    }

    void readsWhatToolsPutAroundNames()
    {
        QCOMPARE(outline("_Znwm@@GLIBCXX_3.4"), "_Z | nw=operator new | m=unsigned long | @@GLIBCXX_3.4=@@GLIBCXX_3.4");
        QCOMPARE(dissect("__imp_?f@@YAXXZ").demangled, "void __cdecl f(void)");
        QCOMPARE(outline("_WinMain@16"), "_WinMain@16=_WinMain@16");
    }

    void saysWhereItCannotReadOn()
    {
        QCOMPARE(outline("_ZN2at6Tensor12conv"), "_Z | N | 2at | 6Tensor | 12conv");
        for (const std::string name : {"_ZN2at6Tensor12conv", "_ZN2at", "_Z1fS9_", "_Zebra", "?f@@YAXH", "?f@@!"}) {
            const Anatomy anatomy = dissect(name);
            QCOMPARE(anatomy.demangled, name);
            QCOMPARE(anatomy.parts.back().kind, PartKind::Unknown);
            QCOMPARE(replaceAll(outline(name), " | ", ""), name);
        }
    }

    void explainsWhatClangWrites()
    {
        for (const char* triple : {"x86_64-linux-gnu", "arm64-apple-macos12", "x86_64-pc-windows-msvc"}) {
            const Strings names = test::compiledNames(triple, {manyFeatures}).at(0);
            QVERIFY(names.size() > 30);
            for (const std::string& name : names)
                QCOMPARE(faultIn(name), "");
        }
    }

    // The benchmark goes through all of them.
    void explainsASampleOfLibtorch()
    {
        const Strings names = test::torchNames("good", "torch/lib/libtorch_cpu.so", "--defined-only");
        if (names.empty())
            QSKIP("environments/good has not been downloaded");
        for (std::size_t i = 0; i < names.size(); i += 61)
            QCOMPARE(faultIn(names[i]), "");
    }
};

QTEST_GUILESS_MAIN(AnatomyTest)
#include "anatomy_test.moc"
