find_package(OpenSSL REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

sluice_layer(PkgConfig::RE2 OpenSSL::Crypto)
