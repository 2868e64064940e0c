-- setup: pgc
CREATE TABLE documents (id int, j json, b jsonb);
INSERT INTO documents SELECT id, t::json, t::jsonb FROM unnest(ARRAY['null', ' 1.50 ', '"a"', 'true', '[]', '{}', NULL,
  '[1, "a" , null,[2,{"a":null}], 1e2, -0.0]', '{"bb":1, "a" : {"b":[1,2,"x"],"c":null}, "bb":"\u00e9\n\"\ud83d\ude00\/", "":[]}',
  '{"a":"}],\\", "1": false}', '1.5', '["a"]', '[[2]]', '{"a":{"b":[2]}}', '123456789012345678901234567890.0']) WITH ORDINALITY u (t, id);

SELECT id, j, b, j::jsonb, b::json, json_typeof(j), jsonb_typeof(b), jsonb_pretty(b), json_strip_nulls(j), jsonb_strip_nulls(b),
  to_json(b), to_jsonb(j) FROM pgc.documents

SELECT id, k, j -> k, j ->> k, b -> k, b ->> k, b ? k, b[k], b ?| ARRAY[k, 'z'], b ?& ARRAY[k, 'a'], json_extract_path(j, k, 'b'),
  jsonb_extract_path_text(b, k, 'b') FROM pgc.documents, unnest(ARRAY['a', 'bb', '', '1', NULL]) k

SELECT id, i, j -> i, j ->> i, b -> i, b ->> i, b[i] FROM pgc.documents, generate_series(-7, 6) i

SELECT id, p, j #> p, j #>> p, b #> p, b #>> p
FROM pgc.documents, (VALUES ('{}'::text[]), ('{a,b,-1}'), ('{3,1,a}'), ('{0}'), ('{a,NULL}'), ('{" +1"}'), ('{1x}')) v (p)

SELECT l.id, r.id, l.b @> r.b, l.b <@ r.b, l.b = r.b, l.b < r.b, l.b || r.b FROM pgc.documents l, pgc.documents r

SELECT count(DISTINCT b) FROM pgc.documents

SELECT id, b - 'a', b - ARRAY['a', 'bb', NULL] FROM pgc.documents WHERE jsonb_typeof(b) IN ('array', 'object')

SELECT id, i, b - i FROM pgc.documents, generate_series(-2, 2) i WHERE jsonb_typeof(b) = 'array'

-- The NULL is computed for each row: given a constant one, PostgreSQL 15.18's jsonb_set_lax reads freed memory.
SELECT id, p, b #- p, jsonb_set(b, p, '9'), jsonb_set(b, p, '9', false), jsonb_set_lax(b, p, nullif(b, b)),
  jsonb_set_lax(b, p, nullif(b, b), null_value_treatment => 'delete_key')
FROM pgc.documents, (VALUES ('{}'::text[]), ('{0}'), ('{-1}'), ('{99}'), ('{-99}'), ('{3,0}'), ('{1,1}'), ('{-99,0}')) v (p)
WHERE jsonb_typeof(b) IN ('array', 'object')

SELECT b, p, jsonb_set_lax(b, p, NULL, null_value_treatment => 'delete_key')
FROM (VALUES ('[1, [2, 3]]'::jsonb, '{1,-1}'::text[]), ('{"a": 1, "b": 2}', '{a}'), ('{"a": 1}', '{}'), ('[]', '{0}')) v (b, p)

SELECT id, p, jsonb_insert(b, p, '9'), jsonb_insert(b, p, '9', true)
FROM pgc.documents, (VALUES ('{0}'::text[]), ('{-1}'), ('{99}'), ('{-99}'), ('{3,0}')) v (p) WHERE jsonb_typeof(b) IN ('array', 'object')

SELECT jsonb_insert('{"a":1}', '{a}', '2')

SELECT jsonb_set('[1]', '{a}', '2')

SELECT '1'::jsonb - 'a'

SELECT id, json_array_length(j), jsonb_array_length(b), json_array_elements(j), json_array_elements_text(j), jsonb_array_elements(b),
  jsonb_array_elements_text(b) FROM pgc.documents WHERE json_typeof(j) = 'array'

SELECT id, json_object_keys(j), jsonb_object_keys(b), json_each(j)::text, (jsonb_each_text(b)).value
FROM pgc.documents WHERE json_typeof(j) = 'object'

SELECT * FROM json_each_text('{"a":null,"b":"x","a":[1 ]}'), jsonb_each('{"z":1}') e, jsonb_array_elements('[1]') a

SELECT jsonb_array_length('{}')

SELECT json_each('[]')

SELECT '1.5'::jsonb::int, '1.50'::jsonb::numeric, '1e3'::jsonb::float8, 'true'::jsonb::bool, '2.25'::jsonb::numeric(3,1)

SELECT '"1"'::jsonb::int

SELECT '[1,]'::json

SELECT '01'::json

SELECT '{"a" 1}'::jsonb

SELECT '"\x"'::json

SELECT '"\u0000"'::json, '"\ud800"'::json

SELECT '"\u0000"'::jsonb

