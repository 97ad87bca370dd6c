find_package(Qt6 REQUIRED COMPONENTS Test)
if(CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD OFF) # nearly every target here is one file
  # Qt Test would put the checkout's path on each compile line, and no other checkout could use ccache's objects.
  set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(ldscope_test_support STATIC ${support})
target_link_libraries(ldscope_test_support PUBLIC ldscope_core Qt6::Test)
target_precompile_headers(ldscope_test_support PRIVATE ${LDSCOPE_COMMON_HEADERS} <nlohmann/json.hpp> <QTest>)
get_filename_component(toolchain_bin ${CMAKE_CXX_COMPILER} DIRECTORY)
set_source_files_properties(support/locations.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\";TOOLCHAIN_BIN=\"${toolchain_bin}\"")

# Test code gains nothing from optimisation, and compiles three times as fast without.
target_compile_options(ldscope_test_support PUBLIC -O0 -fPIC)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# ThreadSanitizer cannot see the locks inside RE2, OpenSSL and glibc, and would take their own accesses for races.
set(test_variables QT_QPA_PLATFORM=offscreen TSAN_OPTIONS=ignore_noninstrumented_modules=1
  LSAN_OPTIONS=print_suppressions=0:suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.supp)

# Each NAME_test.cpp is one Qt Test program, and ends with #include "NAME_test.moc".
function(ldscope_add_tests library)
  foreach(source IN LISTS ARGN)
    get_filename_component(name ${source} NAME_WE)
    set(moc ${CMAKE_CURRENT_BINARY_DIR}/${name}.moc)
    add_custom_command(OUTPUT ${moc} COMMAND Qt6::moc ${source} -o ${moc} DEPENDS ${source})
    add_executable(${name} ${source} ${moc})
    target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE ${library})
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_precompile_headers(${name} REUSE_FROM ${library})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT "${test_variables}")
  endforeach()
endfunction()

file(GLOB_RECURSE tests CONFIGURE_DEPENDS core/*_test.cpp app/cli/*_test.cpp dev_script_test.cpp)
ldscope_drop_other_hosts(tests)
ldscope_add_tests(ldscope_test_support ${tests})
foreach(source IN LISTS tests)
  if(source MATCHES "/tests/app/cli/")
    get_filename_component(name ${source} NAME_WE)
    add_dependencies(${name} ldscope)
  endif()
endforeach()

# These spend their time on large downloads, and take the same paths through the code as smaller tests do.
# `./dev test` leaves them out of the sanitizer build, unless they are named.
set_tests_properties(macos_cases_test real_wheels_test wine_test PROPERTIES LABELS real-packages)

if(LDSCOPE_GUI)
  include(app/gui/Tests.cmake)
endif()

# The sanitizer build links the fuzzers, and replays their seeds as tests. Other builds only know how to compile them.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  get_filename_component(name ${source} NAME_WE)
  if(LDSCOPE_SANITIZERS MATCHES "address" AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    string(REGEX REPLACE "_fuzzer$" "" subject ${name})
    add_executable(${name} ${source})
    target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    file(GLOB seeds CONFIGURE_DEPENDS fuzz/seeds/${subject}/*)
    add_test(NAME ${name} COMMAND ${name} -runs=1 ${seeds})
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(${name} PRIVATE ldscope_core)
endforeach()

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*_bench.cpp)
foreach(source IN LISTS benchmarks)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE $<IF:$<TARGET_EXISTS:ldscope_gui>,ldscope_gui,ldscope_core>)
endforeach()
