ldscope_layer(link USES analysis)
# For its headers. The Support library comes with core/binary.
target_link_libraries(ldscope_link PRIVATE LLVM::Demangle)
