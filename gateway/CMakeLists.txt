find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(ICU_COMMON REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(LDAP REQUIRED IMPORTED_TARGET ldap lber)
pkg_check_modules(SIMDJSON REQUIRED IMPORTED_TARGET simdjson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)

sluice_layer(Boost::headers OpenSSL::SSL PkgConfig::ICU_COMMON PkgConfig::LDAP PkgConfig::SIMDJSON PkgConfig::SQLITE)
sluice_embed(sluice_gateway demo_sources ${CMAKE_CURRENT_SOURCE_DIR}/commands/demo/*.sql)
sluice_embed(sluice_gateway console_page ${CMAKE_CURRENT_SOURCE_DIR}/console/page/*)
sluice_embed(sluice_gateway console_queries ${CMAKE_CURRENT_SOURCE_DIR}/console/queries/*.sql)

add_executable(sluice main.cpp)
target_compile_definitions(sluice PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice PRIVATE sluice_gateway CLI11::CLI11)

# It runs short queries a tenth faster than the C library's allocator. Sanitizers bring their own.
if(NOT SLUICE_SANITIZE)
  pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(sluice PRIVATE PkgConfig::JEMALLOC)
endif()
