-- The select list, grouping, windows, DISTINCT, ordering and limits.

-- setup: pgc
CREATE TABLE item (id int PRIMARY KEY, k int, name varchar(10), price numeric(8, 2), tags text[]);
INSERT INTO item VALUES (1, 10, 'a', 1.50, '{x,y}'), (2, 10, 'B', 2.25, '{}'), (3, NULL, 'c', NULL, NULL), (4, 30, NULL, 4, '{z}');
CREATE TABLE part (id bigint PRIMARY KEY, item int, k smallint, note text);
INSERT INTO part VALUES (1, 1, 10, 'p'), (2, 1, 20, 'q'), (3, 4, NULL, NULL), (5, 9, 30, 'r');

SELECT FROM pgc.item

SELECT id, id, k AS id2 FROM pgc.item ORDER BY id DESC

SELECT -id AS id FROM pgc.item ORDER BY id

SELECT -id AS id FROM pgc.item ORDER BY id + 0 USING >

SELECT k / 20 AS k, count(*) FROM pgc.item GROUP BY k

SELECT k / 20 AS bucket, (k / 20) * 2, 'x' AS label, count(*) + 1 FROM pgc.item GROUP BY bucket, 3 ORDER BY min(id)

SELECT i.*, count(p.id), (SELECT i.name) FROM pgc.item i LEFT JOIN pgc.part p ON p.item = i.id GROUP BY i.id

SELECT k, count(*) FROM pgc.item FULL JOIN pgc.part USING (k) GROUP BY k

SELECT 1 FROM pgc.item HAVING true

SELECT count(*) FROM pgc.item GROUP BY ()

SELECT k, name, grouping(name, k), sum(k) FROM pgc.item GROUP BY ROLLUP (k, name) HAVING grouping(k) = 0 OR count(*) > 1

SELECT k, id, name, count(*) FROM pgc.item GROUP BY k, GROUPING SETS ((id, name), CUBE (name), ())

SELECT k, count(*) FROM pgc.item GROUP BY DISTINCT ROLLUP (k), ROLLUP (k)

SELECT count(*) FROM pgc.item WHERE false GROUP BY GROUPING SETS ((), ())

SELECT x, y, (SELECT x + 1) FROM (SELECT k AS x, k AS y FROM pgc.item) t GROUP BY GROUPING SETS (x, y)

SELECT k IN (SELECT k FROM pgc.part), count(*) FROM pgc.item GROUP BY k IN (SELECT k FROM pgc.part)

SELECT DISTINCT (SELECT max(id) FROM pgc.part WHERE k = i.k) FROM pgc.item i ORDER BY (SELECT max(id) FROM pgc.part
  WHERE k = i.k)

-- An aggregate belongs to the level whose columns it reads.
SELECT k, (SELECT count(*) FROM pgc.part WHERE id < max(i.id)) FROM pgc.item i GROUP BY k

SELECT (SELECT sum(i.id)) FROM pgc.item i

SELECT string_agg(name, ',' ORDER BY -id), array_agg(DISTINCT k ORDER BY k DESC), count(*) FILTER (WHERE k > 10),
  min(name), string_agg(DISTINCT name, '' ORDER BY name) FROM pgc.item

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY price), percentile_disc(ARRAY[0.1, 0.9]) WITHIN GROUP (ORDER BY name
  DESC), mode() WITHIN GROUP (ORDER BY k), rank(10.5, 'a') WITHIN GROUP (ORDER BY k DESC, name) FROM pgc.item

SELECT id, sum(id) OVER w, rank() OVER (p ORDER BY -id), count(*) FILTER (WHERE id > 1) OVER (), lag(price, 1, 0) OVER w
  FROM pgc.item WINDOW p AS (PARTITION BY k), w AS (p ORDER BY id ROWS 1 PRECEDING)

SELECT id, count(*) OVER (ORDER BY price RANGE BETWEEN 1 PRECEDING AND '2' FOLLOWING EXCLUDE CURRENT ROW), count(*) OVER
  (ORDER BY k GROUPS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE TIES) FROM pgc.item

SELECT k, sum(count(*)) OVER (ORDER BY max(id)) FROM pgc.item GROUP BY k ORDER BY rank() OVER (ORDER BY k)

SELECT DISTINCT k, 'x', k FROM pgc.item ORDER BY k DESC NULLS LAST

SELECT DISTINCT ON (k / 100) id FROM pgc.item ORDER BY k / 100, id DESC

SELECT k FROM pgc.item ORDER BY k FETCH FIRST ROW WITH TIES

SELECT id FROM pgc.item ORDER BY id LIMIT (SELECT 1.6) OFFSET '1'

SELECT id FROM pgc.item ORDER BY id LIMIT ALL OFFSET NULL

SELECT generate_series(1, 2), generate_series(1, 3) + 1, generate_series(1, generate_series(1, 2))

SELECT id, unnest(tags) FROM pgc.item ORDER BY id DESC LIMIT 2

SELECT unnest(tags) AS tag, count(*) FROM pgc.item GROUP BY 1 ORDER BY tag

SELECT generate_series(1, count(*)), rank() OVER () FROM pgc.item

SELECT json_each('{"a": 1}'), (json_each_text('{"b": 2, "c": 3}')).*

SELECT sum(n), sum(count(n)) OVER () FROM generate_series(1, 3) n

SELECT percent_rank(NULL, '2') WITHIN GROUP (ORDER BY k, id), pg_typeof('a'), pg_typeof(NULL) FROM pgc.item

-- A varchar that is passed as text is the same expression as its cast.
SELECT upper(name), name::text = 'a', name || 'x', count(*) FROM pgc.item GROUP BY name::text

SELECT DISTINCT upper(name::text) FROM pgc.item ORDER BY upper(name)

SELECT string_agg(DISTINCT name::text, ',' ORDER BY name::text) FROM pgc.item

SELECT 1 AS a, 1 AS b FROM pgc.item GROUP BY GROUPING SETS (1, ())

SELECT DISTINCT ON (k) k, generate_series(1, 2) FROM pgc.item ORDER BY k

-- Alike, but two keys.
SELECT k AS kept, k AS rolled, count(*) FROM pgc.item GROUP BY kept, ROLLUP (rolled)

SELECT k, k, id % 2, id % 2, count(*) FROM pgc.item GROUP BY 1, 2, 3, 4, k

SELECT k, name, rank(k) WITHIN GROUP (ORDER BY id) FROM pgc.item GROUP BY k, ROLLUP (name)

-- error: 0A000
SELECT k, rank(k) WITHIN GROUP (ORDER BY id) FROM pgc.item GROUP BY ROLLUP (k)

-- error: 0A000
SELECT tsquery(name) FROM pgc.item
