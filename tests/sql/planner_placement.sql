-- The costed choices, on tables large enough for them to matter.

-- setup: pg
CREATE TABLE sale (id int PRIMARY KEY, shop_id int NOT NULL, region int NOT NULL, item int NOT NULL, amount numeric(8,2), day date, note text);
INSERT INTO sale SELECT g, g % 500, g % 4, g % 20011, g % 1000 / 10.0, DATE '2020-01-01' + g % 700, repeat(md5(g::text), 6) FROM generate_series(1, 120000) g;
CREATE INDEX ON sale (shop_id);
CREATE INDEX ON sale (region, item);
CREATE TABLE device (id int PRIMARY KEY, address inet);
INSERT INTO device VALUES (1, '10.0.0.1'), (2, '9.0.0.0/8'), (3, NULL);
CREATE TABLE review (shop_id int NOT NULL, body text);
INSERT INTO review SELECT g % 500, repeat(md5(g::text), 55) FROM generate_series(1, 8000) g;
SET default_statistics_target = 500;  -- reads every row, so that the plans do not depend on a sample
ANALYZE sale, review;

-- source: my
CREATE TABLE shop (id int PRIMARY KEY, city varchar(20) NOT NULL, size int NOT NULL);
INSERT INTO shop SELECT seq, concat('city', seq % 5), seq * 7 % 500 FROM seq_0_to_499;
CREATE TABLE visit (id int PRIMARY KEY, sale_id int NOT NULL, day date NOT NULL, KEY (sale_id));
INSERT INTO visit SELECT seq, seq * 2, DATE '2020-01-01' + INTERVAL seq % 90 DAY FROM seq_1_to_50000;
ANALYZE TABLE shop, visit PERSISTENT FOR ALL;

-- reference: my
CREATE TABLE shop (id int PRIMARY KEY, city varchar(20) NOT NULL, size int NOT NULL);
INSERT INTO shop SELECT g, 'city' || g % 5, g * 7 % 500 FROM generate_series(0, 499) g;
CREATE TABLE visit (id int PRIMARY KEY, sale_id int NOT NULL, day date NOT NULL);
INSERT INTO visit SELECT g, g * 2, DATE '2020-01-01' + g % 90 FROM generate_series(1, 50000) g;

-- file modes: default

-- plan has: Dependent Join
SELECT s.id, s.amount FROM pg.sale s JOIN my.shop h ON h.id = s.shop_id WHERE h.size = 14

-- plan has: (?s)Dependent Join.*Dependent Join
SELECT v.id FROM my.shop h JOIN pg.sale s ON h.id = s.shop_id JOIN my.visit v ON v.sale_id = s.id WHERE h.size = 14

-- plan has: Dependent Anti Join
SELECT h.id FROM my.shop h WHERE size < 5 AND NOT EXISTS (SELECT FROM pg.sale s WHERE s.shop_id = h.id AND amount > 90)

-- plan has: sum\(.*GROUP BY
SELECT city, sum(amount), avg(amount), count(*) FROM pg.sale s JOIN my.shop h ON h.id = s.shop_id GROUP BY city

-- plan has: unnest
SELECT city, sum(length(body) * size) FROM pg.review r JOIN my.shop h ON h.id = r.shop_id GROUP BY city

-- plan has: GROUP BY
SELECT h.id, count(*), count(s.id), min(s.day) FROM my.shop h LEFT JOIN pg.sale s ON h.size = s.shop_id + 250 GROUP BY h.id

-- plan has: (?s)GROUP BY.*GROUP BY
SELECT day, count(*) FROM (SELECT day FROM pg.sale UNION ALL SELECT day FROM my.visit) days GROUP BY day

-- plan has: GROUP BY
SELECT to_char(day + INTERVAL '1 month', 'YYYY-Q'), count(*) FROM my.visit GROUP BY 1

-- plan has: first try
SELECT s.id, v.day FROM pg.sale s JOIN my.visit v ON v.sale_id = s.id ORDER BY s.id DESC LIMIT 7 OFFSET 2

-- The first rows have no match, so the first try falls short.
-- plan has: In Blocks
SELECT s.id, v.day FROM pg.sale s JOIN my.visit v ON v.sale_id = s.id ORDER BY s.id DESC LIMIT 3

-- plan has: first try
SELECT s.id, v.day FROM pg.sale s JOIN my.visit v ON v.sale_id = s.id ORDER BY s.id LIMIT 9 OFFSET 4

-- plan has: LIMIT
SELECT EXISTS (SELECT FROM pg.sale s JOIN my.visit v ON v.sale_id = s.id)

SELECT s.shop_id, v.id FROM pg.sale s JOIN my.visit v ON v.sale_id = s.id ORDER BY s.shop_id, v.id DESC LIMIT 300

-- plan has: "note".*<keys
SELECT s.id, s.note FROM pg.sale s JOIN my.visit v ON v.sale_id = s.id ORDER BY s.amount + v.id % 7 DESC, s.id LIMIT 5

-- plan has: Row By Row
SELECT id FROM pg.sale WHERE id > (SELECT max(sale_id) + 19990 FROM my.visit)

-- plan has: Shared Scan
SELECT day FROM pg.sale WHERE id < 99 EXCEPT SELECT day FROM my.visit WHERE sale_id > 7 UNION ALL SELECT min(day) + 1 FROM (SELECT day FROM pg.sale WHERE id = 500 INTERSECT SELECT day FROM my.visit WHERE sale_id > 7) none

-- source plan has: sale_region_item_idx
SELECT id FROM pg.sale WHERE item = 77

-- plan has: (?s)Sort Join.*ORDER BY.*ORDER BY
/*+ SET(hash_joins, 'off'), SET(nested_joins, 'off') */ SELECT sum(s.amount * v.id) FROM pg.sale s JOIN my.visit v ON v.sale_id = s.id

-- modes: default local
SELECT d.address::text, h.city FROM pg.device d JOIN my.shop h USING (id) WHERE d.address > '9.1.1.1' OR h.size = 14

-- error: 0A000
SELECT d.id FROM pg.device d JOIN my.shop h USING (id) ORDER BY d.address, h.size

-- setup: pg my
CREATE TABLE pairs (a int, b int, PRIMARY KEY (a, b));
INSERT INTO pairs WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) SELECT i % 7, i FROM n

