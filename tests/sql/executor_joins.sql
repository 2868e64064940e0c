-- file modes: default tiny sort tiny-sort dependent chunked
-- setup: pg my
CREATE TABLE l (id integer PRIMARY KEY, k integer, j integer, s varchar(8), n decimal(6,2));
INSERT INTO l VALUES (1, 1, 1, 'a', 1.50), (2, 1, 2, 'A', 2.00), (3, 2, NULL, 'b', NULL), (4, NULL, 1, NULL, 3.25),
  (5, 3, 3, 'c', 1.50), (6, 3, 3, 'c ', 0), (7, 3, 4, '', 7), (8, 9, 9, 'z', 9), (9, NULL, NULL, 'a', 2), (10, 5, 0, 'e', 5);
CREATE TABLE r (id integer PRIMARY KEY, k bigint, j integer, s varchar(8), n decimal(7,3));
INSERT INTO r VALUES (1, 1, 1, 'a', 1.500), (2, 1, NULL, 'a', 2), (3, 1, 5, 'b', 2), (4, 3, 3, 'c', NULL),
  (5, 3, 3, NULL, 0), (6, 3, 7, '', 8), (7, 3, 8, 'y', 8), (8, NULL, 1, 'y', 3.25), (9, NULL, NULL, NULL, 4), (10, 4, 4, 'd', 4),
  (11, 5, 2, 'e', 5), (12, 0, 6, 'f', 6);
CREATE TABLE nothing (k integer, j integer);

SELECT l.id, r.id FROM {a}.l JOIN {b}.r ON l.k = r.k

SELECT l.id, r.id FROM {a}.l JOIN {b}.r ON l.k = r.k AND l.j = r.j

SELECT l.id, r.id, l.s FROM {a}.l JOIN {b}.r ON l.s = r.s

SELECT l.n, r.n FROM {a}.l JOIN {b}.r ON l.n = r.n

SELECT l.id, r.id FROM {a}.l JOIN {b}.r ON l.k IS NOT DISTINCT FROM r.k AND l.j = r.j

SELECT l.id, r.id FROM {a}.l JOIN {b}.r ON l.k + 1 = r.k * 2 AND l.id <> r.id

SELECT l.*, r.* FROM {a}.l LEFT JOIN {b}.r ON l.k = r.k AND l.j < r.j

SELECT l.*, r.* FROM {a}.l RIGHT JOIN {b}.r ON l.k = r.k AND l.j < r.j

SELECT l.*, r.* FROM {a}.l FULL JOIN {b}.r ON l.k = r.k

SELECT l.id, r.id FROM {a}.l FULL JOIN {b}.r ON l.k = r.k AND l.j <> r.j

SELECT count(*) FROM {a}.l, {b}.r

-- Semi and anti joins, with the small input on either side.
SELECT id FROM {a}.l WHERE EXISTS (SELECT FROM {b}.r WHERE l.k = r.k)

SELECT id FROM {a}.r WHERE EXISTS (SELECT FROM {b}.l WHERE l.k = r.k AND l.j <> r.j)

SELECT id FROM {a}.l WHERE NOT EXISTS (SELECT FROM {b}.r WHERE l.k = r.k AND l.j < r.j - 4)

SELECT id FROM {a}.l WHERE NOT EXISTS (SELECT FROM {b}.r, generate_series(1, 50) g WHERE l.k = r.k AND l.j = r.j + g - 50)

SELECT g FROM generate_series(1, 60) g WHERE EXISTS (SELECT FROM {a}.r WHERE r.k = g % 4 AND r.j > g / 7)

-- IN has three values.
SELECT id, k IN (SELECT k FROM {b}.r), k IN (SELECT k FROM {b}.r WHERE k > 0), k IN (SELECT k FROM {b}.nothing) FROM {a}.l

SELECT id, j IN (SELECT j FROM {b}.r WHERE r.k = l.k) FROM {a}.l

