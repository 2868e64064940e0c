-- Dates and local times outside the range of the type that they are compared with.
SELECT d, t, d < t, d = t, t <= d, d IS NOT DISTINCT FROM t
FROM (VALUES (date '300000-01-01'), ('294277-01-01'), ('294276-12-31'), ('2024-05-05'), ('infinity'), (NULL)) a(d),
  (VALUES (timestamp '294276-12-31 23:59:59.999999'), ('2024-05-05'), ('infinity'), ('-infinity'), (NULL)) b(t)

SET TimeZone = 'Asia/Tokyo';
SELECT d, d < t, d = t, t < d
FROM (VALUES (date '5000000-01-01'), ('294277-01-01'), ('4714-11-24 BC'), ('2024-05-05')) a(d),
  (VALUES (timestamptz '294276-12-31 15:00+00'), ('4714-11-24 00:00+00 BC'), ('2024-05-05'), ('infinity')) b(t)

SET TimeZone = 'Asia/Tokyo';
SELECT timestamp '4714-11-24 BC' < timestamptz '2000-01-01', date '400000-02-02' > timestamp '2000-01-01'

SELECT date '400000-02-02'::timestamp

-- Part of a date beside an abbreviation whose offset has changed over the years.
SELECT '08:10:11 MSK d3'::timetz

-- Numerics on both sides of 18, 19 and 37 digits, with every place of the point within a group of four.
SELECT (sign || left(digits, n) || '.' || substr(digits, 3, s))::numeric, (sign || '0.' || repeat('0', n) || s)::numeric
FROM (VALUES ('1000000000000000000907199254740993000010000'), ('9999999999999999999999999999999999999999999')) a(digits),
  (VALUES (''), ('-')) b(sign), generate_series(0, 4) s, unnest('{1,14,15,17,18,19,20,21,33,34,36,37,38}'::int[]) n

SELECT '{a,NULL,null,"NULL",nulls, b c ,d\,e,"",f }'::text[], '{{1,NULL},{-3,4}}'::int[], '{}'::int[], '1 2'::int2vector

SELECT '{a"b}'::text[]

SELECT '{a,,b}'::text[]

SELECT '{ab'::text[]

SELECT '{0123ABCD-4567-89ef-0011-22334455aAfF}'::uuid, '0123-abcd456789ef0011-2233-4455aaff'::uuid, '\x0aFf 10'::bytea

SELECT '01-23abcd456789ef001122334455aaff'::uuid

SELECT '0123abcd456789ef001122334455aafg'::uuid

SELECT '\x0a1'::bytea

SELECT '\x0 a'::bytea

SELECT i FROM unnest('{1 year -1 mon 1 day -00:00:01.5,-1 day +100:09:08,0,-9 hours,2562047788 hours}'::interval[]) i
