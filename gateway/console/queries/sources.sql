SELECT * FROM sys.sources ORDER BY name
