-- setup: pg
CREATE TABLE samples AS
SELECT n % 7 AS g, n::int2 AS s, nullif(n * 37 % 101, 5) AS i, n * 3000000000000000 AS b, round(n / 7.0, n % 4) AS d,
  (n % 13 / 4.0)::real AS r, sqrt(n) AS f, n % 5 > 0 AS ok, md5(n::text) AS t, date '2020-01-01' + n AS day,
  n % 11 * interval '1 month 1 day 5 hours' AS span
FROM generate_series(1, 3000) n;

SELECT g, count(*), count(i), sum(s), sum(i), sum(b), sum(d), sum(r), sum(f), sum(span),
  avg(s), avg(i), avg(b), avg(d), avg(r), avg(f), avg(span)
FROM pg.samples GROUP BY ROLLUP (g)

SELECT count(*), sum(i), sum(b), sum(d), avg(f), avg(span), min(t), bool_or(ok), bit_and(i), stddev(d), corr(f, r),
  regr_count(f, r), mode() WITHIN GROUP (ORDER BY i), rank(1) WITHIN GROUP (ORDER BY i), cume_dist(1) WITHIN GROUP (ORDER BY i)
FROM pg.samples WHERE g < 0

SELECT g, min(s), max(i), max(b * 1e30), min(d), max(r), min(t), max(repeat('x', s)), max(day), max(span), min(ARRAY[i, s]),
  max(t::char(3)), bool_and(ok), bool_or(ok), every(s > 0), bit_and(s), bit_or(i), bit_xor(b)
FROM pg.samples GROUP BY g

SELECT g, variance(s), var_pop(i), var_samp(b), stddev(d), stddev_pop(b), stddev_samp(i), variance(r), stddev_pop(f)
FROM pg.samples GROUP BY g

SELECT var_samp(i), var_pop(i), stddev(f), stddev_pop(f), covar_samp(f, r), covar_pop(f, r), regr_slope(f, r) FROM pg.samples WHERE s = 1

SELECT g, corr(f, i), covar_pop(f, i), covar_samp(f, i), regr_avgx(f, i), regr_avgy(f, i), regr_count(f, i),
  regr_intercept(f, i), regr_r2(f, i), regr_slope(f, i), regr_sxx(f, i), regr_sxy(f, i), regr_syy(f, i), regr_r2(1, i)
FROM pg.samples GROUP BY g

SELECT k, sum(f), avg(f), var_pop(f), min(f), max(f), covar_pop(f, 1), regr_sxx(f, 1)
FROM (VALUES (1, 1::float8), (1, 'inf'), (2, 'inf'), (2, '-inf'), (3, 'NaN'), (3, 2), (4, 'inf')) t (k, f) GROUP BY k

SELECT g, percentile_cont(0.3) WITHIN GROUP (ORDER BY i), percentile_cont(0.123) WITHIN GROUP (ORDER BY f DESC),
  percentile_cont(0.455) WITHIN GROUP (ORDER BY span), percentile_disc(g / 6.0) WITHIN GROUP (ORDER BY t),
  percentile_cont('{{0,1},{NULL,0.5}}'::float8[]) WITHIN GROUP (ORDER BY d),
  percentile_disc(ARRAY[0.9, 0.1]) WITHIN GROUP (ORDER BY day), percentile_disc(NULL::float8) WITHIN GROUP (ORDER BY i),
  mode() WITHIN GROUP (ORDER BY r), mode() WITHIN GROUP (ORDER BY left(t, 1) DESC)
FROM pg.samples GROUP BY g

SELECT g, rank(50) WITHIN GROUP (ORDER BY i), rank(50) WITHIN GROUP (ORDER BY i DESC),
  dense_rank(50, 'c') WITHIN GROUP (ORDER BY i NULLS FIRST, left(t, 1) DESC),
  percent_rank(NULL) WITHIN GROUP (ORDER BY i), cume_dist(g) WITHIN GROUP (ORDER BY i DESC NULLS LAST)
FROM pg.samples GROUP BY g

-- Errors.
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY i) FROM pg.samples

SELECT sum(f) FROM (VALUES (1e308::float8), (1e308)) t (f)

SELECT variance(f) FROM (VALUES (1e200::float8), (1)) t (f)

SELECT min(ok) FROM pg.samples

SELECT percentile_cont(2) WITHIN GROUP (ORDER BY 1) WHERE false

-- Sums and squares on the way may be past the limits of numeric.
SELECT stddev(7e100000 + i), md5(sum(CASE WHEN i < 4 THEN 8e131071 ELSE -8e131071 END)::text), var_pop(i * 1e-9000 + i)
  FROM generate_series(1, 5) i

SELECT count(*) FROM generate_series(5e131071, 9e131071, 2e131071)

SELECT to_char(4.56e-16000, '9.9EEEE'), to_char(9.96e100000, '9.9EEEE'), timestamp '4000-01-01 BC' + interval '106900000 days'
