#include "core/diagnosis/rule.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

// Wheels bundle their runtimes, so most environments hold several, and most pairs get along. What is reported
// depends on the pair:
//
//                              in one process     in packages that are imported apart
//     OpenMP, GNU's twice      warning            note
//     OpenMP, any other pair   warning            warning
//     BLAS of two makers       note*              nothing
//     C++ runtime, twice       warning            nothing
//     libstdc++ and libc++     note*              nothing       * a warning where calls go to the wrong one
namespace ldscope {
namespace {

enum class Family : std::uint8_t { OpenMp, Blas, Cxx };

struct Runtime {
    Family family = Family::OpenMp;
    std::string_view maker;
};

std::optional<Runtime> runtimeOf(const RuleContext& context, BinaryId id)
{
    struct Known {
        RE2 name;
        Runtime runtime;
    };
    static const std::array<Known, 8> known{{
        {R"(libgomp)", {Family::OpenMp, "GNU"}},
        {R"(libiomp5(?:md)?)", {Family::OpenMp, "Intel"}},
        {R"(libomp(?:140)?)", {Family::OpenMp, "LLVM"}},
        {R"((?:lib)?(?:scipy_)?openblas\w*)", {Family::Blas, "OpenBLAS"}},
        {R"((?:lib)?mkl_(?:rt|(?:intel|gf)_i?lp64))", {Family::Blas, "MKL"}},
        {R"(libblis)", {Family::Blas, "BLIS"}},
        {R"(libstdc\+\+)", {Family::Cxx, "libstdc++"}},
        {R"(libc\+\+)", {Family::Cxx, "libc++"}},
    }};
    const auto name = context.name(id);
    const auto stem = lowercase(name.substr(0, name.find_first_of(".-")));
    const auto match = std::ranges::find_if(known, [&](const Known& one) { return RE2::FullMatch(stem, one.name); });
    const auto& facts = context.facts(id);
    const auto& platform = context.environment().platform;
    // Elsewhere each wheel is meant to bring its own C++ runtime; and a DLL that only forwards is no runtime.
    if (match == known.end() || (match->runtime.family == Family::Cxx && platform.libc != Libc::Glibc)
        || (!facts.exports.empty() && facts.forwards.size() >= facts.exports.size()))
        return std::nullopt;
    return match->runtime;
}

class Survey {
public:
    explicit Survey(RuleContext& context)
        : m_context(context)
    {
        for (const auto id : context.analysis().ids())
            if (const auto runtime = runtimeOf(context, id))
                m_runtimes.emplace(id, *runtime);
    }

    void run()
    {
        std::set<const Load*> seen;
        for (const auto& binary : m_context.analysis().binaries)
            if (m_runtimes.size() > 1 && binary.load && binary.load->failures.empty()
                && (binary.need != Need::Unused || binary.role == Role::Extension)
                && seen.insert(binary.load.get()).second)
                visit(binary);
        for (const auto& [pair, meeting] : m_meetings)
            report(pair, &meeting);
        for (const auto first : m_inPython)
            for (const auto second : m_inPython)
                if (first < second && !m_meetings.contains({first, second}) && wouldBothLoad(first, second))
                    report({first, second}, nullptr);
    }

private:
    using Pair = std::pair<BinaryId, BinaryId>;
    struct Meeting {
        std::string context;
        std::string strayCall;
    };

    void visit(const BinaryResult& binary)
    {
        std::set<BinaryId> held;
        for (const auto* objects : {&binary.load->before, &binary.load->group}) {
            for (const auto& object : *objects) {
                if (m_runtimes.contains(object->binary) && !object->fails) {
                    held.insert(object->binary);
                    m_broughtBy.try_emplace(object->binary, object->loadedBy);
                }
            }
        }
        if (binary.role == Role::Extension || binary.role == Role::Plugin)
            m_inPython.insert(held.begin(), held.end());
        for (const auto first : held) {
            for (const auto second : held) {
                if (first >= second || !collide(first, second))
                    continue;
                auto& meeting = m_meetings.try_emplace({first, second}, binary.context).first->second;
                for (const auto& object : binary.load->group)
                    if (meeting.strayCall.empty())
                        meeting.strayCall = strayCall(*object, first, second) + strayCall(*object, second, first);
            }
        }
    }

