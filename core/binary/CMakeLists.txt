ldscope_layer(binary USES facts host source)
target_link_libraries(ldscope_binary PRIVATE LIEF::LIEF OpenSSL::Crypto)
target_compile_definitions(ldscope_binary PRIVATE OPENSSL_SUPPRESS_DEPRECATED)

# LLVM's Object library and what it depends on, as static libraries beside the demangler. The linker drops most of it.
get_filename_component(llvm_folder ${LLVM_DEMANGLE_LIBRARY} DIRECTORY)
foreach(part Object TextAPI MCParser IRReader AsmParser MC DebugInfoDWARFLowLevel BitReader Core Remarks BinaryFormat
    TargetParser BitstreamReader Support)
  find_library(LLVM_${part}_LIBRARY LLVM${part} HINTS ${llvm_folder} REQUIRED)
  target_link_libraries(ldscope_binary PRIVATE ${LLVM_${part}_LIBRARY})
endforeach()
target_link_libraries(ldscope_binary PRIVATE LLVM::Demangle ZLIB::ZLIB PkgConfig::ZSTD ${CMAKE_DL_LIBS})
