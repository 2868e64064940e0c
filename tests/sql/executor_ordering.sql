-- file modes: local tiny
-- setup: pgc
CREATE TABLE t AS
SELECT i, nullif(i * 37 % 101 - 50, 7) * 1000000007::bigint AS big, nullif(i % 4, 2) AS k,
  CASE i % 9 WHEN 0 THEN NULL WHEN 1 THEN 'NaN' WHEN 2 THEN '-0' WHEN 3 THEN '-Infinity' WHEN 4 THEN 0
    ELSE (i % 23 - 11) / 7.0::float8 END AS f,
  round((i * 13 % 47 - 20) / 7.0, i % 4) AS n, (i % 7 - 3) * 1e30 AS huge,
  nullif(repeat('prefix é', i % 3 * 11) || left('abcdefghijklmnop', i % 17), 'abc') AS s,
  (repeat('a', i % 3) || repeat(' ', i % 2))::char(4) AS padded, i % 5 * interval '20 days' - i % 3 * interval '1 month' AS span
FROM generate_series(1, 700) i;

SELECT i FROM pgc.t ORDER BY big, i DESC

SELECT i FROM pgc.t ORDER BY k DESC, big NULLS FIRST, i

SELECT i FROM pgc.t ORDER BY f, i

SELECT i FROM pgc.t ORDER BY f DESC NULLS LAST, i

SELECT i FROM pgc.t ORDER BY n DESC, i

SELECT i FROM pgc.t ORDER BY huge, n, i

SELECT i FROM pgc.t ORDER BY s, i DESC

SELECT i FROM pgc.t ORDER BY s DESC, k, i

SELECT i FROM pgc.t ORDER BY padded, span DESC, i

SELECT i, s FROM pgc.t ORDER BY s DESC NULLS LAST, i LIMIT 5

SELECT i FROM pgc.t ORDER BY k, i DESC LIMIT 200 OFFSET 170

SELECT i FROM pgc.t ORDER BY i OFFSET 695

SELECT i FROM pgc.t ORDER BY i LIMIT 0

SELECT i FROM pgc.t ORDER BY i LIMIT NULL OFFSET 800

SELECT i FROM pgc.t ORDER BY i LIMIT 9223372036854775807 OFFSET 698

SELECT big FROM pgc.t ORDER BY big OFFSET 2 FETCH FIRST 7 ROWS WITH TIES

SELECT k FROM pgc.t ORDER BY k DESC FETCH FIRST 3 ROWS WITH TIES

SELECT i FROM pgc.t LIMIT -1

SELECT i FROM pgc.t OFFSET -1

-- Conditionals evaluate an arm only for its own rows.
SELECT i, CASE WHEN k = 0 THEN 'none' WHEN 6 / k = 2 THEN s ELSE (6 / k)::text END, coalesce(k, big, 1 / (i % 4 - 1)),
  k <> 0 AND 6 / k > 2, k = 0 OR 6 / k > 2
FROM pgc.t WHERE i < 30 ORDER BY i

SELECT i, k IN (0, 3), k IN (0, NULL), k NOT IN (1, i % 4, 9), n IN (1, 2.0, -1.00), k = ANY ('{}'), k <> ALL ('{1,NULL}'),
  k < ANY (ARRAY[1, NULL]), k >= ALL (ARRAY[i % 2, 1]), s LIKE ANY ('{%b,p%}'), k = ANY (NULL::int[])
FROM pgc.t WHERE i < 30 ORDER BY i
