find_library(PG_QUERY_LIBRARY pg_query REQUIRED)

sluice_layer(${PG_QUERY_LIBRARY})
