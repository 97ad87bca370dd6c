pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip>=1.11)
find_package(LibArchive 3.6 REQUIRED)
find_package(BZip2 REQUIRED) # for a static libarchive

ldscope_layer(source USES host)
target_link_libraries(ldscope_source
  PRIVATE LibArchive::LibArchive BZip2::BZip2 OpenSSL::Crypto ZLIB::ZLIB PkgConfig::LIBZIP PkgConfig::ZSTD)
target_compile_definitions(ldscope_source PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
