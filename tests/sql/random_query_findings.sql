-- Shrunk cases from the differential tester.

-- setup: pg my lite
CREATE TABLE t (id bigint PRIMARY KEY, s varchar(8), f double precision);
INSERT INTO t VALUES (1, 'a', -2.5), (2, NULL, 0), (3, '', -0.25);
CREATE TABLE vacant (id bigint, s varchar(8));

-- The result's type is not the column's, though the source has nothing to convert.
SELECT CAST(id AS integer) FROM {a}.t

-- Zero keeps its sign.
SELECT id, max(f * float8 '0'), max(-f), max(ceil(f)), max(round(f)) FROM {a}.t GROUP BY id

SELECT f * float8 '0' FROM {a}.t

-- A column of a function in FROM is no set-returning call.
SELECT max(element), count(max(element)) OVER () FROM {a}.t, unnest(ARRAY[id, 0]) u (element) GROUP BY id

-- A filter that becomes true while joins are ordered.
SELECT id FROM my.t WHERE 0 < ANY (
  SELECT 1 FROM my.t WHERE s IN (
    SELECT '' FROM pg.t WHERE 0 = ALL (SELECT count(DISTINCT s) FROM pg.vacant WHERE false GROUP BY id)
    INTERSECT ALL SELECT s FROM pg.t))

-- MariaDB keeps a rounded double in a column of 17 digits when it groups.
-- setup: my
CREATE TABLE huge (id bigint PRIMARY KEY, f double precision);
INSERT INTO huge VALUES (1, 1e100), (2, -1e300), (3, 2.5);

SELECT floor(f), ceil(f), round(f), trunc(f), count(*) FROM my.huge GROUP BY 1, 2, 3, 4, id

SELECT float8 '-0', count(*) FROM my.huge GROUP BY 1, id

-- A group key inside a longer AND.
SELECT id > 1 AND f > 0 FROM my.huge GROUP BY 1 HAVING count(*) > 0 AND (id > 1 AND f > 0)

-- setup: pg my lite
CREATE TABLE whole_prices (id bigint PRIMARY KEY, price decimal(12,2) NOT NULL);
INSERT INTO whole_prices VALUES (1, 1.00), (2, 2.50);

-- A column keeps its digits when a conditional around it is folded away.
SELECT array_agg(p ORDER BY id) FROM (SELECT id, coalesce(NULL, price) AS p FROM {a}.whole_prices LIMIT 5) t

SELECT price::numeric FROM {a}.whole_prices

-- The hinted order leaves no two parts that may be joined.
WITH w AS (SELECT 0 AS c FROM pg.whole_prices)
SELECT /*+ JOIN_ORDER((b, e), ((c, a), d)) */ count(*)
FROM w a JOIN lite.whole_prices b ON true LEFT JOIN w c ON true JOIN my.whole_prices d ON b.id = d.id JOIN w e ON e.c = 0
