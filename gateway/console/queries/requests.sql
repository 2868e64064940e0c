SELECT request_id, true AS running, waiting_for, total_ms, user_name, band, backends, memory, left(sql, 300) AS sql
FROM sys.requests ORDER BY request_id LIMIT 500
