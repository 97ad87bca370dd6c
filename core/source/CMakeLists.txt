ldscope_layer(source USES host)
target_link_libraries(ldscope_source PRIVATE OpenSSL::Crypto ZLIB::ZLIB PkgConfig::ZSTD)
target_compile_definitions(ldscope_source PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
