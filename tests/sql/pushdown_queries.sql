-- Whole queries that one source can run.

-- setup: pg pgc my mysql lite
CREATE TABLE sales (id bigint PRIMARY KEY, shop varchar(10), units int, price decimal(10,2), day date, at timestamp, note text);
INSERT INTO sales VALUES (1,'north',3,1.50,'2024-01-31','2024-01-31 23:30:00','a'), (2,'North',0,2.25,'2024-02-01','2024-02-01 00:00:00','A'),
  (3,'north ',NULL,NULL,NULL,NULL,NULL), (4,'süd',7,-0.05,'2024-02-29','2024-03-10 02:30:00','a '), (5,'sud',2,10.00,'2023-12-31','2023-12-31 12:00:00','a'),
  (6,NULL,5,4.00,'2024-02-01','2024-02-01 08:15:00','b'), (7,'north',1,3.00,'2024-04-01','2024-04-01 09:00:00','b');
CREATE TABLE shops (name varchar(10), region varchar(10), size int);
INSERT INTO shops VALUES ('north','N',1), ('NORTH','n',2), ('süd','S',NULL), (NULL,'X',3);

-- plan has: GROUP BY
SELECT shop, count(*), min(note), max(day) FROM {a}.sales GROUP BY shop

-- plan has: GROUP BY
SELECT note, count(DISTINCT shop), count(*) FILTER (WHERE units > 2) FROM {a}.sales GROUP BY note

-- plan has: ORDER BY .* LIMIT 3
SELECT id, shop FROM {a}.sales ORDER BY shop DESC, id LIMIT 3

-- plan has: GROUP BY
SELECT date_trunc('month', day), count(*) FROM {a}.sales GROUP BY 1

-- plan has (pg pgc my mysql): GROUP BY
SELECT date_trunc('week', at)::date, extract(quarter FROM day), sum(units * price) FROM {a}.sales GROUP BY 1, 2

-- plan has (pg pgc): GROUP BY
SET TimeZone = 'America/New_York'; SELECT date_trunc('day', at::timestamptz), count(*) FROM {a}.sales GROUP BY 1

