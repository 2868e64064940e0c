-- How literals, operators, functions and constructs get their types, typmods and names.

SELECT 1, -2147483648, 2147483648, -9223372036854775808, 9223372036854775808, 1., .5, 1e3, - -1, 'a', NULL, true

SELECT 'it''s', E'a\tb\'', $$x'y$$, $q$ $$ $q$, U&'d\0061t', N'n', 1 AS "a#$:?.(", 2 AS select, 3 default_, 4 AS DEFAULT

SELECT 1 NOT /* a /* nested */ comment */ IN (2), 'a' NOT /**/ LIKE '--', '/* kept */', 2 NOT /**/ BETWEEN 1 AND 3

SELECT 1::int2 + 1::int8, 1 + 1.5, 1::float4 + 1, 1::float4 * 2::float4, 1.5 + 1::float4, 2 ^ 2, 2.0 ^ 2, '1' + 1, @
  '-1.5'

SELECT 'a' || 'b', 'a' || 1, 1 || 'a', 'a'::varchar || 'b'::char(3), ARRAY[1] || 2.5, ARRAY[1] || '{2}', NULL ||
  ARRAY['a']

SELECT 'a '::char(2) = 'a', 'a '::char(2) = 'a '::text, 'a '::char(2) = 'a '::varchar, 'a'::name = 'a'::text,
  'r'::"char" = 'r'

SELECT 0.1::float4 = 0.1, 16777217 = 16777216::float4, 1::oid = 1, '1'::xid = 1, date '2020-01-01' < timestamp
  '2020-01-01 00:00:01'

SELECT round(4), round(4.5, 0), round('4.5'), abs('-1'), length('abc'::varchar), substr('1234', 3), sqrt(4),
  mod(5::int2, 3::int8)

SELECT int4('12'), text(12), float8(1), date(timestamp '2020-01-02 03:04'), bool('t'), name('x'), pg_catalog.int8(1.6)

SELECT make_interval(days => 2), make_interval(1, weeks := 3), concat(VARIADIC ARRAY['a', 'b']), format('%s-%s',
  VARIADIC '{1,2}'::int[])

SELECT 1 OPERATOR(pg_catalog.+) 2, OPERATOR(pg_catalog.-) 2, 'a' OPERATOR(pg_catalog.~) 'a', 1 OPERATOR(pg_catalog.=)
  ANY ('{1}')

SELECT CASE WHEN true THEN 1 ELSE 2.5 END, CASE WHEN random() < 2 THEN 'a'::varchar(3) ELSE 'b'::varchar(3) END, CASE WHEN random() < 2
  THEN 'a'::varchar(3) END, CASE 1 WHEN 1.0 THEN 'x' END, CASE WHEN random() < 2 THEN 'a'::char(2) ELSE 'b'::varchar END, CASE
  WHEN true THEN NULL END

SELECT coalesce(NULL, 1::int2, 2::int8), coalesce(NULL::varchar(2), 'b'::text), coalesce(NULL, NULL), greatest(1, 2.5,
  NULL), least('b', 'a')

SELECT nullif(1, 2.2), nullif(1::int2, 1::int8), nullif('a'::varchar(3), 'b'), nullif(1.5::numeric(3, 1), 0),
  nullif('1', 1), nullif(1, NULL)

SELECT 1.5::numeric(4, 2)::numeric, 'abc'::varchar(2)::varchar, 1::numeric(5), 15::numeric(2, -1), '1'::interval year,
  '1.55'::interval(1), '1:2'::interval minute to second, '{a}'::_text, 1::float(10), 'a'::character,
  current_timestamp(2) IS NULL

SELECT 1::int, 1::int::text, (SELECT 1 AS x), (SELECT 1 AS x)::text, EXISTS (SELECT), ARRAY[1], ARRAY(SELECT 1), ROW(1),
  (ROW(1, 2)).f2, (ARRAY[1])[1], CASE WHEN true THEN 1 ELSE abs(1) END, 'a' COLLATE "C", date '2020-01-01', trim(' a'),
  extract(year FROM date '2020-01-01')

SELECT x IS TRUE, x IS NOT TRUE, x IS FALSE, x IS NOT FALSE, x IS UNKNOWN, x IS NOT UNKNOWN, NOT x, x AND 't' FROM
  (VALUES (true), (false), (NULL)) t (x)

SELECT x IN (1, 2.5), x NOT IN (1, NULL), x IN ('1', x + 1), x BETWEEN 1 AND 1.5, x NOT BETWEEN SYMMETRIC 3 AND 2, x IS
  DISTINCT FROM 1, x IS NOT DISTINCT FROM NULL FROM (VALUES (1), (2), (NULL)) t (x)

