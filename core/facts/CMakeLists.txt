ldscope_layer(facts USES base)

# Tables of facts are compiled in, so that the command line is one file.
file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/facts/*.tsv)
set(embedded "")
foreach(table IN LISTS tables)
  get_filename_component(name ${table} NAME_WE)
  file(READ ${table} rows)
  string(APPEND embedded "{\"${name}\", R\"table(${rows})table\"},\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
file(CONFIGURE OUTPUT fact_tables.inc CONTENT "@embedded@" @ONLY)
target_include_directories(ldscope_facts PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