-- A long list of keys with two columns.
SELECT count(*), sum(r.b) FROM pg.pairs l JOIN /*+ MAKEDEP */ my.pairs r USING (a, b)

-- setup: lite
CREATE TABLE kinds (id integer PRIMARY KEY, label text);
INSERT INTO kinds VALUES (0, 'even'), (1, 'odd');
CREATE TABLE things (kind integer);
INSERT INTO things WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT i % 2 FROM n

-- A column without statistics is taken to refer to the key that it is joined with.
-- plan has: ^[^\n]* rows=3000\b
SELECT label FROM lite.things JOIN lite.kinds ON kind = id

-- Totals of one table come from one pass, unless an index serves one of them.
-- plan lacks: (?s)\bsale\b.*\bsale\b
SELECT (SELECT count(*) FROM pg.sale WHERE amount > 90), (SELECT avg(amount) FROM pg.sale WHERE day > '2021-11-01'),
       (SELECT count(*) FILTER (WHERE 100 / amount > 2) FROM pg.sale WHERE amount = 1), (SELECT max(day) FROM pg.sale WHERE amount < 0)

-- plan lacks: (?s)\bvisit\b.*\bvisit\b
SELECT * FROM (SELECT count(*) AS n FROM my.visit WHERE day < '2020-02-01') early, (SELECT count(*) AS n FROM my.visit) every, lite.kinds
WHERE early.n < every.n AND kinds.id < early.n

-- plan has: (?s)\bsale\b.*\bsale\b
SELECT (SELECT count(*) FROM pg.sale WHERE id < 10), (SELECT sum(amount) FROM pg.sale WHERE shop_id = 7)

-- setup: pg
CREATE TABLE calendar AS SELECT g AS id, 1900 + g / 365 AS year, g % 7 AS weekday FROM generate_series(0, 365 * 200 - 1) g;
CREATE TABLE shipment AS SELECT 365 * 120 + g % 1460 AS day_id FROM generate_series(1, 14600) g;
ANALYZE calendar, shipment

-- A filter on a calendar's years aims at those that its facts have: a quarter of the rows, not one in 200.
-- plan has: ^[^\n]* rows=[2-4]\d\d\d\b
SELECT day_id FROM pg.shipment JOIN pg.calendar ON id = day_id WHERE year = 2021

-- plan has: ^[^\n]* rows=[12]\d\d\d\b
SELECT day_id FROM pg.shipment JOIN pg.calendar ON id = day_id WHERE weekday = 3

-- A pivot's conditions read the small table, and its values are still summed at the big one's source.
-- plan has: Source SQL: .*sum\(.*GROUP BY
SELECT size % 3, sum(CASE WHEN city = 'city1' THEN amount ELSE 0 END), sum(CASE WHEN city = 'none' THEN amount ELSE 0.000 END),
       sum(CASE city WHEN 'city2' THEN 1 WHEN 'city3' THEN item END), count(CASE WHEN size > 490 THEN 0 END),
       count(*) FILTER (WHERE city = 'city4'), avg(amount) FILTER (WHERE size < 0), max(CASE WHEN size < 9 THEN day END)
FROM pg.sale JOIN my.shop ON shop.id = shop_id GROUP BY 1

SELECT city, count(*) FILTER (WHERE size > 100), sum(CASE WHEN size > 100 THEN amount ELSE 0 END), sum(CASE WHEN size > 100 THEN 1 ELSE 0 END)
FROM my.shop LEFT JOIN pg.sale ON shop.id = shop_id + 250 GROUP BY 1

-- Each branch of a union is grouped before the join.
-- plan has: (?s)Source SQL: [^\n]*GROUP BY.*Source SQL: [^\n]*GROUP BY
SELECT year, count(*), sum(n)
FROM (SELECT shop_id AS day_id, item AS n FROM pg.sale UNION ALL SELECT day - DATE '2020-01-01', id FROM my.visit) facts
JOIN pg.calendar ON calendar.id = day_id GROUP BY 1

-- The product would overflow for the rows that the condition keeps from it.
SELECT sum(CASE WHEN size < 0 THEN item * 1000000 END), sum(item * 1000000) FILTER (WHERE size < 0) FROM pg.sale JOIN my.shop ON shop.id = shop_id

-- An average of negative zeros is 0, though their sum is -0.
-- plan has: Source SQL: .*sum\(
SELECT city, avg(-((region - region)::float8))::text FROM pg.sale JOIN my.shop ON shop.id = shop_id GROUP BY 1

-- The totals of a union's empty branches are no rows to a constant.
SELECT sum(0), sum(id) FROM (SELECT id FROM pg.sale WHERE id <> id + 0 UNION ALL SELECT id FROM my.visit WHERE id <> id + 0) neither

SELECT count(DISTINCT 1), sum(id) FROM (SELECT id FROM pg.sale WHERE id <> id + 0 UNION ALL SELECT id FROM my.visit WHERE id <> id + 0) neither

-- The division that two totals share stays behind the guard of each.
SELECT (SELECT count(*) FROM pg.sale WHERE region <> 0 AND item / region > 5), (SELECT count(*) FROM pg.sale WHERE region * 2 > 2 AND item / region > 5)
