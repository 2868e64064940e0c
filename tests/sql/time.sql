-- Dates, times and intervals. test_time_properties.py tries many more spellings and operands.

SELECT '2024-02-29'::date, '0044-03-15 BC'::date, 'infinity'::date, '-infinity'::date, '5874897-12-31'::date,
  '24:00'::time, '23:59:59.9999995'::time, '04:05:06.5-03:30'::timetz, '294276-12-31 23:59:59.999999'::timestamp,
  '4714-11-24 BC'::timestamp, '2024-01-10T17:00:05.25+09'::timestamptz, '1 mon -3 days 04:05:06.5'::interval

SELECT '2023-02-29'::date

SELECT '294277-01-01'::timestamp

SELECT '2024-01-10 12:00+16'::timestamptz

SELECT '2024-01-10 12:00 Mars/Olympus'::timestamptz

SELECT '2147483648 days'::interval

SELECT '178956971 years'::interval

SELECT repeat('1', 100000)::date

SET TimeZone = 'America/New_York';
SELECT t::timestamptz, t::timestamptz + '1 day', t::timestamptz + '24 hours', date_trunc('day', t::timestamptz),
  date_trunc('hour', t::timestamptz), t::timestamptz::timetz
FROM (VALUES ('2024-03-09 02:30'), ('2024-03-10 02:30'), ('2024-11-03 01:30'), ('1800-01-01'), ('9999-07-01')) v(t)

SET TimeZone = 'asia/kathmandu'; SELECT current_setting('TimeZone'), timestamptz 'epoch'

SET TIME ZONE INTERVAL '-08:30' HOUR TO MINUTE; SELECT current_setting('TimeZone'), timestamptz 'epoch'

SET TIME ZONE 5.75; SELECT current_setting('TimeZone'), timestamptz 'epoch'

SET TimeZone = '../../../etc/passwd'

SELECT z, timestamp '2012-06-01 12:00' AT TIME ZONE z, timestamptz '2020-06-01 12:00Z' AT TIME ZONE z
FROM (VALUES ('MSK'), ('pst'), ('Europe/Dublin'), ('+3'), ('EST5EDT'), (NULL)) v(z)

SELECT timestamp '2024-01-10 12:00' AT TIME ZONE INTERVAL '-8:00', timetz '23:30+02' AT TIME ZONE INTERVAL '5:30'

SELECT t FROM (VALUES (timetz '12:00+01'), ('11:00+00'), ('13:00+02'), ('00:00+15'), ('24:00-15:59'), ('10:59:59Z')) v(t)
ORDER BY t

SELECT count(DISTINCT i), sum(i), avg(i), max(i) - min(i) = interval '33 days'
FROM (VALUES (interval '1 mon'), ('30 days'), ('720 hours'), ('-3 days'), (NULL)) v(i)

SELECT sum(i), avg(i) FROM (VALUES (NULL::interval)) v(i)

SELECT u, extract(year FROM d), date_part(u, d), date_trunc(u, d)
FROM (VALUES ('week'), ('CENTURY'), ('decade'), (NULL)) a(u),
  (VALUES (date '2021-01-03'), ('0001-01-01 BC'), ('2000-12-31'), ('infinity'), (NULL)) b(d)

SELECT extract(hour FROM date '2024-01-01')

SELECT date_trunc('fortnight', now())

SELECT date '2024-01-31' + 1, 1 + date '2024-01-31', date '2024-03-01' - date '2023-03-01', date 'infinity' - 1,
  date '2024-01-31' + time '10:00', date '2024-01-31' + timetz '10:00+02', time '01:00' - time '23:00',
  interval '1 month' + date '2024-01-31', -interval '1 day -2 hours', 1.5 * interval '1 month 1 day'

SELECT date 'infinity' - date '2024-01-01'

SELECT date '5874897-12-31' + 1

