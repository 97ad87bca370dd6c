find_package(simdutf REQUIRED)

# The libraries that the engine's headers use, and so every program.
add_library(ldscope_common INTERFACE)
target_link_libraries(ldscope_common INTERFACE fmt::fmt nlohmann_json::nlohmann_json re2::re2 Threads::Threads)

ldscope_layer(base)
target_link_libraries(ldscope_base PUBLIC ldscope_common PRIVATE simdutf::simdutf)
