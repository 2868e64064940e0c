-- How each source's types are seen, at the ends of their ranges.

-- setup: pg
CREATE DOMAIN price AS numeric(8,2);
CREATE DOMAIN dear AS price CHECK (VALUE > 0);
CREATE DOMAIN tags AS varchar(5)[];
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE TABLE scalars (id int, b boolean, s smallint, l bigint, n numeric, r real, f float8, c char(4), v varchar(3), t text,
  raw bytea, d date, tm time(3), tz timetz, ts timestamp(2), z timestamptz, i interval, u uuid, j json, jb jsonb, o oid);
INSERT INTO scalars VALUES
  (1, true, -32768, -9223372036854775808, 'NaN', 'Infinity', '-0', 'a', 'é😀', E'tab\t\\N', '\x00ff', '4713-01-01 BC',
   '24:00', '10:00+05:30', 'infinity', '-infinity', '-1 year 2 days -03:04:05.678', '00000000-0000-0000-0000-00000000000f',
   '{"a":  1}', '{"b": 1.50}', 4294967295),
  (2, false, 32767, 9223372036854775807, 1e40 + 0.125, 0.1, 5e-324, '', '', repeat('long', 200000), '', '5874897-12-31',
   '00:00:00.001', '00:00-12', '2024-02-29 23:59:59.99', '1901-01-01 00:00+03', '0', NULL, 'null', '[]', 0);
INSERT INTO scalars (id) VALUES (3);
CREATE TABLE derived (id int, p dear, ps price[], t tags, m mood, ms mood[], grid int[][], addr inet, spot point);
INSERT INTO derived VALUES (1, 1.5, '{1,NULL}', '{a,"b c"}', 'glad', '{sad,glad}', '[0:1][1:2]={{1,2},{3,4}}', '10.0.0.1', '(1,2)'),
  (2, NULL, '{}', NULL, 'sad', NULL, '{}', NULL, NULL);
CREATE TABLE nothing ();
INSERT INTO nothing DEFAULT VALUES;
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE child () INHERITS (parent);
INSERT INTO parent VALUES (1);
INSERT INTO child VALUES (1);

SELECT * FROM pg.scalars

SELECT id, p, ps::numeric[], t, m::text, ms::text, grid, addr::text, spot::text FROM pg.derived

SELECT id FROM pg.derived ORDER BY m

SELECT count(*) FROM pg.nothing

-- A parent's key does not cover its children's rows.
SELECT DISTINCT id FROM pg.parent

-- source: my mysql
SET sql_mode = '', time_zone = '+02:00';
CREATE TABLE numbers (id int, t tinyint(1), tu tinyint unsigned, s smallint, su smallint unsigned, m mediumint,
  mu mediumint unsigned, iu int unsigned, b bigint, bu bigint unsigned, z int(5) zerofill, y year, d decimal(65,30),
  f float, db double);
INSERT INTO numbers VALUES
  (1, -128, 255, -32768, 65535, -8388608, 16777215, 4294967295, -9223372036854775808, 18446744073709551615, 42, 2155,
   -99999999999999999999999999999999999.5, 1234567.9, 1.7976931348623157e308),
  (2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1901, 0, 0.1, 0.1);
INSERT INTO numbers (id) VALUES (3);
CREATE TABLE strings (id int, c char(4), v varchar(3), l varchar(3) CHARACTER SET latin1, t longtext, e enum('z','a'),
  s set('r','w'), b binary(3), bl longblob, bits bit(10), j json);
INSERT INTO strings VALUES (1, 'a  ', 'é😀', 'é', repeat('long', 200000), 'z', 'w,r', 'a', x'00ff', b'1000000001', '{"a": 1}'),
  (2, '', '', '', repeat('x', 512), 'a', '', '', repeat('y', 513), 0, '[]');
