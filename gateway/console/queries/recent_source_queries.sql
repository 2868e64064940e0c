SELECT * FROM sys.recent_source_commands WHERE request_id = $1 ORDER BY query_id