SELECT id, j IN (SELECT j FROM {b}.r WHERE r.k = l.k AND r.id <> l.id) FROM {a}.l

SELECT id, j IN (SELECT r.j FROM {b}.r, generate_series(1, 300) WHERE r.k = l.k AND r.id > l.id) FROM {a}.l

SELECT id FROM {a}.l WHERE j NOT IN (SELECT j FROM {b}.r WHERE r.id > l.id + 3)

SELECT id, (k, j) IN (SELECT k, j FROM {b}.r WHERE id <> 9), j > ALL (SELECT j FROM {b}.r WHERE r.k = l.k) FROM {a}.l

-- Scalar subqueries.
SELECT id, (SELECT r.s FROM {b}.r WHERE r.id = l.j) FROM {a}.l

SELECT id, (SELECT r.s FROM {b}.r WHERE r.k = l.k) FROM {a}.l

SELECT id, (SELECT r.s FROM {b}.r WHERE r.k = l.k AND r.j = l.j + 4) FROM {a}.l

-- Inequalities.
SELECT l.id, r.id FROM {a}.l JOIN {b}.r ON l.j < r.j

SELECT l.id, r.id FROM {a}.l LEFT JOIN {b}.r ON l.n BETWEEN r.k AND r.j

SELECT l.id, r.id FROM {a}.l RIGHT JOIN {b}.r ON l.n > r.k AND l.n < r.j

SELECT l.id, r.id FROM {a}.l JOIN {b}.r ON l.k <= r.j AND l.j >= r.k

SELECT l.id, r.id FROM {a}.l LEFT JOIN {b}.r ON l.k = r.k AND r.j BETWEEN l.j AND l.j + 4

SELECT l.id, r.id FROM {a}.l LEFT JOIN {b}.r ON l.j <> 0 AND 12 / l.j < r.j

SELECT id FROM {a}.l WHERE NOT EXISTS (SELECT FROM {b}.r WHERE r.s > l.s)

-- Empty inputs.
SELECT l.id FROM {a}.l JOIN {b}.nothing n ON l.k = n.k

SELECT l.id, n.j FROM {a}.l FULL JOIN {b}.nothing n ON l.k = n.k

SELECT l.id, n.j FROM {a}.nothing n LEFT JOIN {b}.l ON l.k = n.k

SELECT id, (SELECT count(*) FROM {b}.nothing n WHERE n.k = l.k) FROM {a}.l

-- Keys reach a source below an aggregate, and along a chain.
SELECT l.id, c.total FROM {a}.l JOIN (SELECT k, sum(n) AS total FROM {b}.r GROUP BY k) c ON c.k = l.k

SELECT l.id, r.id, m.id FROM {a}.l JOIN {b}.r ON l.k = r.k JOIN {a}.l m ON m.j = r.j WHERE l.id < 6

-- Limits above a join.
SELECT l.id, r.id FROM {a}.l JOIN {b}.r ON l.k = r.k ORDER BY l.k DESC, l.id, r.id LIMIT 4

-- Subqueries that run row by row.
SELECT l.id, t.* FROM {a}.l, LATERAL (SELECT id, s FROM {b}.r WHERE r.k = l.k ORDER BY id LIMIT l.j) t

SELECT n, (SELECT n::text FROM generate_series(1, 3) LIMIT n - 0.5) FROM (VALUES (1.5), (1.50), (1.5)) v(n)

SELECT id, (WITH RECURSIVE t(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM t WHERE i < l.k) SELECT sum(i) FROM t) FROM {a}.l

SELECT id, j IN /*+ NO_UNNEST */ (SELECT j FROM {b}.r WHERE r.k = l.k),
  EXISTS /*+ NO_UNNEST */ (SELECT FROM {b}.r WHERE r.k = l.k),
  /*+ NO_UNNEST */ (SELECT max(n) FROM {b}.r WHERE r.k = l.k) FROM {a}.l