SELECT a, b, c, d, (a, b) OVERLAPS (c, d)
FROM (VALUES (time '01:00'), ('03:00'), (NULL)) w(a), (VALUES (time '02:00'), ('03:00'), (NULL)) x(b),
  (VALUES (time '01:00'), ('02:30'), (NULL)) y(c), (VALUES (time '02:00'), ('04:00'), (NULL)) z(d)

SELECT (date '2001-02-16', interval '100 days') OVERLAPS (date '2001-10-30', date '2001-03-01'),
  (NULL::timestamp, interval '1 day') OVERLAPS (timestamp '2001-01-01', interval '1 day')

SELECT make_date(-44, 3, 15), make_time(23, 59, 59.9999999), make_timestamp(2024, 2, 29, 24, 0, 0),
  make_timestamptz(2024, 7, 1, 8, 0, 1.5, 'America/New_York'), make_timestamptz(2024, 7, 1, 8, 0, 0, '+3'),
  make_interval(weeks => 2, secs => 0.5), make_interval(1, 2, 3, 4, 5, 6, 7.000001), make_interval(),
  to_timestamp(1284352323.5), to_timestamp('-infinity'::float8)

SELECT make_date(2023, 2, 29)

SELECT make_time(24, 0, 0.1)

SELECT to_timestamp('NaN'::float8)

SELECT generate_series(timestamp '2024-01-31', '2024-06-30', '1 month')

SET TimeZone = 'Europe/Berlin';
SELECT count(*), min(t), max(t) FROM generate_series(timestamptz '2030-01-01 02:30', '1990-01-01', '-1 day') t

SELECT count(*), max(t) FROM generate_series(timestamp '2024-01-01', '2024-01-09', '1 min 1 sec') t

SELECT generate_series(now(), now(), '0')

SELECT current_date = now()::date, localtime = now()::time, current_time = now()::timetz, localtimestamp = now(),
  'now'::timestamptz = transaction_timestamp(), clock_timestamp() >= statement_timestamp(), age(current_date),
  isfinite(now()), isfinite(date 'infinity'), pg_sleep(0.01)

SET statement_timeout = 50; SELECT pg_sleep(30)

SELECT p, to_char(timestamptz '2024-01-03 15:04:05.678+00', p)
FROM (VALUES ('FMDay, FMDDth "of" Month YYYY'), ('IYYY-"W"IW-ID HH12:MI am TZ OF'), ('J RM Q CC \"é'), (''), (NULL)) v(p)

SELECT to_char(interval '15 months 3 days 100:02:03', 'YYYY MM DD HH24 MI SS'), to_char(timestamp 'infinity', 'YYYY')

SELECT to_timestamp(t, p)
FROM (VALUES ('05 Dec 2000', 'DD Mon YYYY'), ('2000    JUN', 'YYYY MON'), ('20000605', 'YYYYMMDD'),
  ('2000 -10', 'YYYY TZH'), ('2006-42-4', 'IYYY-IW-ID'), ('12:3', 'SS:MS'), ('95', 'YY'), ('44 BC', 'YYYY BC'),
  ('2024-01-10 08:00:05.256', 'YYYY-MM-DD HH24:MI:SS.FF2'), ('2000y6m1d', 'yyyy"y"MM"m"DD"d"')) v(t, p)

SELECT to_date('2023-02-29', 'YYYY-MM-DD')

SELECT to_date('2023-12', 'IYYY-MM')

SELECT n, p, to_char(n, p)
FROM (VALUES (0), (-0.1), (485), (-1234.567), (1e12), ('NaN')) a(n),
  (VALUES ('9,999.99'), ('FM9990.09'), ('S0000'), ('9999PR'), ('9999MI'), ('9.99EEEE'), ('99V99'), ('L999D9')) b(p)

SELECT to_number('12,454.8-', '99G999D9S'), to_number('<564.5>', '999.9PR'), to_number('$1,234', 'L9,999'),
  to_number('1234', '99V99'), to_char(1999, 'FMRN'), to_char(22, '99th')
