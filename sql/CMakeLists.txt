find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

sluice_layer(${PG_QUERY_LIBRARY} PkgConfig::XXHASH)
sluice_embed(sluice_sql postgresql_function_lists binding/types/postgresql_functions.txt)
