SELECT * FROM sys.operators WHERE request_id = $1 ORDER BY node_id
