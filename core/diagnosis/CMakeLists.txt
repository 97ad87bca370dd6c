ldscope_layer(diagnosis USES names simulation)
ldscope_list_parts(rules rules.inc)
target_include_directories(ldscope_diagnosis PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_property(TARGET ldscope_diagnosis APPEND PROPERTY LDSCOPE_FOLDERS core/analysis)
