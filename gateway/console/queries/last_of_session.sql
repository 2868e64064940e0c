SELECT request_id FROM sys.recent_commands WHERE session_id = $1 ORDER BY 1 DESC LIMIT 1
