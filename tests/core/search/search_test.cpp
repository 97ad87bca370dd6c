#include "core/names/demangle.h"
#include "core/report/symbol_reports.h"
#include "core/search/pattern.h"
#include "core/search/search.h"
#include "core/search/symbol_story.h"
#include "tests/support/python_env.h"

#include <QTest>

using namespace ldscope;
using enum QueryMode;

class SearchTest : public QObject {
    Q_OBJECT

    Strings found(const SymbolQuery& query) const
    {
        const auto matches = searchSymbols(*m_index, query);
        if (!matches)
            return {matches.error().message};
        Strings names;
        for (const SymbolId id : matches->symbols)
            names.push_back(readableName(m_index->name(id)));
        return names;
    }
    Strings found(std::string text, QueryMode mode = Auto) const { return found({std::move(text), mode}); }
    PackageId package(std::string_view name) const { return m_index->analysis().environment.findPackage(name); }

    test::PythonEnv m_env;
    SymbolIndexPtr m_index;
    const std::string m_blur = "pix::blur(pix::Image const&, std::string const&)";

private slots:
    void initTestCase()
    {
        const Strings nearby{"-L" + m_env.site("pix"), "-Wl,-rpath,$ORIGIN"};
        m_env.package("pix");
        m_env.cxxLibrary(m_env.site("pix/libpix.so"), R"(#include <string>
            namespace pix {
            struct Image; struct Blur {};
            void blur(const Image&, const std::string&) {} void fast_blur(int) {} void sharpen(Blur) {}
            void crop(long) {}
            }
            extern "C" int pix_shared() { return 1; })");
        m_env.library(m_env.site("pix/libsecond.so"), "int pix_shared(void) { return 2; }");
        m_env.extension("pix._ext", "int pix_shared(void); int pix_which(void) { return pix_shared(); }",
                        {nearby[0], nearby[1], "-lsecond", "-lpix"});
        m_env.mustRun({"cc", "-c", m_env.write("member.c", "int pix_archived(void) { return 0; }")});
        m_env.mustRun({"ar", "rcs", m_env.site("pix/libpix.a"), "member.o"});
        m_env.install("pix", "1.0");
        m_env.package("app");
        m_env.cxxExtension("app._ext", "namespace pix { void crop(int); } void run() { pix::crop(1); }",
                           {nearby[0], "-lpix", "-Wl,-rpath,$ORIGIN/../pix"});
        m_env.install("app", "1.0");
        m_index = SymbolIndex::build(m_env.check()).value();
    }

    void ranksTheOwnNameFirst()
    {
        QCOMPARE(found("blur"), (Strings{m_blur, "pix::fast_blur(int)", "pix::sharpen(pix::Blur)"}));
        QCOMPARE(found("pix::crop"), (Strings{"pix::crop(int)", "pix::crop(long)"}));
    }

    void readsEveryFormOfAName()
    {
        for (const char* text : {"3pix4blurE", "_ZN3pix4bl", "PIX::BLUR(PIX", "image blur", "blur std::string",
                                 "blur std::char_traits", "pix::blur(pix::Image const&, std::str"})
            QVERIFY2(found(text) == Strings{m_blur}, text);
    }

    void keepsTheModesApart()
    {
        QCOMPARE(found("image blur", Words), Strings{m_blur});
        QCOMPARE(found("image blur", Substring), Strings{});
        QCOMPARE(found("image const&, std", Substring), Strings{m_blur});
        QCOMPARE(found("pix::*blur", Glob), (Strings{m_blur, "pix::fast_blur(int)"}));
        QCOMPARE(found("pix::*blur"), found("pix::*blur", Glob));
        QCOMPARE(found("pix_[!sw]?*", Glob), Strings{"pix_archived"});
        QCOMPARE(found("PIX_[^S-W]?*", Glob), found("pix_[!s-w]?*", Glob));
        QVERIFY(Pattern::ofGlob("a-a[a-cz-a]").error().message.starts_with("not a glob"));
        QVERIFY(Pattern::ofGlob("z-a[a-cx-]").has_value());
        QCOMPARE(found("blur", Glob), Strings{});
        QCOMPARE(found(R"(^pix::\w+\(long\)$)", Regex), Strings{"pix::crop(long)"});
        QCOMPARE(found("SHARPEN|pix_arch", Regex), (Strings{"pix::sharpen(pix::Blur)", "pix_archived"}));
        QCOMPARE(found("^[p][i][x].(w|qq)?hich", Regex), Strings{"pix_which"});
        QVERIFY(found("blur(", Regex).at(0).starts_with("not a regular expression: missing )"));
    }

    void findsTheSymbolOfARealError()
    {
        const std::string loaderError = m_env.importError("app._ext");
        QVERIFY(loaderError.contains("undefined symbol"));
        QCOMPARE(found(loaderError), Strings{"pix::crop(int)"});

        m_env.write("main.cpp", R"(#include <string>
            namespace pix { struct Image {}; void blur(const Image&, const std::string&); }
            extern "C" int pix_shared();
            int main() { pix::blur({}, ""); return pix_shared(); })");
        m_env.mustRun({"c++", "-c", "main.cpp"});
        QCOMPARE(found(m_env.run({"c++", "main.o"}).err), (Strings{"pix_shared", m_blur}));
        const auto lld = m_env.run({test::toolchainProgram("ld.lld"), "main.o"});
        QVERIFY(std::ranges::contains(found(lld.err), m_blur));
    }

