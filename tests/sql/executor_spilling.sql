-- Inputs that are several times the statement's memory.
-- file modes: local small-memory
-- setup: pgc
CREATE TABLE big AS
SELECT i, i * 7919 % 30011 AS k, CASE WHEN i % 3 <> 0 THEN 1 ELSE nullif(i % 9000, 6) END AS skewed, md5(i::text) AS s
FROM generate_series(1, 60000) i;
ANALYZE big;

SELECT md5(string_agg(s, '')) FROM (SELECT s FROM pgc.big ORDER BY k DESC, s OFFSET 59000) sorted

SELECT s FROM pgc.big ORDER BY s LIMIT 3 OFFSET 50000

SELECT count(*), sum(n * length(least)), max(least) FROM (SELECT k, count(*) AS n, min(s) AS least FROM pgc.big GROUP BY k) groups

SELECT i % 3, count(DISTINCT left(s, 20)), count(DISTINCT k), percentile_disc(0.3) WITHIN GROUP (ORDER BY i) FROM pgc.big GROUP BY 1

SELECT count(*), sum(n) FROM (SELECT k, s, count(DISTINCT skewed) AS n FROM pgc.big GROUP BY ROLLUP (k, s)) groups

SELECT count(*), min(s) FROM (SELECT s FROM pgc.big EXCEPT ALL SELECT s FROM pgc.big WHERE k > 99) rest

SELECT count(*), max(a.s || b.s), sum(a.i - b.k) FROM pgc.big a JOIN pgc.big b ON a.k = b.i

SELECT count(*), count(a.s), count(b.s) FROM pgc.big a FULL JOIN pgc.big b ON a.skewed = b.i AND a.s < b.s

SELECT count(*), max(s) FROM pgc.big a WHERE NOT EXISTS (SELECT FROM pgc.big b WHERE a.skewed = b.skewed AND a.s <> b.s)

SELECT found, count(*), max(s) FROM (SELECT s, skewed IN (SELECT nullif(k, 0) * 2 FROM pgc.big) AS found FROM pgc.big) marked GROUP BY found

SELECT sum(r * i), sum(total) FROM (
  SELECT i, rank() OVER (PARTITION BY k % 100 ORDER BY s) AS r, sum(i) OVER (PARTITION BY k) AS total FROM pgc.big) ranked

WITH c AS MATERIALIZED (SELECT i, s FROM pgc.big) SELECT (SELECT max(s) FROM c), (SELECT sum(i) FROM c WHERE s > '8')

SELECT sum(n * k), sum(r), max(s) FROM (
  SELECT k, s, row_number() OVER (ORDER BY s) AS n, dense_rank() OVER (ORDER BY skewed) AS r FROM pgc.big) numbered