INSERT INTO strings (id) VALUES (3);
CREATE TABLE times (id int, d date NOT NULL, dt datetime(6), ts timestamp(3) NULL, t time(6));
INSERT INTO times VALUES (1, '0001-01-01', '9999-12-31 23:59:59.999999', '2024-01-10 20:00:00.5', '-838:59:59'),
  (2, '0000-00-00', '0000-00-00', '0000-00-00', '100:00:00.000001');

-- reference: my mysql
CREATE TABLE numbers (id int, t smallint, tu smallint, s smallint, su int, m int, mu int, iu bigint, b bigint,
  bu numeric(20), z bigint, y smallint, d numeric(65,30), f real, db float8);
INSERT INTO numbers VALUES
  (1, -128, 255, -32768, 65535, -8388608, 16777215, 4294967295, -9223372036854775808, 18446744073709551615, 42, 2155,
   -99999999999999999999999999999999999.5, 1234567.9, 1.7976931348623157e308),
  (2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1901, 0, 0.1, 0.1);
INSERT INTO numbers (id) VALUES (3);
CREATE TABLE strings (id int, c varchar(4), v varchar(3), l varchar(3), t text, e text, s text, b bytea, bl bytea, bits bytea, j json);
INSERT INTO strings VALUES (1, 'a', 'é😀', 'é', repeat('long', 200000), 'z', 'r,w', '\x610000', '\x00ff', '\x0201', '{"a": 1}'),
  (2, '', '', '', repeat('x', 512), 'a', '', '\x000000', repeat('y', 513)::bytea, '\x0000', '[]');
INSERT INTO strings (id) VALUES (3);
CREATE TABLE times (id int, d date, dt timestamp, ts timestamptz, t interval);
INSERT INTO times VALUES (1, '0001-01-01', '9999-12-31 23:59:59.999999', '2024-01-10 20:00:00.5+02', '-838:59:59'),
  (2, NULL, NULL, NULL, '100:00:00.000001');

SELECT * FROM {a}.numbers

SELECT * FROM {a}.strings

SELECT * FROM {a}.times

SELECT count(d), count(dt), count(ts) FROM {a}.times

-- source: lite
CREATE TABLE loose (id integer PRIMARY KEY, i tinyint, r double, n decimal(6,2), m numeric, v varchar(3), b boolean, d date,
  t datetime, raw blob, anything);
INSERT INTO loose VALUES (1, 9223372036854775807, 1, 1.5, 0.1, 'é😀', 1, '2024-02-29', '2024-01-10T08:00', x'00ff', 12),
  (2, -1, 0.1, 7, 100, '', 0, '0001-01-01', '2024-01-10 08:00:00.25', x'', 'twelve');
INSERT INTO loose (id) VALUES (3);
CREATE VIEW seen AS SELECT id, n, t FROM loose;
CREATE TABLE spelled (t datetime PRIMARY KEY);
INSERT INTO spelled VALUES ('2024-01-10T08:00'), ('2024-01-10 08:00:00');

-- reference: lite
CREATE TABLE loose (id bigint, i bigint, r float8, n numeric(6,2), m numeric, v varchar(3), b boolean, d date, t timestamp,
  raw bytea, anything text);
INSERT INTO loose VALUES (1, 9223372036854775807, 1, 1.5, 0.1, 'é😀', true, '2024-02-29', '2024-01-10T08:00', '\x00ff', '12'),
  (2, -1, 0.1, 7, 100, '', false, '0001-01-01', '2024-01-10 08:00:00.25', '', 'twelve');
INSERT INTO loose (id) VALUES (3);
CREATE VIEW seen AS SELECT id, n, t FROM loose;
CREATE TABLE spelled (t timestamp);
INSERT INTO spelled VALUES ('2024-01-10T08:00'), ('2024-01-10 08:00:00');

SELECT * FROM lite.loose

SELECT * FROM lite.seen

-- Two spellings of one time are two keys to SQLite.
SELECT DISTINCT t FROM lite.spelled
