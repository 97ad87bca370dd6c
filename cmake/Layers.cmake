# Keeps the engine's layers in order. A layer can link only layers of an earlier row, and a step of its build fails if
# one of its files includes a header of a layer that it does not link.

# Adds folders that stand side by side. They can use every earlier row, and not each other.
macro(ldscope_row)
  foreach(folder ${ARGN})
    add_subdirectory(${folder})
  endforeach()
  list(APPEND LDSCOPE_EARLIER_LAYERS ${ARGN})
endmacro()

# Makes the library ldscope_NAME from the current folder. USES names the layers that it builds on directly.
function(ldscope_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  set(library ldscope_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  ldscope_drop_other_hosts(sources)
  add_library(${library} STATIC ${sources})
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR})

  set(folders core/${name})
  foreach(lower IN LISTS layer_USES)
    if(NOT lower IN_LIST LDSCOPE_EARLIER_LAYERS)
      message(FATAL_ERROR "core/${name} cannot use core/${lower}, which is in no earlier row of core/CMakeLists.txt")
    endif()
    target_link_libraries(${library} PUBLIC ldscope_${lower})
    get_target_property(reached ldscope_${lower} LDSCOPE_FOLDERS)
    list(APPEND folders ${reached})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  set_target_properties(${library} PROPERTIES LDSCOPE_FOLDERS "${folders}")
  ldscope_check_includes(${library} ${name} "$<TARGET_PROPERTY:${library},LDSCOPE_FOLDERS>" ${sources})

  if(layer_USES)
    target_precompile_headers(${library} REUSE_FROM ldscope_base)
  else()
    target_precompile_headers(${library} PRIVATE ${LDSCOPE_COMMON_HEADERS})
  endif()
endfunction()

# Makes `target` fail to build if one of the files includes a project header from outside `folders`.
function(ldscope_check_includes target name folders)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}.includes)
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} "-DFOLDERS=${folders}" "-DFILES=${ARGN}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${script} ${ARGN} COMMENT "Checking the includes of ${name}" VERBATIM)
  target_sources(${target} PRIVATE ${stamp})
endfunction()
