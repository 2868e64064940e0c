-- FROM items, joins, subqueries, WITH and set operations.

-- setup: pgc
CREATE TABLE item (id int PRIMARY KEY, k int, name varchar(10), price numeric(8, 2), tags text[]);
INSERT INTO item VALUES (1, 10, 'a', 1.50, '{x,y}'), (2, 10, 'B', 2.25, '{}'), (3, NULL, 'c', NULL, NULL), (4, 30, NULL, 4, '{z}');
CREATE TABLE part (id bigint PRIMARY KEY, item int, k smallint, note text);
INSERT INTO part VALUES (1, 1, 10, 'p'), (2, 1, 20, 'q'), (3, 4, NULL, NULL), (5, 9, 30, 'r');
CREATE TABLE many AS SELECT generate_series(1, 1000) AS n;

SELECT * FROM pgc.item JOIN pgc.part USING (id)

SELECT * FROM pgc.item NATURAL FULL JOIN pgc.part

SELECT k, item.k, part.k, j.k FROM pgc.item RIGHT JOIN pgc.part USING (k) AS j

SELECT j.* FROM (pgc.item a (x) LEFT JOIN (pgc.part b CROSS JOIN (VALUES (1)) c) ON a.x = b.item) j (first)

SELECT * FROM pgc.item a JOIN pgc.item b USING (id, k) FULL JOIN pgc.part c USING (id), (SELECT) nothing

SELECT pgc.item.id, item.*, item::text FROM pgc.item

SELECT i.id, p, p IS NULL, row_to_json(p), (p).note FROM pgc.item i LEFT JOIN (SELECT item, note FROM pgc.part) p ON
  p.item = i.id

SELECT count(p), count(p.*) FROM pgc.item i LEFT JOIN pgc.part p ON p.item = i.id

SELECT (t.r).*, (r).name FROM (SELECT i AS r FROM pgc.item i) t

SELECT i.id, t, n FROM pgc.item i, unnest(tags) WITH ORDINALITY u (t, n)

SELECT i.id, g FROM pgc.item i LEFT JOIN generate_series(2, i.id) g ON true

SELECT * FROM ROWS FROM (generate_series(1, 2), unnest(ARRAY['a', 'b', 'c'])) WITH ORDINALITY

SELECT * FROM unnest(ARRAY[1, 2], ARRAY['a']) u, abs(-1), lower('A') l, upper('a') WITH ORDINALITY v, coalesce(NULL, 2)

SELECT e, e.key, a, a.value FROM json_each('{"a": 1}') e, json_array_elements_text('[1]') a

SELECT * FROM json_to_recordset('[{"a": 1, "b": "x"}]') AS t (a int, b text)

SELECT i.id, l.* FROM pgc.item i, (pgc.part p JOIN LATERAL (SELECT i.id + p.id AS total) l ON total > 3)

SELECT id, (SELECT max(p.id + i.id) FROM pgc.part p WHERE EXISTS (SELECT WHERE p.item = i.id)), ARRAY(SELECT note FROM
  pgc.part WHERE item = i.id ORDER BY id DESC) FROM pgc.item i

SELECT id, k = ANY (SELECT k FROM pgc.part), k <> ALL (SELECT k FROM pgc.part), (id, k) IN (SELECT item, k FROM
  pgc.part), (id, k) > ALL (SELECT 1, 10), name LIKE ANY (SELECT 'a%') FROM pgc.item

SELECT id FROM pgc.item i WHERE (SELECT count(*) FROM pgc.part WHERE item = i.id) BETWEEN 1 AND 2

SELECT nullif((SELECT max(k) FROM pgc.part WHERE item = i.id), 10), CASE (SELECT i.k) WHEN 10 THEN 'a' WHEN 30 THEN 'b'
  END FROM pgc.item i

VALUES (1, 'a', NULL), (2.5, NULL, NULL) ORDER BY column1 DESC LIMIT 1

TABLE pgc.part ORDER BY id

SELECT NULL, 'a', 1 UNION SELECT 1, 'b'::varchar(3), 2.5 UNION ALL SELECT 2::int8, 'c', 3::float8 ORDER BY 1, 2

