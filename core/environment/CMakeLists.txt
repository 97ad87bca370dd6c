find_package(simdutf REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(yaml-cpp REQUIRED)

ldscope_layer(environment USES binary python)
target_link_libraries(ldscope_environment PRIVATE simdutf::simdutf tomlplusplus::tomlplusplus yaml-cpp::yaml-cpp)
