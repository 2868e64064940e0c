find_package(LibXml2 REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

sluice_layer(PkgConfig::RE2 OpenSSL::Crypto LibXml2::LibXml2)

add_executable(function_reference reference/main.cpp)
target_link_libraries(function_reference PRIVATE sluice_functions)