SELECT 1 = ANY ('{1,2}'), 1.5 > ALL (ARRAY[1, NULL]), 1 = ANY (ARRAY[1.0]), 'ab' LIKE ANY (ARRAY['a%']), 'a'::varchar <>
  ALL ('{b}'), 2 = ANY ('1 2'::int2vector), NULL = ANY ('{}'::int[])

SELECT (1, 2) < (1, 3), (1, NULL) < (2, 0), (1, NULL) <= (1, 0), (1, NULL) = (2, 0), (1, 'a') <> (1.0, 'a'), (1, 2) IN
  ((1, 2), (3, 4)), (1, NULL) IS DISTINCT FROM (1, NULL), (1, 2) BETWEEN (1, 1) AND (1, 3)

SELECT (1, NULL) IS NULL, (1, NULL) IS NOT NULL, (NULL, NULL) IS NULL, (1, 2) = (SELECT 1, 2), (1, 2) < (SELECT 1, 2
  WHERE false)

SELECT ARRAY[1, 2.5], ARRAY['a', NULL], ARRAY[[1, 2], [3, 4]], ARRAY[]::int[], ARRAY['1', 2]::int8[],
  ARRAY['abc']::varchar(2)[], ARRAY[ROW(1, 'a'::text)]

SELECT a[2], a[1.6], a[2:], a[:2], a[0], m[2][1], m[2][1:1], ('{"a": [1, 2]}'::jsonb)['a'][1] FROM (SELECT ARRAY[1, 2,
  3] a, ARRAY[[1, 2], [3, 4]] m) t

SELECT 'a' < 'B' COLLATE "en-x-icu", 'a' < 'B', upper('é' COLLATE "C"), (('a' COLLATE "en-x-icu") || '') < 'B', 'a'
  COLLATE pg_catalog."default"

SELECT x, x < 'B' COLLATE "C" FROM (SELECT y COLLATE "en-x-icu" FROM (VALUES ('B'), ('a'), ('c')) v (y)) t (x) ORDER BY
  x

SELECT 'a%' LIKE 'a!%' ESCAPE '!', 'A' ILIKE 'a', 'abc' SIMILAR TO '%(b|d)%', position('b' IN 'abc'), substring('abc'
  FROM 2 FOR 1), overlay('abc' PLACING 'x' FROM 2), timestamp '2020-01-01' AT TIME ZONE 'UTC'

-- A volatile operand is computed once, though CASE and NULLIF use it several times.
SELECT count(CASE floor(random() * 2) WHEN 0 THEN 1 WHEN 1 THEN 1 END), max(nullif(floor(random() * 2), 1)) FROM
  generate_series(1, 300)

-- error: 0A000
SELECT B'101'

-- error: 0A000
SELECT '1'::money

-- error: 0A000
SELECT to_tsvector('a')

SELECT coalesce(NULL::record, ROW(1)), jsonb_extract_path('{"a": 1}', VARIADIC '{a}')

SELECT lower(VARIADIC ARRAY['a'])

SELECT * FROM unnest(ARRAY[ROW(1, 'a'::text)]) AS t (a int, b text)

SELECT x FROM (SELECT 'a' COLLATE "C" x) a JOIN (SELECT 'a' COLLATE "en-x-icu" x) b USING (x)

-- modes: default
PREPARE inferred AS SELECT $1 BETWEEN 1 AND 2.5, $2 GROUP BY $2 ORDER BY $2; EXECUTE inferred('2', 'a')

-- What PostgreSQL has and Sluice lacks is refused, and not called a mistake.
-- error: 0A000
SELECT 'a'::text @@ 'b'::text

-- error: 0A000
SELECT '1' @@ '1'

-- error: 0A000
SELECT r *= r FROM (SELECT 1) r

-- error: 0A000
SELECT acldefault('d', 6171) @> '=c/pg_database_owner'::aclitem

-- error: 0A000
SELECT s FROM (VALUES ('a')) t (s) ORDER BY s USING ~<~

-- error: 0A000
SELECT (t).row_to_json FROM (SELECT 1) t

-- error: 0A000
SELECT t.array_agg FROM (SELECT 1) t

-- error: 0A000
SELECT t.hash_record FROM (SELECT 1) t

-- error: 0A000
SELECT g.abs FROM generate_series(1, 2) g

-- error: 0A000
SELECT (1).text

-- error: 0A000
SELECT NULL::refcursor

-- error: 0A000
SELECT NULL::pg_snapshot[]

SELECT 1 @@ 2

SELECT '{"a": 1}'::jsonb @@ '$.a == 1', '{"a": 1}' @@ '$.a == 1'::jsonpath

SELECT 1 ORDER BY 1 USING ~<~

SELECT 'a' ORDER BY 1 USING ~<=~

SELECT t.abs FROM (SELECT 1) t

SELECT (t).text FROM (SELECT 1) t

SELECT (1).upper
