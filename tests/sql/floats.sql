SELECT f, f::text, -f, abs(f), ceil(f), floor(f), round(f), trunc(f), sign(f), cbrt(f), f::numeric, f + 1, f - f, f * 1
FROM unnest('{0,-0,0.1,2.5,-2.5,3.5,1e-4,9.9e-5,1e15,999999999999999,1e23,5e-324,1.7976931348623157e308,NaN,inf,-inf}'::float8[]) f

SELECT f, f::text, f::float8, f::numeric, f + 0.1::real, f / 1::real, f * 0.5::float8
FROM unnest('{0.1,1e-4,100000,999999,1e6,1234567.9,16777217,3.4e38,1e-45,NaN,-Infinity}'::real[]) f

-- The shortest digits, also where a shorter form would lie exactly between two floats.
SELECT (m || 'e' || e)::float8::text, (m || 'e' || e)::real::text FROM generate_series(1, 199) m, generate_series(-8, 30) e

SET extra_float_digits = 0; SELECT (0.1::float8 + 0.2)::text, (1 / 3::real)::real::text, 1e15::float8::text, 1e-5::real::text

SET extra_float_digits = -14; SELECT pi()::text, 1234.5::real::text

SELECT ' 1.5 '::float8, '+.5e1'::float8, '0x10'::float8, '-INFINITY'::real, 'nan'::real, '1e-310'::float8

SELECT 2.5::float8::int, 3.5::real::int2, (-0.5)::float8::int8, 9007199254740993::float8, 16777217::real,
  1.0000000596046447753906251::real, 123456789012345678901234567890.5::float8, 2.675::float8::numeric(5, 2)

SELECT sqrt(x), exp(x), ln(x), log(x), x ^ 0.3, power(-x, 3), |/ x, ||/ x, degrees(x), radians(x)
FROM (SELECT n / 7::float8 FROM generate_series(1, 60) n) t (x)

SELECT b, e, power(b, e) FROM unnest('{NaN,-inf,-2,-1,-0.5,0.5,1,2,inf}'::float8[]) b, unnest('{NaN,-inf,-3,-2,0,2,3,inf}'::float8[]) e

SELECT sin(x), cos(x), tan(x), cot(x), atan(x), atan2(x, -2), sinh(x), cosh(x), tanh(x), asinh(x), acosh(abs(x) + 1)
FROM (SELECT n / 3::float8 FROM generate_series(-20, 20) n UNION ALL SELECT 'NaN') t (x)

SELECT x, sind(x), cosd(x), tand(x), cotd(x) FROM (SELECT n * 2.5::float8 FROM generate_series(-300, 300) n UNION ALL SELECT 'NaN') t (x)

SELECT x, asin(x), acos(x), atanh(x), asind(x), acosd(x), atand(x), atan2d(x, -0.5)
FROM (SELECT n / 20::float8 FROM generate_series(-20, 20) n UNION ALL SELECT 'NaN') t (x)

SELECT x, width_bucket(x, 0, 10, 4), width_bucket(x, 10, 0, 7), width_bucket(x::float8, 0, 10, 4),
  width_bucket(x::float8, 10, 0, 7), width_bucket(x, ARRAY[1, 2.5, 2.5, 9])
FROM generate_series(-1, 11, 0.25) x

SELECT min(r) >= 0, max(r) < 1, count(DISTINCT r), round(avg(r)::numeric, 1) FROM (SELECT random() FROM generate_series(1, 5000)) t (r)

SELECT setseed(-0.25); SELECT random() FROM generate_series(1, 3)

-- Errors.
SELECT 1e308::float8 * 10

SELECT 1e-300::float8 * 1e-300::float8

SELECT 3e38::real + 3e38::real

SELECT 1::float8 / 0

SELECT 1e39::float8::real

SELECT 1e-50::float8::real

SELECT '1e400'::float8

SELECT '1e-400'::float8

SELECT '1.5x'::real

SELECT 'NaN'::float8::int

SELECT 9223372036854775807::float8::int8

SELECT sqrt(-1::float8)

SELECT ln(0::float8)

SELECT exp(710::float8)

SELECT exp(-800::float8)

SELECT power(0::float8, -1)

SELECT power(-8::float8, 0.5)

SELECT asin(1.1)

SELECT sind('inf')

SELECT acosh(0.5)

SELECT width_bucket(1::float8, 2, 2, 3)

SELECT width_bucket(1, ARRAY[0, NULL])

SELECT setseed(2)
