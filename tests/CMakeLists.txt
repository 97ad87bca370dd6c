find_package(Qt6 REQUIRED COMPONENTS Test)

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
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 900)
  endforeach()
endfunction()

file(GLOB_RECURSE tests CONFIGURE_DEPENDS core/*_test.cpp app/cli/*_test.cpp)
ldscope_add_tests(ldscope_test_support ${tests})
foreach(source IN LISTS tests)
  if(source MATCHES "/tests/app/cli/")
    get_filename_component(name ${source} NAME_WE)
    add_dependencies(${name} ldscope)
  endif()
endforeach()

if(LDSCOPE_GUI)
  include(app/gui/Tests.cmake)
endif()
