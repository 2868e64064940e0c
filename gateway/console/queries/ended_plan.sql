SELECT * FROM sys.command_operators WHERE request_id = $1 ORDER BY node_id
