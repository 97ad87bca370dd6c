find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ldscope ${sources})
target_link_libraries(ldscope PRIVATE ldscope_core CLI11::CLI11)
target_compile_definitions(ldscope PRIVATE LDSCOPE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(ldscope PRIVATE ${LDSCOPE_COMMON_HEADERS} <nlohmann/json.hpp>)
install(TARGETS ldscope)
