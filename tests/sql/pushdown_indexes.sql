-- What must reach a source's index, although the source's own comparison differs from PostgreSQL's.

-- source: my mysql
CREATE TABLE digits (d int);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE people (id int PRIMARY KEY, name varchar(20), old varchar(20) CHARACTER SET latin1,
  code varchar(20) COLLATE utf8mb4_bin, born date NOT NULL, score int, serial int unsigned,
  KEY by_name (name), KEY by_old (old), KEY by_code (code), KEY by_born (born), KEY by_score (score), KEY by_serial (serial));
INSERT INTO people SELECT n, concat(IF(n % 2, 'name', 'NAME'), n DIV 2), concat('é', n), concat('c', n),
  IF(n % 1000 = 7, '0000-00-00', DATE '2000-01-01' + INTERVAL n DAY), nullif(n, 5), n
FROM (SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d AS n FROM digits a, digits b, digits c, digits e) numbers;
ANALYZE TABLE people;

-- reference: my mysql
CREATE TABLE people AS SELECT n AS id, (CASE n % 2 WHEN 1 THEN 'name' ELSE 'NAME' END || n / 2)::varchar(20) AS name,
  ('é' || n)::varchar(20) AS old, ('c' || n)::varchar(20) AS code,
  CASE WHEN n % 1000 <> 7 THEN DATE '2000-01-01' + n END AS born, nullif(n, 5) AS score, n::bigint AS serial
FROM generate_series(0, 9999) n;

-- source plan has: (ref|range) by_name by_name
-- plan lacks: Filter
SELECT id FROM {a}.people WHERE name = 'name21'

-- source plan has: range by_name by_name
-- plan lacks: Filter
SELECT id FROM {a}.people WHERE name IN ('name21', 'NAME22', 'Name23', '😀')

-- source plan has: range by_name by_name
-- plan lacks: Filter
SELECT id FROM {a}.people WHERE name LIKE 'name12%'

-- source plan has: range by_name by_name
SELECT id FROM {a}.people WHERE starts_with(name, 'NAME123')

-- sources: my
-- source plan has: range by_code by_code
SELECT id FROM {a}.people WHERE code LIKE 'c12%'

-- source plan has: range by_old by_old
SELECT id FROM {a}.people WHERE old IN ('é12', 'e13', '日本')

-- source plan has: (ref|range) by_serial by_serial
SELECT id FROM {a}.people WHERE serial = 77

-- source plan has: ref by_name by_name
-- plan lacks: Hash Join
SELECT l.id, r.id FROM {a}.people l JOIN {a}.people r ON l.name = r.name WHERE l.id < 4

-- plan has: SUM\(.*COUNT\(
SELECT avg(score) FROM {a}.people

-- Zero dates are NULL, and lie below every range.
-- source plan has: range by_born by_born
-- plan lacks: Filter
SELECT id FROM {a}.people WHERE born < '2000-01-20'

-- source plan has: optimized away
SELECT min(born), max(born) FROM {a}.people

-- source plan has: optimized away
SELECT max(born), min(serial) FROM {a}.people

-- source plan has: by_born by_born
SELECT id FROM {a}.people WHERE born IS NULL

-- source plan has: by_born by_born
-- source plan lacks: t1 (ALL|None ALL)
SELECT id, born FROM {a}.people ORDER BY born DESC, id DESC LIMIT 12

-- source plan lacks: t1 (ALL|None ALL)
SELECT id, born FROM {a}.people ORDER BY born LIMIT 5 OFFSET 5

-- source plan lacks: t1 (ALL|None ALL)
SELECT id, name FROM {a}.people ORDER BY score LIMIT 7

-- setup: pg
CREATE TABLE people AS SELECT n AS id, 'name' || n AS name FROM generate_series(1, 20000) n;
CREATE INDEX by_name ON people (name);
ANALYZE people;

-- Equality needs no other collation.
-- source plan has: by_name
-- plan lacks: COLLATE
SELECT id FROM pg.people WHERE name IN ('name7', 'Name8')

-- plan has: COLLATE "C". LIMIT 3
SELECT name FROM pg.people ORDER BY name LIMIT 3

-- source: lite
CREATE TABLE events (id integer PRIMARY KEY, at datetime, who text COLLATE NOCASE, tag text, size int);
CREATE INDEX by_at ON events (at);
CREATE INDEX by_who ON events (who);
CREATE INDEX by_tag ON events (tag);
CREATE INDEX by_size ON events (size);
INSERT INTO events VALUES (1, '2024-01-10T08:00', 'Ann', 'ab', 3), (2, '2024-01-10 09:00:00.5', 'ann', 'Ab', NULL),
  (3, '2024-01-11', 'Bo', 'ac', 1);

-- reference: lite
CREATE TABLE events (id bigint, at timestamp, who text, tag text, size bigint);
INSERT INTO events VALUES (1, '2024-01-10T08:00', 'Ann', 'ab', 3), (2, '2024-01-10 09:00:00.5', 'ann', 'Ab', NULL),
  (3, '2024-01-11', 'Bo', 'ac', 1);

-- source plan has: SEARCH .* by_at
SELECT id FROM lite.events WHERE at BETWEEN '2024-01-10 08:30' AND '2024-01-11'

-- source plan has: SEARCH .* by_who
SELECT id FROM lite.events WHERE who = 'ann'

-- source plan has: SEARCH .* by_tag
SELECT id FROM lite.events WHERE tag LIKE 'a%'

-- source plan has: by_size
-- source plan lacks: TEMP B-TREE
SELECT id FROM lite.events ORDER BY size LIMIT 2
