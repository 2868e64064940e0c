pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

sluice_layer(PkgConfig::GMP PkgConfig::ICU PkgConfig::XXHASH absl::time)
target_link_libraries(sluice_core PUBLIC fmt::fmt Threads::Threads absl::flat_hash_map absl::flat_hash_set absl::strings)
