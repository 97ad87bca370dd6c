ldscope_layer(names USES facts)
target_link_libraries(ldscope_names PRIVATE LLVM::Demangle)
