# What `cmake --install` puts in place, and the Debian package that CPack makes of the same files.
include(GNUInstallDirs)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

configure_file(${packaging}/sluice.1.in sluice.1 @ONLY)
install(TARGETS sluice)
install(FILES ${PROJECT_BINARY_DIR}/sluice.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${packaging}/sluice.service DESTINATION lib/systemd/system)
install(FILES ${packaging}/sluice.json ${packaging}/haproxy.cfg DESTINATION ${CMAKE_INSTALL_DATADIR}/sluice)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(FILES ${packaging}/debian/copyright TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Sluice maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "federation gateway that looks like one PostgreSQL")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Clients connect to Sluice as to one PostgreSQL 15, and query PostgreSQL,
MariaDB, MySQL, SQLite, ODBC sources, Trino and folders of files together.]])
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, postgresql-client")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/postinst ${packaging}/debian/prerm ${packaging}/debian/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