SELECT '"\ud800"'::jsonb

SELECT '{"a":1,"b":"\u0000"}'::json -> 'a'

-- error: 54001
SELECT repeat('[', 100000)::jsonb

SET TimeZone = 'Asia/Kolkata'; SET DateStyle = German;
SELECT row_to_json(v), to_jsonb(v), row_to_json(v, true) FROM (SELECT 1 AS "a""b", 1e20::float8 f, 'NaN'::numeric n, -0.0::float8 z,
  E'\x01\t\x7f' t, '2024-01-02'::date d, '0001-01-02 03:04:05.5 BC'::timestamp ts, '2024-01-02 03:04Z'::timestamptz tz,
  'infinity'::timestamp i, '1 day'::interval iv, '\x00'::bytea by, 'a'::char(2) c, ROW(1, ARRAY[[true], [NULL::bool]]) r, 1::oid o) v

SELECT to_json('2024-01-02 03:04Z'::timestamptz), array_to_json(ARRAY[[1, 2], [3, 4]], true), json_build_array(), jsonb_build_object(),
  json_build_array(1, 'a', NULL, ARRAY[1]), json_build_object('a', 1, 2.5, NULL, true, '{"x": 1}'::json),
  jsonb_build_object('b', 1, 'a', 2, 'b', 3), json_object('{a,1,b,NULL}'), jsonb_object('{{a,1},{b,2}}'), json_object('{a}', '{1}'),
  json_object('{}')

SELECT json_build_object('a')

SELECT json_build_object(NULL, 1)

SELECT jsonb_build_object(NULL, 1)

SELECT json_build_object(ARRAY[1], 1)

SELECT json_object('{a}')

SELECT json_object_agg(NULL::text, 1)

SELECT jsonb_object_agg(NULL::text, 1)

SELECT json_agg(j ORDER BY id), jsonb_agg(b ORDER BY id), json_agg(d ORDER BY id), json_agg(ARRAY[id] ORDER BY id),
  json_object_agg(id % 3, j ORDER BY id), jsonb_object_agg(id % 3, j ORDER BY id), json_agg(id) FILTER (WHERE false) FROM pgc.documents d

SELECT * FROM json_to_record('{"a":1,"b":[[1,2],[3,null]],"c":"x","d":{"e": 1},"f":"{1}","h":"s"}')
  AS r (a numeric(3,1), b int[], c char(2), d text, f int[], g date, h json)

SELECT * FROM jsonb_to_recordset('[{"a":1,"b":true},{"a":"2","c":3}]') AS r (a int, b text)

SELECT * FROM json_to_record('{"a":[[1],2]}') AS r (a int[])

SELECT id, jsonb_populate_record(d, '{"id":0,"j":[1]}')::text FROM pgc.documents d

SELECT concat(VARIADIC a), concat_ws('-', VARIADIC a), format('x', VARIADIC a), num_nulls(VARIADIC a),
  json_build_array(VARIADIC a), jsonb_extract_path('[[1,2],[3]]', VARIADIC a::text[]) FROM (VALUES ('{0,1}'::int[]),
  ('{}'), (NULL), ('{{1,NULL},{2,3}}')) v(a)

SELECT jsonb_build_object(VARIADIC a), json_build_object(VARIADIC a) FROM (VALUES ('{a,1}'::text[]), ('{}'), (NULL))
  v(a)

SELECT json_strip_nulls(t::json), jsonb_strip_nulls(t::jsonb) FROM unnest(ARRAY['null', ' { "a" : null } ',
  '{"a":null,"b":null,"c":1,"d":null,"e":[null,{"f":null,"g":"\u0041\/:"}],"h":null}', '["a:", null]',
  '{"":{"a":null},"n":"null"}']) t

-- Arrays that are long enough to be sorted.
SELECT a @> b, b @> a, a @> (b || '[[1]]'), a @> (b || '[{"k": 2}]'), a @> (b || '["4"]'), a @> (b || '[null, true]')
  FROM (SELECT jsonb_agg(i) || '[[2, 1], {"k": 1}, null, true]' a, jsonb_agg(i * 1.0) FILTER (WHERE i % 2 = 0) b
  FROM generate_series(1, 90) i) t

SELECT d - ARRAY['z', NULL, 'a'], jsonb_concat(d, '{"y": 0}'), jsonb_delete(d, 'a'), jsonb_delete(d -> 'z', 0),
  jsonb_delete_path(d, '{z,1}'), jsonb_contained('{"a": 1}', d), jsonb_object_field(d, 'z'), jsonb_array_element_text(d -> 'z', 1),
  json_object_field_text(d::json, 'm'), json_array_element('[7]', 0) FROM (VALUES ('{"a": 1, "m": "x", "z": [1, "b"]}'::jsonb)) v (d)

SELECT jsonb_delete('{"a": 1, "b": 2, "c": 3}', 'c', NULL, 'a'), jsonb_delete('["a", "b"]', VARIADIC ARRAY['b']),
  jsonb_delete('{"a": 1}', VARIADIC '{}'::text[])