    bool collide(BinaryId first, BinaryId second) const
    {
        const auto& one = m_runtimes.at(first);
        const auto& other = m_runtimes.at(second);
        return one.family == other.family && (one.family != Family::Blas || one.maker != other.maker);
    }

    // A request for a name that is loaded already gets that copy.
    bool wouldBothLoad(BinaryId first, BinaryId second) const
    {
        const auto nameOfFile = [&](BinaryId id) {
            return m_context.facts(id).soname.empty() ? m_context.name(id) : m_context.facts(id).soname;
        };
        return m_runtimes.at(first).family == Family::OpenMp && collide(first, second)
            && nameOfFile(first) != nameOfFile(second);
    }

    std::string strayCall(const LoadedObject& object, BinaryId linked, BinaryId other) const
    {
        if (!std::ranges::contains(object.edges, linked, &Edge::target)
            || std::ranges::contains(object.edges, other, &Edge::target))
            return {};
        const auto& imports = m_context.facts(object.binary).imports;
        for (std::size_t i = 0; i < object.bindings.size(); ++i)
            if (object.bindings[i].provider == other && m_context.facts(linked).findExport(imports[i].name) != nullptr)
                return fmt::format("{} was linked against {}, and gets {} from {}.",
                                   m_context.describeFile(object.binary), m_context.name(linked), imports[i].name,
                                   m_context.name(other));
        return {};
    }

    void report(Pair pair, const Meeting* meeting)
    {
        static constexpr std::array families{"OpenMP", "BLAS", "C++"};
        static constexpr std::array dangers{
            "Each starts its own threads, and LLVM's and Intel's abort with \"OMP: Error #15\" when they find a second "
            "copy.",
            "Each starts its own threads, and their integers may differ in width.",
            "Exceptions, streams and locales break when they pass from one to the other."};
        const auto& one = m_runtimes.at(pair.first);
        const auto& other = m_runtimes.at(pair.second);
        const auto family = std::to_underlying(one.family);
        const bool twins = one.maker == other.maker;
        const bool onlyGnu = twins && one.maker == "GNU";
        const bool matters =
            meeting == nullptr ? !onlyGnu : one.family == Family::OpenMp || twins || !meeting->strayCall.empty();
        Finding finding{
            .kind = FindingKind::DuplicateRuntime,
            .severity = matters ? Severity::Warning : Severity::Note,
            .summary =
                fmt::format("Two {} runtimes {}: {}, and {}.", families.at(family),
                            meeting != nullptr ? "are in one process" : "meet if their packages are imported together",
                            m_context.describeFile(pair.first), m_context.describeFile(pair.second)),
            .fix = matters ? "If the process hangs or crashes, install these packages from one source, such as "
                             "conda-forge alone, so "
                             "that they share one runtime; or use them in separate processes."
                           : "Nothing, unless too many threads slow the program down.",
            .evidence = {onlyGnu
                             ? "Each starts its own threads, and a limit that is set in one does not reach the other."
                             : dangers.at(family)},
            .binaries = {m_context.path(pair.first), m_context.path(pair.second)},
            .cause = families.at(family)};
        if (meeting != nullptr && !meeting->context.empty())
            finding.evidence.push_back(fmt::format("Both are loaded {}.", meeting->context));
        if (meeting != nullptr && !meeting->strayCall.empty())
            finding.evidence.push_back(meeting->strayCall);
        for (const auto id : {pair.first, pair.second}) {
            m_context.addPackage(finding, id);
            if (const auto user = m_broughtBy.at(id); user != BinaryId::None) {
                finding.evidence.push_back(
                    fmt::format("{} brings in {}.", m_context.describeFile(user), m_context.name(id)));
                m_context.addPackage(finding, user);
            }
        }
        m_context.add(std::move(finding));
    }

    RuleContext& m_context;
    std::map<BinaryId, Runtime> m_runtimes;
    std::map<BinaryId, BinaryId> m_broughtBy;
    std::map<Pair, Meeting> m_meetings;
    std::set<BinaryId> m_inPython;
};

} // namespace

Rule duplicateRuntimeRule()
{
    return {.precedence = Precedence::Specific, .survey = [](RuleContext& context) { Survey(context).run(); }};
}

} // namespace ldscope
