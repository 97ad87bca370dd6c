// A miniature libstdc++.so.6, which holds one function. The version scripts say which GCC it plays.
extern "C" {

#define WAIT "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"

#if GCC >= 12
__attribute__((symver(WAIT "@GLIBCXX_3.4.11"))) void waitOfGcc4() {}
__attribute__((symver(WAIT "@@GLIBCXX_3.4.30"))) void waitOfGcc12() {}
#else
__attribute__((symver(WAIT "@@GLIBCXX_3.4.11"))) void waitOfGcc4() {}
#endif
}
