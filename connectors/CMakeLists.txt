find_package(OpenSSL REQUIRED)
pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(MARIADB REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

sluice_layer(PkgConfig::LIBPQ PkgConfig::MARIADB PkgConfig::SQLITE PkgConfig::XXHASH OpenSSL::SSL
             nlohmann_json::nlohmann_json)
