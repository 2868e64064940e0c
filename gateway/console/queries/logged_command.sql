SELECT request_id, user_name, application, band, extract(epoch FROM started) AS started, total_ms, rows, memory,
  spilled, sqlstate, error, sql, plan
FROM sys.commands WHERE request_id = $1 LIMIT 1
