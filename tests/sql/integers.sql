-- Every pair of widths has its own operator and result type.
SELECT s + s, s + i, s + b, i - s, i - i, i - b, b * s, b * i, b * b, s / i, b / s, i % s, -s, +i, @ b, abs(s)
FROM (VALUES (7::int2, -2, 3000000000), (-7::int2, 3, -1), (1::int2, -2147483, 5), (NULL, 1, 1)) t (s, i, b)

SELECT a, b, a / b, a % b, mod(a, b), gcd(a, b), lcm(a, b), a & b, a | b, a # b, ~a
FROM generate_series(-13, 13, 2) a, generate_series(-6, 6) b WHERE b <> 0

SELECT n, 3::int2 << n, -3::int2 >> n, 3 << n, -300 >> n, 3::int8 << n, (-300)::int8 >> n FROM generate_series(-2, 66) n

SELECT (-2147483648)::int4 % -1, (-9223372036854775808)::int8 % -1, gcd(0, 0), lcm(0, 5), gcd((-2147483648)::int4, 6)

SELECT ' 12 '::int2, '+7'::int4, '-0'::int4, '-9223372036854775808'::int8, '007'::int8, E'\t5\n'::int4

SELECT 'yes'::bool, ' OF '::bool, 'tr'::bool, '0'::bool, 5::bool, true::int4, true::text, false::char(3), true::name

SELECT (-1)::oid, '4294967295'::oid::int4, '-2'::oid::int8, 7::int8::oid, 65::"char", 'a'::"char"::int4, '12'::xid

SELECT 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid, '{a0eebc999c0b4ef8bb6d6bb9-bd38-0a11}'::uuid,
  gen_random_uuid()::text ~ '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab]', gen_random_uuid() = gen_random_uuid()

SELECT greatest(1, NULL, 2.5), least('b', 'a', NULL), greatest(NULL::int, NULL), least(1.50, 1.5),
  num_nulls(1, NULL, 'a'::text), num_nonnulls(NULL::int)

SELECT count(*), sum(n) FROM generate_series(10000, -10000, -3) n

SELECT * FROM generate_series(9223372036854775805, 9223372036854775807, 2)

SELECT count(*), sum(n), max(n), min(n) FROM generate_series(1, 60, 0.01) n

-- Errors.
SELECT 32767::int2 + 1::int2

SELECT 2147483647 + 1

SELECT -9223372036854775807 - 2

SELECT 3037000500 * 3037000500

SELECT (-2147483648)::int4 / -1

SELECT abs((-32768)::int2)

SELECT 1 / 0

SELECT 1 % 0

SELECT gcd((-2147483648)::int4, 0)

SELECT lcm(2147483647, 2147483646)

SELECT 40000::int2

SELECT 4294967296::oid

SELECT 200::"char"

SELECT '32768'::int2

SELECT '99999999999999999999x'::int8

SELECT '1.0'::int4

SELECT '+-1'::int4

SELECT ''::int4

SELECT 'o'::bool

SELECT '4294967296'::oid

SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1'::uuid

SELECT * FROM generate_series(1, 2, 0)

SELECT * FROM generate_series(1, 'NaN'::numeric)
