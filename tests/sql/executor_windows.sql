-- file modes: local tiny
-- setup: pgc
CREATE TABLE t AS
SELECT i, nullif(i % 3, 2) AS p, nullif(i * 7 % 23, 5) AS k, nullif(i * 5 % 13, 6) AS v, chr(97 + i % 26) AS s,
  CASE i % 11 WHEN 0 THEN 'NaN' WHEN 1 THEN 'Infinity' WHEN 2 THEN '-Infinity' WHEN 3 THEN NULL ELSE i % 17 / 4.0 END AS n,
  date '2024-01-25' + i * 3 % 70 AS d, time '22:00' + i % 9 * interval '20 minutes' AS clock
FROM generate_series(1, 400) i;

SELECT i, row_number() OVER (PARTITION BY p ORDER BY k, i), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w,
  cume_dist() OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k DESC)

SELECT i, ntile(7) OVER w, ntile(1000) OVER w, ntile(NULL) OVER w, lag(s) OVER w, lead(v, 2) OVER w, lag(s, v - 5, 'none') OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY i)

SELECT i, rank() OVER w, dense_rank() OVER w FROM pgc.t WINDOW w AS (PARTITION BY k ORDER BY p DESC)

SELECT ntile(0) OVER () FROM pgc.t

SELECT nth_value(i, 0) OVER () FROM pgc.t

SELECT i, sum(v) OVER (), count(*) OVER (PARTITION BY k), avg(v) OVER (ORDER BY k), max(s) OVER (PARTITION BY p ORDER BY i)
FROM pgc.t

SELECT i, row_number() OVER () FROM (SELECT i FROM pgc.t ORDER BY k, i) sorted

SELECT sum(v) OVER () FROM pgc.t WHERE i < 0

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w,
  string_agg(s, '') OVER w, first_value(i) OVER w, last_value(i) OVER w, nth_value(s, 3) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY i ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w,
  string_agg(s, '') OVER w, first_value(i) OVER w, last_value(i) OVER w, nth_value(s, 3) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY i ROWS BETWEEN 90 PRECEDING AND 3 PRECEDING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w,
  string_agg(s, '') OVER w, first_value(i) OVER w, last_value(i) OVER w, nth_value(s, 3) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w,
  string_agg(s, '') OVER w, first_value(i) OVER w, last_value(i) OVER w, nth_value(s, 3) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY i ROWS BETWEEN 5 FOLLOWING AND 2 FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w,
  string_agg(s, '') OVER w, first_value(i) OVER w, last_value(i) OVER w, nth_value(s, 3) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY i ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w,
  string_agg(s, '') OVER w, first_value(i) OVER w, last_value(i) OVER w, nth_value(s, 3) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY i ROWS BETWEEN 40 PRECEDING AND 9223372036854775000 FOLLOWING EXCLUDE CURRENT ROW)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k GROUPS BETWEEN 2 FOLLOWING AND 9 FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k GROUPS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k GROUPS BETWEEN 3 PRECEDING AND 1 PRECEDING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k RANGE BETWEEN 3 PRECEDING AND 2 FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k DESC RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k NULLS FIRST RANGE BETWEEN 1 FOLLOWING AND 9223372036854775807 FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k RANGE BETWEEN CURRENT ROW AND CURRENT ROW EXCLUDE CURRENT ROW)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY n RANGE BETWEEN 0.5 PRECEDING AND 0.25 FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY n DESC RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' PRECEDING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY n::float8 RANGE BETWEEN 'Infinity' FOLLOWING AND 'Infinity' FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY n::float4 DESC RANGE BETWEEN 0.5 PRECEDING AND 1 FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY d RANGE BETWEEN '1 month' PRECEDING AND '36 hours' FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY d::timestamptz DESC RANGE BETWEEN '2 days' PRECEDING AND CURRENT ROW)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY clock RANGE BETWEEN '30 minutes' PRECEDING AND '3 hours' FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY clock::timetz RANGE BETWEEN '20 minutes' PRECEDING AND '20 minutes' FOLLOWING)

SELECT i, count(*) OVER w, sum(v) OVER w, sum(60 / v) FILTER (WHERE v <> 0) OVER w
FROM pgc.t WINDOW w AS (PARTITION BY p ORDER BY k * interval '10 days' RANGE BETWEEN '1 month' PRECEDING AND CURRENT ROW)

SELECT count(*) OVER (ORDER BY k ROWS -1 PRECEDING) FROM pgc.t

SELECT count(*) OVER (ORDER BY k ROWS NULL PRECEDING) FROM pgc.t

SELECT count(*) OVER (ORDER BY k RANGE -1 PRECEDING) FROM pgc.t

-- error: 0A000
SELECT sum(1) OVER (ROWS (SELECT 1) PRECEDING)

-- error: 0A000
SELECT (SELECT sum(1) OVER (ROWS n PRECEDING)) FROM generate_series(1, 2) n
