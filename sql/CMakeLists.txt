find_library(PG_QUERY_LIBRARY pg_query REQUIRED)

sluice_layer(${PG_QUERY_LIBRARY})
sluice_embed(sluice_sql postgresql_function_lists binding/postgresql_functions.txt)
