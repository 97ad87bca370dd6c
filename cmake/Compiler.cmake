set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Qt sets this later. Without it here, the second configure changes every compile line and rebuilds everything.
set(THREADS_PREFER_PTHREAD_FLAG ON)
# Otherwise a step that generates a file waits until all the libraries below its target are built.
set(CMAKE_ADD_CUSTOM_COMMAND_DEPENDS_EXPLICIT_ONLY ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(MSVC)
  message(FATAL_ERROR "ldscope is built with g++ or clang++, and not with cl or clang-cl. Use the preset `windows`.")
endif()
add_compile_options(-ffunction-sections -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_UNITY_BUILD)
  # Files that are compiled as one see each other's local names, and GCC takes each of them for a header.
  # ./dev lint sees the files one by one, and reports real shadowing.
  add_compile_options(-Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
if(LDSCOPE_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # ccache can share a precompiled header only if it holds no time stamps.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
set(LDSCOPE_LIBRARY_TYPE STATIC)
if(LDSCOPE_SANITIZERS)
  # Instrumented code is ten times as large. With a copy in each test program, the build would fill many gigabytes.
  set(LDSCOPE_LIBRARY_TYPE SHARED)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  list(APPEND CMAKE_INSTALL_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  # Otherwise each start looks up some hundred thousand of the libraries' own functions by name.
  string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,-Bsymbolic-functions")
  add_compile_options(-fsanitize=${LDSCOPE_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${LDSCOPE_SANITIZERS})
  # Without the build folder's path in them, ccache's objects serve a checkout in another folder.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fdebug-compilation-dir=.>)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # DT_RPATH outranks LD_LIBRARY_PATH, so the environment under inspection cannot replace ldscope's libraries.
  add_link_options(LINKER:--disable-new-dtags LINKER:--as-needed LINKER:--gc-sections)
elseif(APPLE)
  add_link_options(LINKER:-dead_strip)
elseif(MINGW)
  # Each thread gets the 8 MB of stack that it has on Linux, and not 1 MB.
  add_link_options(LINKER:--stack,8388608)
else()
  add_link_options(LINKER:/STACK:8388608)
endif()

set(LDSCOPE_COMMON_HEADERS
    <algorithm> <array> <deque> <expected> <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges>
    <set> <span> <stop_token> <string> <unordered_map> <unordered_set> <vector> <fmt/format.h>)
