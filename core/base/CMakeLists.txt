find_package(simdutf REQUIRED)

ldscope_layer(base)
target_link_libraries(ldscope_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json re2::re2 Threads::Threads)
target_link_libraries(ldscope_base PRIVATE simdutf::simdutf)
