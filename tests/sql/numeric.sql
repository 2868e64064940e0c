-- Values on both sides of 64 and 128 bits, and of the edges of PostgreSQL's groups of four digits.
-- setup: pg
CREATE TABLE edges AS SELECT n FROM
  unnest('{0,0.000,1,-1,0.5,-2.50,3,7.000001,9999,10000,0.0001,0.00009999,123456789.987654321,9223372036854775807,
    -9223372036854775808,9223372036854775808,0.9223372036854775807,1e18,1e-18,-1e37,1e-40,
    99999999999999999999999999999999999999,170141183460469231731687303715884105728.5,NaN,inf,-inf}'::numeric[]) n;

SELECT a.n, b.n, a.n + b.n, a.n - b.n, a.n * b.n, a.n < b.n, a.n = b.n, gcd(a.n, b.n), lcm(a.n, b.n) FROM pg.edges a, pg.edges b

SELECT a.n, b.n, a.n / b.n, a.n % b.n, div(a.n, b.n) FROM pg.edges a, pg.edges b WHERE b.n <> 0

SELECT n, n::text, -n, abs(n), sign(n), ceil(n), floor(n), round(n), trunc(n), scale(n), min_scale(n), trim_scale(n), n::float8
FROM pg.edges

SELECT n, s, round(n, s), trunc(n, s) FROM pg.edges, unnest(ARRAY[-50, -38, -19, -4, -1, 0, 1, 5, 18, 19, 37, 45]) s

-- Equal values meet in a hash table whatever their scales.
SELECT trim_scale(n * f), count(*) FROM pg.edges, unnest('{1,1.0,1.00000000000000000000000000}'::numeric[]) f GROUP BY n * f

SELECT sum(n), avg(n), min(n), max(n), variance(n), stddev_pop(n) FROM pg.edges WHERE abs(n) < 'inf'

SELECT n > 0, sum(n), avg(n), var_pop(n) FROM pg.edges WHERE n <> 'NaN' GROUP BY 1

SELECT n, sqrt(n), ln(n), log(n), log(2, n), n ^ 0.5, n ^ 3, n ^ -2, n ^ -1.25 FROM pg.edges WHERE n > 0

SELECT x, sqrt(x), ln(x), log10(x), log(x + 1, 7.5), exp(x / 500), exp(-x / 100), x ^ 1.7, 1.01 ^ (x / 7), (-x) ^ 5
FROM (SELECT round(n * n * 0.0173 + 0.001, 3 + n % 4) FROM generate_series(0, 1500, 3) n) t (x)

SELECT ln(1 + d), ln(1 - d), log(1 + d, 3), (1 + d) ^ 1000, (1 - d) ^ 12.5 FROM (SELECT ('3e-' || n)::numeric FROM generate_series(1, 40) n) t (d)

SELECT b, e, b ^ e FROM unnest('{NaN,-inf,-2,-1,-0.5,0.5,1,2,inf}'::numeric[]) b, unnest('{NaN,-inf,-3,-2,0,2,3,inf}'::numeric[]) e

SELECT 0.0 ^ 0, 0.0 ^ 2, 0.0 ^ 2.5, 0.5 ^ 17, 2.0 ^ 200, 10.0 ^ -30, 1.000000001 ^ 2000000000, (-1.0) ^ 3000000001,
  0.1 ^ 5000.5, exp(-7000.0), exp(0.0), exp(100.0), ln(1.0), sqrt(0.0), factorial(0), factorial(30)

SELECT ' 1.50 '::numeric, '+.5'::numeric, '5.'::numeric, '1e3'::numeric, '1.234E-2'::numeric, '-0.0'::numeric,
  '000.100'::numeric, '-INF'::numeric, '0e500000'::numeric, length('1e131071'::numeric::text), length('1e-16383'::numeric::text)

SELECT 1.005::numeric(5, 2), (-1.5)::numeric(1), 1250::numeric(3, -2), 0.00123::numeric(2, 4), 'NaN'::numeric(3, 1),
  7::numeric(30, 25), 0::numeric(2, 2), 2.5::int, (-2.5)::int2, 9223372036854775807.4::int8

-- Errors.
SELECT 99.995::numeric(4, 2)

SELECT 0.01::numeric(2, 4)

SELECT 'inf'::numeric(10)

SELECT '1e131072'::numeric

SELECT '1e-16384'::numeric

SELECT '1e2000000000'::numeric

SELECT '1e131071'::numeric * 10

SELECT '1.2.3'::numeric

SELECT '.'::numeric

SELECT '1e'::numeric

SELECT '-nan'::numeric

SELECT 1.0 / 0

SELECT 'inf'::numeric % 0

SELECT 'NaN'::numeric::int

SELECT 2147483647.5::int

SELECT 1e400::float8

SELECT sqrt(-0.1)

SELECT ln(0.0)

SELECT log(1.0, 2.0)

SELECT exp(6000.0)

SELECT 0.0 ^ -1

SELECT (-2.0) ^ 0.5

SELECT 10.0 ^ 200000

SELECT 10.0 ^ 5000.5

SELECT factorial(-1)

SELECT md5(string_agg(concat_ws(' ', sqrt(x), ln(x), log(x), log(x + 1, 7.5), exp(x % 30 - 15), x ^ 2, x ^ 3, x ^ 0.5,
  x ^ -1.25, 1.05 ^ (x % 50)), ' ' ORDER BY i)) FROM (SELECT i, trim_scale(round((i::int8 * 7919 % 100003 + 1) * 10.0
  ^ (i % 9 - 6), 8)) x FROM generate_series(1, 3000) i) v
