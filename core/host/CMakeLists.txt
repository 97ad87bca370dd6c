find_package(reproc++ REQUIRED)

ldscope_layer(host USES base)
target_link_libraries(ldscope_host PRIVATE reproc++)
