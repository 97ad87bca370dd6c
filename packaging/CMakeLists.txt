# What `cmake --install` adds to the two programs. The component `cli` needs no Qt; `gui` is the explorer.

# The program describes itself, so these files cannot fall behind its options.
function(ldscope_install_output name destination)
  add_custom_command(OUTPUT ${name} COMMAND ldscope ${ARGN} > ${name} DEPENDS ldscope)
  target_sources(ldscope_manuals PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${destination} COMPONENT cli)
endfunction()

add_custom_target(ldscope_manuals ALL)
ldscope_install_output(ldscope.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
ldscope_install_output(ldscope.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completions bash)
ldscope_install_output(_ldscope ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completions zsh)
ldscope_install_output(ldscope.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completions fish)

install(FILES ldscope_pack.py DESTINATION ${CMAKE_INSTALL_DATADIR}/ldscope COMPONENT cli)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT cli)

if(LDSCOPE_GUI)
  install(FILES desktop/ldscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT gui)
  install(FILES desktop/org.ldscope.ldscope.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo COMPONENT gui)
  install(FILES desktop/ldscope.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages COMPONENT gui)
  install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/ldscope.svg
          DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT gui)
endif()
