ldscope_layer(binary USES facts source)
target_link_libraries(ldscope_binary PRIVATE LIEF::LIEF OpenSSL::Crypto)
target_compile_definitions(ldscope_binary PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
