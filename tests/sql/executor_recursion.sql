-- Joins in a recursion's step whose other input is the same in every round.
-- file modes: default local tiny tiny-sort small-memory

-- setup: pgc
CREATE TABLE links (id int PRIMARY KEY, next int, weight int);
INSERT INTO links SELECT n, CASE WHEN n < 3000 THEN n + 1 END, nullif(n % 7, 0) FROM generate_series(1, 3000) n;
CREATE TABLE stops (id int, kind int);
INSERT INTO stops VALUES (12, 1), (12, 2), (20, NULL), (NULL, 3), (45, 1);
ANALYZE;

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT next FROM pgc.links JOIN r ON id = n WHERE id < 60) SELECT * FROM r

WITH RECURSIVE r(n, kind) AS (SELECT 1, 0 UNION SELECT n + 1, s.kind FROM r LEFT JOIN pgc.stops s ON s.id = n WHERE n < 50) SELECT * FROM r

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE NOT EXISTS (SELECT FROM pgc.stops WHERE id = n AND kind = 2)) SELECT * FROM r

WITH RECURSIVE r(n, hit) AS (SELECT 1, false UNION ALL SELECT n + 1, n IN (SELECT id FROM pgc.stops) FROM r WHERE n < 22) SELECT * FROM r

WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT l.id FROM r JOIN pgc.links l ON l.id > n AND l.id <= n + 2 WHERE l.id < 40) SELECT * FROM r

WITH RECURSIVE r(n) AS (
  SELECT 1 UNION ALL SELECT b.next FROM (pgc.links a JOIN pgc.links b ON b.id = a.next AND b.id < 50) JOIN r ON a.id = n)
SELECT * FROM r

-- The input differs from one run of the whole recursion to the next.
SELECT s.id, (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT next FROM r JOIN (SELECT * FROM pgc.links WHERE id < s.id) l ON l.id = n)
              SELECT sum(n) FROM r) FROM pgc.stops s

-- And here from round to round.
WITH RECURSIVE r(n, total) AS (
  SELECT 1, 0::bigint UNION ALL
  SELECT n + 1, (SELECT count(*) FROM pgc.stops s JOIN (SELECT * FROM pgc.links WHERE id <= n AND random() >= 0) l ON l.id = s.id) FROM r WHERE n < 22)
SELECT * FROM r

WITH RECURSIVE r(n) AS (
  SELECT 1 UNION ALL (WITH last AS MATERIALIZED (SELECT n FROM r) SELECT a.n + 1 FROM last a JOIN last b USING (n) WHERE a.n < 12))
SELECT * FROM r
