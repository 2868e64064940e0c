find_package(LibXml2 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(MARIADB REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(ODBC REQUIRED IMPORTED_TARGET odbc)
pkg_check_modules(SIMDJSON REQUIRED IMPORTED_TARGET simdjson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

sluice_layer(PkgConfig::CURL PkgConfig::LIBPQ PkgConfig::MARIADB PkgConfig::ODBC PkgConfig::SIMDJSON PkgConfig::SQLITE
             PkgConfig::ICU PkgConfig::XXHASH OpenSSL::SSL nlohmann_json::nlohmann_json LibXml2::LibXml2 ZLIB::ZLIB)
