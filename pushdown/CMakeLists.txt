pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

sluice_layer(PkgConfig::RE2 nlohmann_json::nlohmann_json)
sluice_embed(sluice_pushdown builtin_capability_files ${CMAKE_CURRENT_SOURCE_DIR}/capabilities/*.json)
