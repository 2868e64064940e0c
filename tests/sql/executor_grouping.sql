-- file modes: local tiny
-- setup: pg
CREATE TABLE t AS
SELECT i, nullif(i % 5, 3) AS k, nullif(i * 7 % 11, 4) AS v, nullif(chr(97 + i % 3), 'b')::text COLLATE "C" AS s,
  (i % 4 / 2.0)::numeric(4,2) AS n, (i % 3 - 1) * 0.0::float8 AS zero, i % 2 * interval '1 day' AS span
FROM generate_series(1, 40) i;

SELECT k, count(*), count(v), sum(v), avg(n), min(s), max(span) FROM pg.t GROUP BY k

SELECT k, s, n, span, count(*) FROM pg.t GROUP BY k, s, n, span

SELECT count(*) FROM pg.t GROUP BY zero

SELECT count(*) FROM (VALUES (1.5), (1.50), (2), (NULL), (2.0), (NULL)) v(n) GROUP BY n

SELECT count(*), sum(v), array_agg(s) FROM pg.t WHERE i < 0

SELECT k, count(*) FROM pg.t WHERE i < 0 GROUP BY k

SELECT k, sum(100 / v) FILTER (WHERE v <> 0), count(*) FILTER (WHERE i > 100) FROM pg.t GROUP BY k

SELECT k, count(DISTINCT v), sum(DISTINCT n), array_agg(DISTINCT s), string_agg(DISTINCT s, ',' ORDER BY s DESC) FROM pg.t GROUP BY k

SELECT k, array_agg(i ORDER BY v DESC NULLS LAST, i) FILTER (WHERE i % 2 = 0) FROM pg.t GROUP BY k

SELECT array_agg(i) FROM (SELECT i FROM pg.t ORDER BY v, i) sorted

SELECT k, percentile_disc(0.5) WITHIN GROUP (ORDER BY v DESC), rank(5) WITHIN GROUP (ORDER BY v DESC) FROM pg.t GROUP BY k

SELECT k, s, grouping(k, s), count(*), count(DISTINCT v), max(k) FROM pg.t GROUP BY CUBE (k, s)

SELECT k, count(*) FROM pg.t WHERE i < 0 GROUP BY GROUPING SETS ((k), (), ())

SELECT DISTINCT k, s FROM pg.t

SELECT DISTINCT ON (k, s) k, s, i FROM pg.t ORDER BY s, k DESC, i DESC

SELECT count(*) FROM (SELECT DISTINCT ON (k) i FROM pg.t) firsts

-- Set operations.
SELECT k, s FROM pg.t WHERE i < 25 INTERSECT SELECT v, s FROM pg.t

SELECT k FROM pg.t INTERSECT ALL SELECT v FROM pg.t

SELECT v FROM pg.t EXCEPT SELECT k FROM pg.t WHERE i < 3

SELECT k, s FROM pg.t EXCEPT ALL SELECT v, s FROM pg.t

SELECT FROM pg.t EXCEPT ALL SELECT FROM pg.t WHERE i > 2

SELECT k FROM pg.t UNION ALL SELECT v FROM pg.t WHERE i < 0 UNION ALL SELECT 7

-- Shared and recursive results.
WITH c AS MATERIALIZED (SELECT k, sum(v) AS total FROM pg.t GROUP BY k)
SELECT a.k, b.k FROM c a JOIN c b ON a.total < b.total WHERE a.total > (SELECT min(total) FROM c)

WITH c AS MATERIALIZED (SELECT random() AS r FROM pg.t) SELECT count(*) FROM (SELECT r FROM c EXCEPT SELECT r FROM c) d

WITH c AS MATERIALIZED (SELECT 1 / (i - i) AS x FROM pg.t) SELECT x FROM c WHERE false

WITH RECURSIVE reach(node) AS (SELECT 1 UNION SELECT t.v FROM reach JOIN pg.t ON t.i = reach.node) SELECT * FROM reach

WITH RECURSIVE tree(node) AS (SELECT 1 UNION ALL SELECT t.i FROM tree JOIN pg.t ON t.i / 2 = tree.node) SELECT * FROM tree

WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT n FROM endless LIMIT 7

-- Set-returning functions.
SELECT i, generate_series(1, k), generate_series(v, 6) FROM pg.t WHERE i < 9

SELECT count(*), count(a), count(b), sum(a * b), sum(n * a)
FROM ROWS FROM (generate_series(1, 5000), generate_series(1, 3000)) WITH ORDINALITY f(a, b, n)

SELECT i, g.* FROM pg.t LEFT JOIN generate_series(1, t.k) WITH ORDINALITY g ON true WHERE i < 9
