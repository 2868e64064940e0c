SELECT 'héllo'::varchar(2), 'é'::char(3), 'ab  '::char(3)::text, 'ab  '::char(4)::varchar, 'ab  '::varchar::char(6),
  'abc'::char, 'a '::char(2)::name, length(repeat('é', 40)::name), 'xyz'::text::"char", 12345::varchar(3), 1.5::char(5)

SELECT s::int, s::numeric(4, 1), s::float8, s::varchar(1), s::char(4)::int8 FROM (VALUES (' 12'), ('7 '), (NULL)) t (s)

SELECT '1'::text::interval day, '1'::interval day, '2020-01-01 10:00:00.567'::text::timestamp(1),
  '10:00:00.567'::time::time(0), '1 year 2 months 3 days'::interval::interval year

SELECT '{{1,2},{3,NULL}}'::int[]::numeric(3, 1)[], '[0:1]={1.5,2.5}'::numeric[]::int[], '{abc,d}'::text[]::varchar(2)[],
  '{1,2}'::text[]::int8[], ARRAY[1, 2]::text, '{abc}'::text::varchar(2)[], '1 2'::int2vector::int4[], '{}'::int[]::text[]

SELECT ROW(1, 'a b', NULL)::text, '\x01ff'::bytea::text, '{"a": 1}'::text::jsonb, 23::regtype, 'int4'::regtype::oid, 0::regclass

-- Errors.
SELECT true::int8

SELECT 1.5::bool

SELECT current_date::int

SELECT ARRAY[1]::date[]

SELECT ARRAY[70000]::int2[]

SELECT 'x'::text::int

SELECT ('x' || substr(md5('a'), 1, 8))::bit(32)::int, ('x' || md5('b'))::bit(64)::bigint, 'xff'::bit(16)::int,
  'xffffffff'::text::bit(32)::int, 'xffffffff'::text::bit(32)::bigint, '101'::bit(2)::int, 'x'::text::bit(64)::int8,
  NULL::text::bit(3)::int

SELECT 'xg'::text::bit(8)::int

SELECT 'x1'::text::bit(33)::int

SELECT '1'::xid < '2'::xid

SELECT x FROM (VALUES ('1'::xid)) v(x) ORDER BY 1