SELECT name, price FROM pgc.item UNION ALL SELECT name, price FROM pgc.item INTERSECT SELECT 'a'::varchar(10),
  1.5::numeric(8, 2)

SELECT k, k FROM pgc.item EXCEPT ALL SELECT k, k FROM pgc.part EXCEPT SELECT 1, 1

(SELECT id FROM pgc.item ORDER BY k, id LIMIT 1) UNION (SELECT id FROM pgc.part ORDER BY id DESC LIMIT 1) ORDER BY id
  OFFSET 1

WITH a (x) AS (SELECT id, k FROM pgc.item), b AS MATERIALIZED (SELECT x + 1 AS y FROM a), unused AS (SELECT 1 / 0)
  SELECT * FROM a, b, a c WHERE a.x = y AND c.x = y

WITH item AS (SELECT 1 AS id) SELECT * FROM item, (WITH item AS (SELECT id + 1 FROM item) SELECT * FROM item) t

SELECT id, (WITH c AS (SELECT i.k) SELECT a.k + b.k FROM c a, c b) FROM pgc.item i

WITH RECURSIVE a AS (SELECT n FROM b UNION SELECT 9), b (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM b WHERE n < 3)
  SELECT * FROM a

WITH RECURSIVE t (s) AS (SELECT 'a' UNION SELECT left(s || 'b', 3) FROM t) SELECT * FROM t

WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n * 2 + d FROM t, (VALUES (0), (1)) v (d) WHERE n < 4) SEARCH DEPTH
  FIRST BY n SET o SELECT * FROM t ORDER BY o

WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n * 2 + d FROM t, (VALUES (0), (1)) v (d) WHERE n < 4) SEARCH BREADTH
  FIRST BY n SET o SELECT * FROM t ORDER BY o

WITH RECURSIVE t (n) AS (SELECT 0 UNION ALL SELECT (n + 1) % 3 FROM t) CYCLE n SET looped USING path SELECT * FROM t

WITH RECURSIVE t (n) AS (SELECT 0 UNION ALL SELECT * FROM t) SEARCH DEPTH FIRST BY n SET o CYCLE n SET c TO 'y' DEFAULT
  'n' USING p SELECT * FROM t

-- error: 0A000
SELECT * FROM pgc.item FOR UPDATE

SELECT i.id, p.id FROM pgc.item i TABLESAMPLE SYSTEM (100) LEFT JOIN pgc.part p TABLESAMPLE BERNOULLI (1 - 1) USING (id)

-- A row is drawn once, with all its partners.
SELECT count(*) BETWEEN 150 AND 850, min(partners), max(partners) FROM (
  SELECT count(*) AS partners FROM generate_series(1, 3) JOIN pgc.many m TABLESAMPLE BERNOULLI (50) ON true GROUP BY m.n) drawn

SELECT * FROM pgc.item TABLESAMPLE BERNOULLI (100.5)

SELECT * FROM pgc.item TABLESAMPLE BERNOULLI (NULL)

SELECT * FROM pgc.item TABLESAMPLE lottery (5)

WITH rows AS (TABLE pgc.item) SELECT * FROM rows TABLESAMPLE SYSTEM (5)

-- error: 0A000
SELECT * FROM pgc.item TABLESAMPLE SYSTEM (1) REPEATABLE (7)

-- error: 0A000
SELECT ctid FROM pgc.item

-- error: 0A000
SELECT i.xmin FROM pgc.item i

SELECT ctid FROM (TABLE pgc.item) i

-- error: 0A000
SELECT i.to_json FROM pgc.item i

-- error: 0A000
SELECT price(i) FROM pgc.item i

-- error: 0A000
SELECT ROW(1, 'one') UNION ALL SELECT ROW(2, 2)

SELECT pair::text FROM (VALUES (ROW(7, 2.5)), (ROW(NULL, NULL))) v (pair)

SELECT DISTINCT pg_typeof(i)::text, row_to_json(r)::text, i = r, (i::pgc.item).id FROM pgc.item i, pgc.item r (x)

SELECT * FROM json_populate_record(NULL::pgc.part, '{"id": 4}')

SELECT * FROM ROWS FROM (generate_series(1, 3), abs(-1), nullif(1, 1)) WITH ORDINALITY
