pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip>=1.11)

ldscope_layer(source USES host)
target_link_libraries(ldscope_source PRIVATE OpenSSL::Crypto ZLIB::ZLIB PkgConfig::LIBZIP PkgConfig::ZSTD)
target_compile_definitions(ldscope_source PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
