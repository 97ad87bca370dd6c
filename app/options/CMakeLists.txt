file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(ldscope_options STATIC ${sources})
target_link_libraries(ldscope_options PUBLIC ldscope_core)
ldscope_check_includes(ldscope_options options "core;app/options" ${sources})
