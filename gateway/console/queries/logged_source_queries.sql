SELECT * FROM sys.source_commands WHERE request_id = $1 ORDER BY query_id LIMIT 100
