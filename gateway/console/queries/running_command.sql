SELECT request_id, user_name, application, band, extract(epoch FROM started) AS started, total_ms, rows, memory,
  true AS running, waiting_for, sql
FROM sys.requests WHERE request_id = $1
