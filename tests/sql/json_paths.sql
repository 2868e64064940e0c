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
SELECT jsonb_path_query('1', repeat('(', 100000))

-- error: 0A000
SELECT jsonb_path_query('1', '$.datetime()')
