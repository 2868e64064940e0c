SELECT session_id, state, user_name, application, band, client_address, extract(epoch FROM started) AS started
FROM sys.sessions ORDER BY session_id LIMIT 500