-- The scale that is shown depends on the rows.
-- plan has (pg pgc my mysql): (?i)sum\(
SELECT shop, sum(CASE WHEN units > 2 THEN price ELSE 0 END), coalesce(sum(price * 1.5), 0) FROM {a}.sales GROUP BY shop

SELECT id, coalesce(price, 0) * 2 + 1.5, CASE WHEN units > 2 THEN NULL WHEN units > 0 THEN 1 ELSE price END FROM {a}.sales

SELECT coalesce(price, 0) AS paid, count(*) FROM {a}.sales GROUP BY 1 ORDER BY 1 LIMIT 4

SELECT max(coalesce(price, 11)), sum(DISTINCT coalesce(price, 0)) FROM {a}.sales

SELECT sum(amount) FROM (SELECT price AS amount FROM {a}.sales WHERE id < 0 UNION ALL SELECT size FROM {a}.shops) amounts

-- plan has: GROUP BY
SELECT CASE WHEN units >= 5 THEN 'many' WHEN shop = 'North' THEN 'Many' END, count(*) FROM {a}.sales GROUP BY 1

-- plan lacks: Filter
SELECT id FROM {a}.sales WHERE 12 / nullif(units, 0) > 3 OR CASE WHEN units = 0 THEN 0 ELSE 10 % units END = 3

SELECT id, 12 / units FROM {a}.sales WHERE id = 2

SELECT avg(price), avg(units) FROM {a}.sales

SELECT shop FROM {a}.sales GROUP BY shop HAVING count(*) > 1 OR shop > 's'

SELECT 1 AS one FROM {a}.sales HAVING count(*) > 1

SELECT 'all' AS label, count(*) FROM {a}.sales WHERE id < 0 GROUP BY 1

SELECT s.id, h.region FROM {a}.sales s JOIN {a}.shops h ON s.shop = h.name

SELECT s.id, h.one, h.region FROM {a}.sales s
LEFT JOIN (SELECT name, 1 AS one, coalesce(region, '?') AS region FROM {a}.shops WHERE size < 3) h ON s.shop = h.name

SELECT s.id, h.region FROM (SELECT * FROM {a}.sales WHERE id < 5) s FULL JOIN {a}.shops h ON s.shop = h.name

SELECT id, shop IN (SELECT name FROM {a}.shops), units > ALL (SELECT size FROM {a}.shops WHERE name = shop) FROM {a}.sales

SELECT id FROM {a}.sales WHERE NOT EXISTS (SELECT 1 FROM {a}.shops WHERE name = shop)

SELECT id, (SELECT region FROM {a}.shops WHERE name = shop) FROM {a}.sales

SELECT id, (SELECT region FROM {a}.shops WHERE size < units) FROM {a}.sales

SELECT shop FROM {a}.sales INTERSECT SELECT name FROM {a}.shops

SELECT shop FROM {a}.sales EXCEPT ALL SELECT name FROM {a}.shops

SELECT DISTINCT ON (shop) shop, id FROM {a}.sales ORDER BY shop, price DESC

SELECT * FROM (SELECT id, rank() OVER (PARTITION BY shop ORDER BY price DESC) AS place FROM {a}.sales) t WHERE place = 1

SELECT id, sum(price) OVER (PARTITION BY note ORDER BY day), count(*) OVER (), min(shop) OVER (ORDER BY id) FROM {a}.sales

SELECT id, sum(units) OVER (ORDER BY day GROUPS 1 PRECEDING EXCLUDE TIES) FROM {a}.sales

SELECT shop, extract(year FROM day), grouping(shop), count(*) FROM {a}.sales GROUP BY ROLLUP (1, 2)

SELECT id FROM (SELECT id, units FROM {a}.sales ORDER BY price, id LIMIT 5) t WHERE units > 0 ORDER BY id DESC OFFSET 1

SELECT day FROM {a}.sales ORDER BY day OFFSET 1 FETCH FIRST 2 ROWS WITH TIES

SELECT id FROM {a}.sales LIMIT -1

-- plan lacks (pg pgc my mysql): Filter
SELECT id FROM {a}.sales WHERE at > day + INTERVAL '8 hours' OR day + units = '2024-03-07' OR day + 3000000 < 'infinity' AND id = 5

-- plan lacks (pg pgc my mysql): Filter
SELECT id FROM {a}.sales WHERE at - INTERVAL '1 day' < day - 1 + INTERVAL '1 min' AND DATE '2024-01-30' + units >= day

SELECT id FROM {a}.sales WHERE day + INTERVAL '1 month' = '2024-02-29' OR DATE 'infinity' - units < day

-- plan has (pg pgc my mysql): GROUP BY
SELECT floor(price / 10) * 10, round(price / 1000, 4), count(*) FROM {a}.sales WHERE price / 100 <> 0.0225 GROUP BY 1, 2

SELECT sum(price / 100), max(price / 10) FROM {a}.sales

-- plan lacks (pgc): Filter
SELECT id FROM {a}.sales WHERE shop ILIKE ANY ('{SÜ%,%H}') AND shop NOT LIKE ALL ('{N%}')

-- Nesting and lists past what a source's parser takes stay in the gateway.
SELECT id FROM {a}.sales
WHERE abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(
  units))))))))))))))))))))))))))))))))))) = 3

-- Keys and rows that travel to the other source.
-- sources: pg my mysql lite
-- modes: default dependent
SELECT l.id, r.id FROM {a}.sales l JOIN {b}.sales r ON l.shop = r.shop AND l.day = r.day AND l.price = r.price

-- sources: pg my mysql lite
SELECT region, count(*), max(day) FROM {a}.shops JOIN /*+ MAKEDEP(JOIN) */ {b}.sales ON name = shop GROUP BY region

-- source: my mysql
CREATE TABLE essays (id int, body longtext);
INSERT INTO essays VALUES (1, concat(repeat('x', 20000), 'b')), (2, concat(repeat('x', 20000), 'a')), (3, concat(repeat('x', 20000), 'b'));

-- reference: my mysql
CREATE TABLE essays (id int, body text);
INSERT INTO essays VALUES (1, concat(repeat('x', 20000), 'b')), (2, concat(repeat('x', 20000), 'a')), (3, concat(repeat('x', 20000), 'b'));

-- These sources sort by the start of a long value only.
SELECT id FROM {a}.essays ORDER BY body, id LIMIT 1

SELECT min(id), count(*) FROM {a}.essays GROUP BY body

SELECT id, row_number() OVER (PARTITION BY body ORDER BY id) FROM {a}.essays

-- setup: pg
CREATE TYPE mood AS ENUM ('sad', 'happy');
CREATE TABLE mixed (id int, m mood, net inet, a text COLLATE "C", b text COLLATE "sv-x-icu", c text);
INSERT INTO mixed VALUES (1, 'happy', '10.0.0.2', 'a', 'B', 'é'), (2, 'sad', '9.0.0.1', 'B', 'B', 'a');

-- plan lacks: Filter|Sort
SELECT id FROM pg.mixed WHERE m > 'sad' OR m IN ('sad') ORDER BY net

-- Two collations of the source meet.
-- plan lacks: Filter
SELECT id, a || c FROM pg.mixed WHERE a < c OR upper(a) = c

SELECT id FROM pg.mixed WHERE b < c
