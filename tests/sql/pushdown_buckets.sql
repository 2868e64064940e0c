-- The buckets of time and bins of numbers that BI tools group by. tests/conformance/test_steps.py has the awkward values.
-- The rows are wide, so that it pays to group them at the source.

-- source: my
CREATE TABLE sales (id int PRIMARY KEY, at datetime(6), paid timestamp NULL, price decimal(12,2), note varchar(200));
SET time_zone = '+00:00';
INSERT INTO sales SELECT seq, TIMESTAMP '2024-03-01 00:00:00' + INTERVAL seq * 61 SECOND, TIMESTAMP '2024-03-01 00:00:00' + INTERVAL seq MINUTE,
  seq * 0.01 - 50, repeat(md5(seq), 6) FROM seq_1_to_20000;
ANALYZE TABLE sales PERSISTENT FOR ALL;

-- reference: my
CREATE TABLE sales (id int PRIMARY KEY, at timestamp(6), paid timestamptz(0), price decimal(12,2), note varchar(200));
INSERT INTO sales SELECT n, timestamp '2024-03-01' + n * interval '61 s', timestamptz '2024-03-01Z' + n * interval '1 min',
  n * 0.01 - 50, repeat(md5(n::text), 6) FROM generate_series(1, 20000) n;

-- plan has: Source SQL.*DIV 86400000000.*GROUP BY
SELECT floor(extract(epoch FROM at) / 86400) * 86400, sum(price), max(note) FROM my.sales GROUP BY 1 ORDER BY 1

-- An epoch is the same in every zone.
-- plan has: Source SQL.*DIV 86400000000.*GROUP BY
SET TimeZone = 'Asia/Kolkata'; SELECT floor(extract(epoch FROM paid) / 86400) * 86400, sum(price), max(note) FROM my.sales GROUP BY 1 ORDER BY 1

-- plan has: Source SQL.*DIV 604800000000.*GROUP BY
SELECT date_trunc('week', at + interval '1 day') + interval '-1 day', count(*), max(note) FROM my.sales GROUP BY 1 ORDER BY 1

-- plan has: Source SQL.*DAYOFWEEK.*GROUP BY
SELECT (date_trunc('day', at::date) + -extract(dow FROM at) * interval '1 day')::date, sum(price), max(note) FROM my.sales GROUP BY 1

-- plan has: Source SQL.*DIV 2500.*GROUP BY
SELECT floor((price - 0) / 25.0) * 25.0 + 0, count(*), max(note) FROM my.sales GROUP BY 1 ORDER BY 1

-- plan lacks: was not pushed
SELECT count(*) FROM my.sales WHERE at + interval '1 month' < '2024-04-03' AND extract(dow FROM at - interval '5 hours') = 5

-- Days are not all as long outside UTC.
-- plan lacks: Source SQL.*DIV
SET TimeZone = 'America/New_York'; SELECT date_trunc('week', paid + interval '1 day'), count(*), max(note) FROM my.sales GROUP BY 1

-- What reads such a key takes it as the date that it is.
SELECT week::text, week > '2024-03-05', n, rank() OVER (ORDER BY week)
FROM (SELECT date_trunc('week', at + interval '1 day') AS week, count(*) AS n FROM my.sales GROUP BY 1) weeks

SELECT (at + interval '1 day')::date FROM my.sales GROUP BY 1 UNION SELECT at::date FROM my.sales

SELECT s.id, d.n FROM my.sales s JOIN (SELECT (at - interval '1 hour')::date AS day, count(*) AS n FROM my.sales GROUP BY 1) d
ON d.day = s.at::date WHERE s.id % 5000 = 0

-- setup: lite
CREATE TABLE sales (id bigint PRIMARY KEY, at timestamp, price decimal(12,2));
INSERT INTO sales VALUES (1, '2024-03-09 23:59:59.999999', 24.99), (2, '2024-03-10 00:00:00', 25), (3, '1969-12-31 23:59:59.5', -0.01),
  (4, NULL, NULL);

-- plan lacks: was not pushed
SELECT id FROM lite.sales WHERE date_trunc('week', at + interval '1 day') = '2024-03-11' OR floor((price - 0) / 25.0) < 0

-- plan lacks: no exact form
SELECT floor(extract(epoch FROM at) / 300) * 300, floor((price - 0) / 25.0) * 25.0 + 0, date_trunc('week', at + interval '1 day'), count(*)
FROM lite.sales GROUP BY 1, 2, 3
