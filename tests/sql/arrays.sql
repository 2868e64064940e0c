-- setup: pgc
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TABLE lists (id int, a int[]);
INSERT INTO lists VALUES (1, '{}'), (2, NULL), (3, '{1}'), (4, '{1,NULL,2,1}'), (5, '[-1:1]={3,2,1}'), (6, '{NULL}'),
  (7, '{{1,2},{3,4},{5,NULL}}'), (8, '[0:0][2:3]={{1,2}}'), (9, '{1,2}');
CREATE TABLE moods (m mood);
INSERT INTO moods VALUES ('ok'), (NULL);

SELECT id, a, cardinality(a), array_ndims(a), array_dims(a), array_length(a, 1), array_length(a, 2), array_lower(a, 1),
  array_upper(a, 2), array_length(a, 0), array_to_string(a, '-'), array_to_string(a, '', '*'), array_to_string(a, '-', NULL),
  array_replace(a, 1, NULL), array_replace(a, NULL, 0), a::text[], a::numeric(3,1)[], to_json(a) FROM pgc.lists

-- Not in binary: there PostgreSQL flags a slice as having NULLs whenever the whole array has one.
-- modes: default local
SELECT id, a[1], a[0], a[-1], a[2][1], a[NULL], a[1:2], a[:1], a[2:], a[3:2], a[1:2][2:], a[2][1:1], a[:], a[1:NULL] FROM pgc.lists

SELECT id, a || 7, 7 || a, array_append(a, NULL), array_prepend(NULL, a), array_remove(a, 1), array_remove(a, NULL),
  array_position(a, 1), array_position(a, NULL), array_position(a, 1, 2), array_positions(a, 1), a || 1.5
FROM pgc.lists WHERE id NOT IN (7, 8)

SELECT l.id, r.id, l.a @> r.a, l.a <@ r.a, l.a && r.a, l.a = r.a, l.a < r.a FROM pgc.lists l, pgc.lists r

SELECT l.id, r.id, l.a || r.a FROM pgc.lists l, pgc.lists r WHERE l.id NOT IN (7, 8) AND r.id NOT IN (7, 8)

SELECT l.id, r.id, array_cat(l.a, r.a) FROM pgc.lists l, pgc.lists r WHERE l.id IN (1, 2, 7, 9) AND r.id IN (1, 2, 7, 9)

SELECT a FROM pgc.lists ORDER BY a

-- modes: default local
SELECT id, trim_array(a, 1), ARRAY[a, a] FROM pgc.lists WHERE id > 2

SELECT id, e, n FROM pgc.lists, unnest(a) WITH ORDINALITY u (e, n)

SELECT id, generate_subscripts(a, 1), generate_subscripts(a, 2, true) FROM pgc.lists

SELECT count(*), sum(e) FROM unnest(array_fill(2, ARRAY[5000])) e

SELECT array_fill(7, ARRAY[2, 1], ARRAY[0, 5]), array_fill(NULL::text, ARRAY[2]), array_fill(1, ARRAY[0]), ARRAY[]::int[],
  ARRAY[NULL::int[], '{}'], ARRAY[[1, 2], [3, 4]]

SELECT ARRAY['', 'NULL', NULL, 'a b', '"', '\', '{', 'a,b', 'é'], ARRAY[1e30, 1.50, 'NaN'], ARRAY['1 day'::interval],
  ARRAY['\x00'::bytea], ARRAY[1.5::float4], ARRAY[true], ARRAY['{"a": 1}'::jsonb], ARRAY['a'::char(2)]

SELECT t, t::text[] FROM unnest(ARRAY[' { a b , "c" , null, "NULL", n\ull, \ x\  } ', '[2]={a,b}', ' [0:0] [1:1] = {{""}}']) t

SELECT '{{},{}}'::text[]

SELECT '{a,}'::text[]

SELECT '{{a},b}'::text[]

SELECT '{a,{b}}'::text[]

SELECT '{{a},{b,c}}'::text[]

SELECT '{"a"b}'::text[]

SELECT '{a} x'::text[]

SELECT '[1:3]={a}'::text[]

SELECT '{{{{{{{1}}}}}}}'::int[]

SELECT ARRAY[ARRAY[1], ARRAY[1, 2]]

SELECT ARRAY[[1, 2]] || ARRAY[1]

SELECT ARRAY[[1]] || 1

SELECT array_position(ARRAY[[1]], 1)

SELECT trim_array(ARRAY[1], 2)

SELECT array_fill(1, ARRAY[100000, 100000])

SELECT ARRAY['1'::json] @> ARRAY['1'::json]

SELECT id % 2, array_agg(a[1] ORDER BY id), array_agg(DISTINCT a[1]), array_agg(ARRAY[id, 0] ORDER BY id),
  array_agg(id) FILTER (WHERE false) FROM pgc.lists GROUP BY 1

SELECT array_agg(a ORDER BY id) FROM pgc.lists

SELECT count(DISTINCT a) FROM (VALUES (ARRAY[1.0]), (ARRAY[1.00]), (ARRAY[NULL::numeric]), ('[0:0]={1}')) v (a)

SELECT v, v[0], array_length(v, 1), array_lower(v, 1), 2 = ANY (v), v::int2[], array_to_string(v, ','), unnest(v), '1 2'::oidvector
FROM (VALUES ('1 2 3'::int2vector)) t (v)

SELECT ROW(1, NULL, '', 'a "b"\', ROW(1e30, 'x,y'), ARRAY[1, 2])::text, ARRAY[ROW(1, 'a b'::text)]::text, (ROW(1, 2.5)).f2

SELECT l::text, (l).a FROM pgc.lists l ORDER BY l

SELECT enum_first(m)::text, enum_last(m)::text, enum_range(m)::text, enum_range(m, NULL)::text, enum_range(NULL, m)::text FROM pgc.moods

-- Arrays that are long enough to be hashed.
SELECT a @> b, b <@ a, b @> a, a && b, a @> (b || NULL::numeric), a && array_fill(0.5, ARRAY[20]), arraycontains(a, b)
  FROM (SELECT array_agg(i::numeric) || NULL::numeric a, array_agg(i * 1.00) FILTER (WHERE i % 2 = 0) b
  FROM generate_series(1, 50) i) t

-- Runs of stored elements keep their NULLs and their long numbers.
SELECT a || a, a[2:3], 1e40 || a || NULL::numeric, trim_array(a, 1), (ARRAY[a, a, a])[2:3][2:4], array_fill(a[3], ARRAY[2, 2]),
  array_fill(a[2], ARRAY[3]) FROM (VALUES (ARRAY[1, NULL, 1e30, 2.50])) v (a)
