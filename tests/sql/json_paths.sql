-- setup: pgc
CREATE TABLE documents (id int, b jsonb);
INSERT INTO documents SELECT id, t::jsonb FROM unnest(ARRAY['null', '-1.50', '"12.5"', '[]', '{}', '[1, "ab", null, [2, {"a": 3}], true]',
  '{"a": [1, 2.5, 3], "b": {"a": "Abc", "c d": [[4]]}}', '[{"a": 1}, {"a": "x"}, {"b": 2}, {"a": 0}]']) WITH ORDINALITY u (t, id);

SELECT id,
  jsonb_path_query_array(b, '$', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.a', '{"n": 1}', true),
  jsonb_path_query_array(b, 'strict $.a', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.*', '{"n": 1}', true),
  jsonb_path_query_array(b, '$[*]', '{"n": 1}', true),
  jsonb_path_query_array(b, 'strict $[*].a', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.b."c d"[0][*]', '{"n": 1}', true),
  jsonb_path_query_array(b, '$[0, 2 to last]', '{"n": 1}', true),
  jsonb_path_query_array(b, 'strict $[1 to 9]', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.a[last - 0.5]', '{"n": 1}', true)
FROM pgc.documents

SELECT id,
  jsonb_path_query_array(b, '$.**', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.**{1}', '{"n": 1}', true),
  jsonb_path_query_array(b, 'strict $.**.a', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.**{last}', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.**{1 to 2}.type()', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.size()', '{"n": 1}', true),
  jsonb_path_query_array(b, 'strict $.*.size()', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.abs()', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.a.floor()', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.double().ceiling()', '{"n": 1}', true)
FROM pgc.documents

SELECT id,
  jsonb_path_query_array(b, '$ ? (@.a > 1)', '{"n": 1}', true),
  jsonb_path_query_array(b, '$[*] ? (@ != null)', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.** ? (@ like_regex "^a" flag "i")', '{"n": 1}', true),
  jsonb_path_query_array(b, '$[*] ? (@ starts with "a" || @ == true)', '{"n": 1}', true),
  jsonb_path_query_array(b, '$[*] ? (!exists(@.a))', '{"n": 1}', true),
  jsonb_path_query_array(b, '$[*] ? ((@.a > 0) is unknown)', '{"n": 1}', true),
  jsonb_path_query_array(b, 'strict $[*] ? (@.a >= $n && 1 / @.a < 2)', '{"n": 1}', true)
FROM pgc.documents

SELECT id,
  jsonb_path_query_array(b, '-$.a', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.a[0] + 2 * $n / 3 % 5', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.a * 2', '{"n": 1}', true),
  jsonb_path_query_array(b, '$.a == 3', '{"n": 1}', true),
  jsonb_path_query_array(b, 'strict $[*].a < 1', '{"n": 1}', true),
  jsonb_path_query_array(b, '(1 < 2).type()', '{"n": 1}', true),
  jsonb_path_query_array(b, '"a\tb\u00e9" /* note */', '{"n": 1}', true),
  jsonb_path_query_array(b, '1e2 + .5', '{"n": 1}', true)
FROM pgc.documents

SELECT id, b @? '$.a', b @? 'strict $[*].a', b @@ '$.a > 2', b @@ '$.a', jsonb_path_exists(b, '$[*] ? (@.a == 1)'),
  jsonb_path_match(b, 'exists($.b)'), jsonb_path_query_first(b, '$[*]') FROM pgc.documents

SELECT id, jsonb_path_query(b, '$.a[*] ? (@ >= $least)', vars => '{"least": 1}') FROM pgc.documents

SELECT jsonb_path_query('{}', 'strict $.a')

SELECT jsonb_path_query('1', 'strict $.*')

SELECT jsonb_path_query('1', 'strict $[0]')

SELECT jsonb_path_query('[]', '$["a"]')

SELECT jsonb_path_query('[1,2]', '$ + 1')

SELECT jsonb_path_query('"a"', '-$')

SELECT jsonb_path_query('"a"', '$.double()')

SELECT jsonb_path_query('1', '$ / 0')

SELECT jsonb_path_query('1', '$x')

SELECT jsonb_path_query('1', '')

SELECT jsonb_path_match('1', '$')

-- error: 42601
SELECT jsonb_path_query('1', '$ ? (1)')

-- error: 54001
SELECT jsonb_path_query('1', repeat('(', 100000)::jsonpath)

SELECT jsonb_path_query('1', '$.datetime()')

SELECT p::jsonpath FROM unnest(ARRAY['$', 'strict $.a.b[*]', 'lax $.*', '$.**', '$.**{2}.b', '$.**{2 to last}',
  '$.**{last}', '$.**{last to 3}', '$[0, 1 to last - 1]', '$.a + -1 * (2 - $x)', '-(-$.a)', '+-+1', '(1).type()',
  '1.5e2.abs()', '"a".size()', '$ ? (@.a > 1 && (@.b == "x" || !(@.c != null)))',
  '$ ? (exists(@.a) && (@ < 1) is unknown)', '$ ? (@ like_regex "a\\b" flag "qsi")', '$ ? (@ starts with $"v")',
  '($.a + 1).floor()', '$ ? ((@.a + 1).abs() > 1)', '$.datetime("HH24")', '$.keyvalue().key', '1 - (2 - 3) - 4',
  '$.a <> true', '$ like_regex "a"', '(exists($.a)).type()', '$."\x41\v\u{1F600}\u00e9\q"', '$.a\x42\u0043\t',
  '$.size.type.last']) p

SELECT p, jsonb_path_query_array('[{"a":1,"bb":[1,2.50]},"xyz",{"c":{"d":1e70,"e":{"f":null}},"g":{}}]', p::jsonpath,
  '{"v":{"w":{"x":1}}}', true) FROM unnest(ARRAY['$[*].keyvalue()', '$[0].keyvalue()', '$[2].keyvalue()',
  '$.** ? (@.type() == "object").keyvalue().id', '$[2].keyvalue().value.keyvalue()', '$[0].keyvalue().keyvalue()',
  '$v.w.keyvalue()', '$.keyvalue().key', 'strict $.keyvalue()']) p

SELECT jsonb_path_query('1', '$.keyvalue()')

SELECT t, jsonb_path_query_first(to_jsonb(t), '$.datetime()', silent => true), jsonb_path_query_first(to_jsonb(t),
  '$.datetime().type()', silent => true) FROM unnest(ARRAY['2017-03-10', '2017-3-1 ', '2017-03-10 12:34:56',
  '2017-03-10T12:34:56+3:10', '2017-03-10 12:34:56.789-03', '2017-03-10 12:34:56 +3', '2017-03-10t12:34:56',
  '12:34:56', '12:34:56.5+3', '12:34:56-03:10', '12:34', '2017-02-30', '2017-03-10T12:34:56Z', 'x', '',
  '1000000-01-01']) t

SELECT t, f, jsonb_path_query_first(to_jsonb(t), format('$.datetime(%s)', to_json(f))::jsonpath, silent => true) FROM
  (VALUES
  ('10-03-2017','dd-mm-yyyy'),('10-03-2017 12:34','dd-mm-yyyy'),('10-03-2017','dd-mm-yyyy HH24'),('10/03/2017','dd-mm-yyyy'),('10-03-2017 12:34 -05:20','dd-mm-yyyy HH24:MI TZH:TZM'),('10-03-2017T12','dd-mm-yyyy"T"HH24'),('12:34 +05','HH24:MI TZH'),('12:34:56.789','HH24:MI:SS.FF2'),('2017 +01','yyyy TZH'),('10 Mar 17','dd Mon yy'),('1',''))
  v(t, f)

SELECT jsonb_path_query('"x"', '$.datetime()')

SELECT jsonb_path_query('"12"', '$.datetime("HH24:MI")')

SELECT jsonb_path_query('"12x"', '$.datetime("HH24x")', silent => true)

SELECT
  jsonb_path_query_array('["2017-03-10", "2017-03-11", "2017-03-09 23:00:00", "12:00:00", "2017-03-10 00:00:00"]',
  '$[*].datetime() ? (@ >= "10.03.2017".datetime("dd.mm.yyyy"))')

SELECT jsonb_path_query('["2017-03-10"]', '$[*].datetime() ? (@ < "2017-03-10 01:00:00+02".datetime())', silent =>
  true)

SET TimeZone = 'Asia/Tokyo'; SELECT
  jsonb_path_query_array_tz('["2017-03-10", "2017-03-10 09:00:00", "2017-03-09 20:00:00-03", "01:00:00", "1000000-01-01"]',
  '$[*].datetime() ? (@ < "2017-03-10 01:00:00+02".datetime())'), jsonb_path_match_tz('"12:00:00"',
  '$.datetime() == "12:00:00+09".datetime()'), jsonb_path_exists_tz('1', '$'), jsonb_path_query_first_tz('1', '$'),
  jsonb_path_query_tz('1', '$')

SELECT p, jsonb_path_query_array('"2017-03-10"', p::jsonpath, silent => true) FROM unnest(ARRAY['$.datetime() == $',
  '$.datetime() != null', '$.datetime() starts with "2"', '$.datetime().double()', '$.datetime().datetime()',
  '$.datetime().size()']) p

SELECT jsonb_path_query('1', '$'::text)

SELECT '$'::jsonpath = '$'

SELECT ''::jsonpath

SELECT '"\u0000"'::jsonpath

SELECT '"\ud83d"'::jsonpath

SELECT ARRAY['$.a'::jsonpath], pg_typeof('$'::jsonpath), '$.a'::jsonpath::text, to_json('$.a'::jsonpath)
