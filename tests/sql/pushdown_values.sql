-- Values that the gateway computes for a source, and values that a source would get wrong.

-- setup: pg my mysql lite
CREATE TABLE visits (id bigint PRIMARY KEY, shop int, at timestamp, price double precision, factor double precision);
INSERT INTO visits VALUES (1, 1, '2024-03-10 01:59:59', 0, -1), (2, 1, '2024-03-10 02:30:00', 0, -2), (3, 2, '2024-03-10 03:15:00', 0, -1),
  (4, 2, '2024-11-03 01:30:00', 0, 1), (5, 3, '2024-11-03 02:00:00', 1.5, -2), (6, 3, '2024-07-01 00:00:00', 3, 1), (7, 4, NULL, NULL, 1);

-- A value that fails to compute raises its error only for a row that reaches it.
SELECT id FROM {a}.visits WHERE id < 4 AND CASE WHEN id > 100 THEN at > 'soon'::text::timestamp ELSE true END

SELECT id, CASE WHEN id > 100 THEN current_setting('server_encoding')::int END FROM {a}.visits ORDER BY 2, 1 LIMIT 3

SELECT id FROM {a}.visits WHERE CASE WHEN id > 5 THEN at > 'soon'::text::timestamp ELSE true END

-- MariaDB drops the sign of a zero that it stores or sends. As text, since sums of floats are compared loosely.
-- plan has (my): Source SQL.*SUM
SELECT sum(price * factor)::text FROM {a}.visits WHERE shop = 1

SELECT shop, (sum(price * factor) FILTER (WHERE id <> 4))::text FROM {a}.visits GROUP BY shop ORDER BY sum(price * factor), shop LIMIT 3

SELECT sum(price * factor * 1.234567890123e-300)::text FROM {a}.visits WHERE id = 5 GROUP BY shop ORDER BY sum(price)

SELECT sum(amount)::text FROM (SELECT price * factor AS amount FROM {a}.visits ORDER BY id LIMIT 2) first

SELECT id, (sum(price * factor) OVER (PARTITION BY shop))::text FROM {a}.visits ORDER BY id LIMIT 5

-- MariaDB takes the constant of a merged subquery for never NULL in another subquery.
SELECT v.id FROM {a}.visits v LEFT JOIN (SELECT id, 2 AS floor FROM {a}.visits WHERE shop = 1) first USING (id)
WHERE EXISTS (SELECT FROM {a}.visits later WHERE later.id > first.floor)

-- Outside UTC the bound is converted, and not the column.
-- plan has: Source SQL.*WHERE
SET TimeZone = 'America/New_York'; SELECT id FROM {a}.visits WHERE at >= timestamptz '2024-07-01 04:00+00'

SET TimeZone = 'America/New_York'; SELECT id, at < now() - interval '1 day' FROM {a}.visits WHERE at > timestamptz '2024-03-10 08:00+00'

-- Not so near a change of the clocks.
SET TimeZone = 'America/New_York'; SELECT id FROM {a}.visits WHERE at >= timestamptz '2024-03-10 07:20+00'

SET TimeZone = 'America/New_York'; SELECT id FROM {a}.visits WHERE at <= timestamptz '2024-11-03 05:45+00'

SET TimeZone = 'America/New_York'; SELECT id FROM {a}.visits WHERE at < timestamptz 'infinity'

-- source: my
CREATE TABLE calls (id int, at timestamp NULL);
SET time_zone = '+00:00';
INSERT INTO calls VALUES (1, '2024-07-01 03:59:59'), (2, '2024-07-01 04:00:00'), (3, '2024-07-02 03:59:59'), (4, '2024-07-02 04:00:00'),
  (5, '2024-11-03 05:30:00'), (6, '2024-11-03 06:10:00'), (7, NULL);

-- reference: my
CREATE TABLE calls (id int, at timestamptz);
INSERT INTO calls VALUES (1, '2024-07-01 03:59:59Z'), (2, '2024-07-01 04:00:00Z'), (3, '2024-07-02 03:59:59Z'), (4, '2024-07-02 04:00:00Z'),
  (5, '2024-11-03 05:30:00Z'), (6, '2024-11-03 06:10:00Z'), (7, NULL);

-- plan lacks: was not pushed
SET TimeZone = 'America/New_York'; SELECT id FROM my.calls WHERE at::date = '2024-07-01' OR at::date > '2024-11-02'

-- plan lacks: was not pushed
SET TimeZone = 'America/New_York'; SELECT id FROM my.calls WHERE NOT at::date <> '2024-07-02' OR at::date <= '2024-06-30'

-- plan lacks: was not pushed
SET TimeZone = 'America/New_York'; SELECT id FROM my.calls WHERE at::timestamp < '2024-07-02'

SET TimeZone = 'America/New_York'; SELECT id FROM my.calls WHERE at::timestamp < '2024-11-03 01:20'

-- setup: pg
CREATE TABLE hosts (id int, net cidr);
INSERT INTO hosts VALUES (1, '10.2.0.0/16'), (2, NULL);

-- Only its source can read a literal of a type that the gateway lacks.
SELECT id, coalesce(net, '10.1'), '192.168'::cidr FROM pg.hosts

SELECT id FROM pg.hosts WHERE net IN ('10.2.0.0/16', '10.3.0.0/16') AND net = ANY ('{10.2.0.0/16}') AND net >= '10.0.0.0/8'

-- error: 0A000
SELECT '10.1'::cidr
