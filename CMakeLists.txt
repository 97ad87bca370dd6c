cmake_minimum_required(VERSION 3.28)
project(ldscope VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Explains why the native modules of a Python environment fail to load")

option(LDSCOPE_GUI "Build the explorer, which needs Qt and Graphviz" ON)
option(LDSCOPE_TESTS "Build the tests, which need Qt Test" ON)
option(LDSCOPE_REQUIRE_HIGHLIGHTING "Fail without KDE Syntax Highlighting" OFF)
option(LDSCOPE_WERROR "Treat warnings as errors" OFF)
set(LDSCOPE_SANITIZERS "" CACHE STRING "A value for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)

add_subdirectory(core)
add_subdirectory(app/cli)
if(LDSCOPE_GUI)
  add_subdirectory(app/gui)
endif()
add_subdirectory(packaging)
if(LDSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
