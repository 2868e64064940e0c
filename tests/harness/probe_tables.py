"""Tables that any source takes, for tests of what happens between the gateway and a source."""

ONE_ROW = "CREATE TABLE t (id bigint PRIMARY KEY, n int); INSERT INTO t VALUES (1, 10);"
LOOKUP = "SELECT n FROM s.t WHERE id = 1"
DIGITS = "CREATE TABLE d (n int); INSERT INTO d VALUES " + ", ".join(f"({n})" for n in range(100)) + ";"
# `endless` streams rows for minutes, and `slow` takes as long to give its one.
# They join two tables only, since MySQL computes all but the last join before it gives a row.
LONG_VIEWS = f"""{DIGITS}
    CREATE TABLE many AS SELECT a.n FROM d a, d b, d c WHERE c.n < 3;
    CREATE VIEW endless AS SELECT a.n FROM many a, many b;
    CREATE VIEW slow AS SELECT count(*) AS n FROM many a, many b WHERE a.n + b.n > 0;"""
