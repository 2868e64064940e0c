-- file modes: default local

-- setup: pg
CREATE TABLE things (id int PRIMARY KEY, price money, host inet, net cidr, flags bit(4), days daterange, stay tstzrange,
  shift tsrange, sizes int4range, stays tstzmultirange, all_days daterange[]);
INSERT INTO things VALUES
  (1, 12.5, '10.1.2.3/24', '10.0.0.0/8', '1010', '[2020-01-31,2021-01-01)', '[2020-07-01 10:00+02,2021-01-01 00:00Z)',
   '(,2020-01-02 03:04:05.5]', '[1,5)', '{[2020-01-01Z,2020-02-01Z), [2020-06-01Z,infinity]}', '{"[2020-01-31,)",NULL}'),
  (2, -1000, 'ab::1', '10.1.0.0/16', '0001', '[2022-01-01,)', 'empty', '[0044-03-15 BC,)', '[4,9)', '{}', '{}'),
  (3, 0.01, '9.0.0.1', '192.168.1.0/24', '1111', 'empty', '(,)', NULL, NULL, NULL, NULL);
INSERT INTO things (id) VALUES (4);

-- setup: my
CREATE TABLE owners (id int PRIMARY KEY, name varchar(10));
INSERT INTO owners VALUES (1, 'ana'), (2, 'bo'), (5, 'cy');

SELECT id, price::numeric, price::numeric(8,1), price * 3, 1.5 * price, price / 7, price / 7.0, price + '1', price - price,
  price / '2', coalesce(price, 0::money)
FROM pg.things

SELECT id % 2, sum(price), min(price), max(price), round(avg(price::numeric), 3) FROM pg.things GROUP BY 1

SELECT id FROM pg.things WHERE price > 5::money

SELECT name, price::numeric, host(host), lower(days) FROM my.owners LEFT JOIN pg.things USING (id)

SELECT name, sum(price::numeric) FROM my.owners JOIN pg.things USING (id) WHERE host << '10.0.0.0/8' GROUP BY 1

SELECT id, host <<= net, net >> '10.1.2.3/32', host(net), abbrev(net), masklen(host), family(host), network(host), host + 2,
  set_masklen(net, 8), net::inet, ~host
FROM pg.things

SELECT id % 2, max(host), host(min(host)), max(net) FROM pg.things GROUP BY 1

-- error: 0A000
SELECT name, max(host) FROM my.owners JOIN pg.things ON things.id > owners.id + random() GROUP BY 1

SELECT host(host) FROM pg.things ORDER BY 1

-- What is compared with a cidr is read as an inet, which may have host bits and may not be abbreviated.
SELECT id, net = '10.0.0.1/8', '10.1.0.5/16' > net, net = '10.0.0.0/8', net BETWEEN '10.0.0.1/8' AND '192.168.1.9/24',
  net = ANY ('{10.0.0.1/8,10.1.0.0/16}'), net IS DISTINCT FROM '10.0.0.1/8'
FROM pg.things

SELECT name, net FROM my.owners JOIN pg.things USING (id) WHERE net >= '10.0.0.1/8' AND net <> '10.0.0.2/8'

SELECT id, net FROM pg.things WHERE net = '10.1.0.0/16'

SELECT id FROM pg.things WHERE net = '10'

SELECT id FROM pg.things WHERE net IN ('10', '192.168.1')

SELECT id, flags::int, length(flags), get_bit(flags, 0) FROM pg.things

SELECT id, lower(days), upper(stay), isempty(days), upper_inf(days), days @> date '2020-06-01', 4 <@ sizes, sizes * '[2,3]',
  days && daterange('2020-12-31', NULL), sizes -|- int4range(id, 3 + id, '[]')
FROM pg.things

SET TimeZone = 'America/Los_Angeles';
SELECT id, stay, stay::text, stays, stay @> timestamptz '2020-07-01 01:00', stay && '[2020-06-01,2020-07-01 01:00]',
  stay = '["Jul 1, 2020 1:00 AM",2020-12-31 16:00)'
FROM pg.things

SET DateStyle = 'SQL, DMY';
SELECT id, days, shift, all_days, days || '', days = '[31/01/2020,01/01/2021)' FROM pg.things

-- error: 0A000
SELECT price * o.id FROM pg.things JOIN my.owners o USING (id)

-- Beside, below and among calls that are not sent to the source.
SELECT price::numeric, (price * 2)::numeric, host::text, to_char(id, 'RN'), to_char(price::numeric, 'RN') FROM pg.things

SELECT to_char(id % 2, 'RN'), sum(price::numeric) FROM pg.things GROUP BY 1

SELECT id FROM pg.things WHERE id < 4 AND (to_char(id, 'FMRN') = 'II' OR host << '10.0.0.0/8')

SELECT id, CASE WHEN id > 1 THEN price / (id - 1) END FROM pg.things

-- A division meets no row that the query keeps from it.
SELECT id, CASE WHEN id > 1 THEN price / (id - 1) > '1' END, CASE WHEN id > 1 THEN (price / (id - 1))::numeric END FROM pg.things

SELECT price / (id - 1) FROM pg.things GROUP BY id, price HAVING id * count(*) > 1

SELECT sum(price / (id - 1)) FILTER (WHERE id > 1) FROM pg.things
