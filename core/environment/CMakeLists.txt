ldscope_layer(environment USES binary python)
find_package(simdutf REQUIRED)
target_link_libraries(ldscope_environment PRIVATE simdutf::simdutf)
