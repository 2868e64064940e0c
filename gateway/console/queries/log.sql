-- The view gives the latest first, so without an ORDER BY only the end of the log is read.
SELECT request_id, extract(epoch FROM started) AS started, sqlstate, total_ms, rows, user_name, band, left(sql, 300) AS sql
FROM sys.commands
WHERE ($1 = '' OR user_name = $1) AND strpos(coalesce(band, ''), $2) > 0 AND strpos(lower(sql), lower($3)) > 0
  AND started BETWEEN coalesce(to_timestamp($4), '-infinity') AND coalesce(to_timestamp($5), 'infinity')
  AND (sqlstate IS NOT NULL OR NOT $6)
LIMIT $7
