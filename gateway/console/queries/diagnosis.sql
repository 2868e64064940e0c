SELECT * FROM sys.diagnose($1::int8)
