// Times a symbol search after each keystroke of some typical queries.
//     search_bench TARGET [QUERY...]
#include "core/search/search.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>

using namespace ldscope;

namespace {

constexpr double goalMilliseconds = 50;

template <class Work> double millisecondsFor(const Work& work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

struct Retry {
    SymbolQuery query;
    bool pasted = false; // arrives whole, not a key at a time
};

std::vector<Retry> usualTrials()
{
    using enum QueryMode;
    const std::string sum =
        "_ZN2at4_ops15sum_dim_IntList4callERKNS_6TensorEN3c1016OptionalArrayRefIlEEbNS5_8optionalINS5_"
        "10ScalarTypeEEE";
    return {{{"at::native::conv2d"}},
            {{"tensor sum dim"}},
            {{"std::vector<at::Tensor>"}},
            {{"PyLong_FromLong"}},
            {{sum}},
            {{"cblas_*gemm"}},
            {{"const&, long", Substring}},
            {{"at::*::conv?d*", Glob}},
            {{"^cblas_.*(gemm|syrk)$", Regex}},
            {{"PyArg_Parse", Auto, SymbolTraits::duplicated}},
            {{"ImportError: /env/site-packages/torchvision/_C.so: undefined symbol: " + sum}, true},
            {{"undefined symbol: _ZN2at4_ops6conv2d4callEv"}, true},
            {{"main.cpp:(.text+0x1a): undefined reference to `c10::TensorImpl::sizes_custom() const'"}, true}};
}

// The slowest keystroke.
double run(const SymbolIndex& index, const Retry& trial)
{
    const std::string& text = trial.query.text;
    std::vector<double> times;
    std::size_t matches = 0;
    for (std::size_t length = trial.pasted ? text.size() : 0; length <= text.size(); ++length) {
        SymbolQuery query = trial.query;
        query.text.resize(length);
        times.push_back(
            millisecondsFor([&] { matches = searchSymbols(index, query).value_or(SymbolMatches{}).symbols.size(); }));
    }
    const auto slowestAt = std::ranges::max_element(times) - times.begin();
    std::ranges::sort(times);
    fmt::println("{:>8.1f} {:>8.1f} {:>6} {:>8}  {:.60}", times[times.size() / 2], times.back(), slowestAt, matches,
                 text);
    return times.back();
}

} // namespace

int main(int argc, char** argv)
{
    if (argc < 2) {
        fmt::println(stderr, "usage: search_bench TARGET [QUERY...]");
        return 2;
    }
    const auto analysis = analyze(Request{.target = argv[1]});
    if (!analysis) {
        fmt::println(stderr, "{}", analysis.error().message);
        return 2;
    }
    SymbolIndexPtr index;
    const double building = millisecondsFor([&] { index = SymbolIndex::build(*analysis).value(); });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::println("{} symbols, indexed in {:.0f} ms; peak memory {} MB", index->names().size(), building,
                 usage.ru_maxrss / 1024);

    std::vector<Retry> trials = argc == 2 ? usualTrials() : std::vector<Retry>();
    for (int i = 2; i < argc; ++i)
        trials.push_back({{argv[i]}});
    fmt::println("{:>8} {:>8} {:>6} {:>8}  query (times in ms)", "median", "slowest", "at key", "matches");
    double slowest = 0;
    for (const Retry& trial : trials)
        slowest = std::max(slowest, run(*index, trial));
    fmt::println("slowest keystroke: {:.1f} ms, against a goal of {} ms", slowest, goalMilliseconds);
    return slowest <= goalMilliseconds ? 0 : 1;
}