    void findsTheSymbolOfAnyMessage()
    {
        for (const char* text :
             {"ImportError: /a/b.so: undefined symbol: pix_shared, version PIX_1",
              "Error relocating /a/b.so: pix_shared: symbol not found",
              "dlopen(b.so, 2): Symbol not found: _pix_shared", "symbol not found in flat namespace '_pix_shared'",
              "  \"_pix_shared\", referenced from:",
              "a.obj : error LNK2019: unresolved external symbol __imp_pix_shared referenced in function main",
              "a.c:(.text+0x5): undefined reference to ‘pix_shared@PIX_1’",
              "The procedure entry point pix_shared could not be located in the dynamic link library",
              "\x1b[1mundefined symbol: \x1b[0mpix_shared\r\n", "#3 0x7f00 in pix_shared () from b.so",
              "pix_shared@@PIX_1"})
            QVERIFY2(found(text) == Strings{"pix_shared"}, text);
        QCOMPARE(found("Symbol not found: __ZN3pix4cropEl"), Strings{"pix::crop(long)"});
        QCOMPARE(found("undefined symbol: pix_absent"), Strings{});
    }

    void offersTheNearestForAnAbsentName()
    {
        const auto matches = searchSymbols(*m_index, {"undefined symbol: _ZN3pix9fast_blurEl"});
        QVERIFY(matches->symbols.empty());
        QCOMPARE(m_index->name(matches->nearest.value()), "_ZN3pix9fast_blurEi");
    }

    void filters()
    {
        QCOMPARE(found({"", Auto, SymbolTraits::unresolved}), Strings{"pix::crop(int)"});
        QCOMPARE(found({"", Auto, SymbolTraits::unresolved, package("pix")}), Strings{});
        QCOMPARE(found({"pix::crop", Auto, SymbolTraits::defined}), Strings{"pix::crop(long)"});
        QCOMPARE(found({"crop", Auto, 0, package("app")}), Strings{"pix::crop(int)"});
        QCOMPARE(found({"pix_", Auto, SymbolTraits::imported, package("pix")}), Strings{"pix_shared"});
        QCOMPARE(found({"pix_", Auto, SymbolTraits::duplicated}), Strings{"pix_shared"});
    }

    void namesTheDefinitionThatReallyWins()
    {
        const auto real = m_env.mustRun(
            {m_env.python(), "-c", "import ctypes, pix._ext as e; print(ctypes.CDLL(e.__file__).pix_which())"});
        QCOMPARE(trim(real.out), "2");
        const SymbolStory story = storyOf(*m_index, m_index->find("pix_shared").value());
        QCOMPARE(story.definitions.size(), 2U);
        QCOMPARE(placeOf(m_index->analysis(), story.definitions[0]), m_env.shown("pix/libsecond.so"));
        QCOMPARE(story.definitions[0].note, "wins for 1 file");
        QCOMPARE(story.needs.at(0).provider, story.definitions[0].binary);
        QCOMPARE(story.definitions[1].importers, 0U);
    }

    void looksInsideArchives()
    {
        const SymbolStory story = storyOf(*m_index, m_index->find("pix_archived").value());
        QCOMPARE(placeOf(m_index->analysis(), story.definitions.at(0)), m_env.shown("pix/libpix.a") + "(member.o)");
    }

    void writesCsvThatStaysText()
    {
        const SymbolId id = m_index->find("_ZN3pix4cropEi").value();
        const std::string path = '"' + m_env.shown("app/_ext" + m_env.suffix()) + '"';
        QCOMPARE(symbolsCsv(*m_index, std::span(&id, 1)),
                 "name,demangled,defined_by,needed_by,unresolved_in\r\n\"_ZN3pix4cropEi\",\"pix::crop(int)\",\"\","
                     + path + ',' + path + "\r\n");
        QCOMPARE(csvField("=A1+\"x\""), "\"'=A1+\"\"x\"\"\"");
        for (const char* text : {"+1", "-1", "@SUM(A1)", " =1"})
            QVERIFY2(csvField(text).starts_with("\"'"), text);
        QCOMPARE(csvField("\t=1\n"), R"("\x09=1\x0a")");
    }

    void stopsWhenAsked()
    {
        std::stop_source source;
        source.request_stop();
        QCOMPARE(searchSymbols(*m_index, {"blur"}, {source.get_token(), {}}).error().kind, Error::Kind::Cancelled);
        QCOMPARE(SymbolIndex::build(m_env.check(), {source.get_token(), {}}).error().kind, Error::Kind::Cancelled);
    }
};

QTEST_GUILESS_MAIN(SearchTest)
#include "search_test.moc"
