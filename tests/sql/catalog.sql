-- pg_catalog and information_schema say of a source's tables what PostgreSQL says of its own.

-- setup: pgc
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TABLE parent (a int, b text, "Odd Name" numeric(12, 3) NOT NULL DEFAULT 1.5, PRIMARY KEY (a, b), UNIQUE ("Odd Name"));
CREATE TABLE child (id bigint PRIMARY KEY, pb text, pa int, v varchar(10), c char(3), t timestamptz(2),
  i interval day to second(1), m mood, tags text[], f float4, FOREIGN KEY (pb, pa) REFERENCES parent (b, a) ON DELETE CASCADE);
CREATE INDEX child_by_time ON child (t, v);
CREATE INDEX child_by_tags ON child USING hash (tags);
CREATE VIEW ids AS SELECT id FROM child;
COMMENT ON TABLE parent IS 'The parents';
COMMENT ON COLUMN child.v IS 'It''s short';

SELECT relname, relkind, relnatts, relhasindex, relpersistence, pg_table_is_visible(oid), oid::regclass::text,
  obj_description(oid, 'pg_class')
FROM pg_class WHERE relnamespace = 'pgc'::regnamespace

SELECT attrelid::regclass::text, attname, attnum, format_type(atttypid, atttypmod), attnotnull, attlen, attbyval, attalign,
  attstorage, attcollation, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum)
FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
WHERE attrelid IN ('parent'::regclass, 'pgc.child'::regclass, 'child_by_time'::regclass) AND attnum > 0

SELECT conname, contype, conkey, confkey, confdeltype, conindid::regclass::text, pg_get_constraintdef(oid)
FROM pg_constraint WHERE connamespace = 'pgc'::regnamespace

SET search_path = public;
SELECT conrelid::regclass::text, pg_get_constraintdef(oid), pg_table_is_visible(conrelid), 'pgc.mood[]'::regtype::text
FROM pg_constraint WHERE contype = 'f' AND connamespace = 'pgc'::regnamespace

SELECT indkey, indisunique, indisprimary, indoption, indcollation, pg_get_indexdef(indexrelid),
  pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 1, true),
  (information_schema._pg_expandarray(indkey)).*
FROM pg_index WHERE indrelid IN ('parent'::regclass, 'child'::regclass)

SELECT * FROM pg_indexes WHERE schemaname = 'pgc'

SELECT typname, typtype, typcategory, enumlabel, enumsortorder FROM pg_type t JOIN pg_enum ON enumtypid = t.oid

SELECT oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typelem, typarray, typalign, typstorage,
  typcollation, typinput::text, typoutput::text, typreceive::text, typsend::text, format_type(oid, NULL), format_type(oid, -1)
FROM pg_type WHERE oid IN (16, 17, 18, 19, 20, 21, 22, 23, 25, 26, 114, 700, 701, 705, 1007, 1009, 1016, 1033, 1042, 1043,
  1082, 1083, 1114, 1184, 1186, 1266, 1700, 2205, 2249, 2278, 2287, 2950, 3802)

SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'pgc'

SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length,
  character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision, interval_type,
  udt_schema, udt_name, dtd_identifier, is_identity, is_generated
FROM information_schema.columns WHERE table_schema = 'pgc'

SELECT constraint_name, table_name, constraint_type, is_deferrable, enforced, nulls_distinct
FROM information_schema.table_constraints WHERE table_schema = 'pgc' AND constraint_type <> 'CHECK'

SELECT constraint_name, table_name, column_name, ordinal_position, position_in_unique_constraint
FROM information_schema.key_column_usage WHERE table_schema = 'pgc'

SELECT constraint_name, unique_constraint_name, match_option, update_rule, delete_rule
FROM information_schema.referential_constraints

SELECT constraint_name, table_name, column_name FROM information_schema.constraint_column_usage WHERE table_schema = 'pgc'

SELECT c.relname, a.attname, a.attnum, a.attnotnull FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
WHERE c.oid IN (1247, 1249, 1255, 1259, 1262, 2606, 2610, 2615) AND a.attnum > 0

SELECT to_regclass('nothing'), to_regclass('nowhere.nothing'), to_regtype('hstore'), to_regnamespace('nowhere'),
  to_regproc('abs'), 'PGC."child"'::regclass::text, 'int'::regtype::oid, 'varchar(3)[]'::regtype::text,
  'abs(int)'::regprocedure::text, '+(int,int)'::regoperator::text, 99::regclass::text, format_type(99, 1),
  pg_table_is_visible(99), pg_get_indexdef(99), pg_typeof(1.5)::text

-- error: 42P01
SELECT 'nothing'::regclass

SELECT 'nowhere.nothing'::regclass

SELECT 'abs'::regproc

SELECT has_table_privilege('child', 'select'), has_table_privilege(current_user, 'child'::regclass::oid, 'insert, SELECT'),
  has_column_privilege('child', 'v', 'select'), has_schema_privilege('pgc', 'usage'), pg_has_role(current_user, 'member'),
  has_database_privilege(current_database(), 'connect'), has_function_privilege('abs(int)', 'execute')

SELECT has_table_privilege('child', 'fly')

SELECT has_column_privilege('child', 'nothing', 'select')

SELECT n, pg_size_pretty(n), pg_size_pretty(-n::numeric)
FROM (VALUES (0), (10239), (10240), (10485247), (10485248), (1e13::int8), (9223372036854775807)) v(n)

SET search_path = nowhere, pgc, pg_catalog; SELECT current_schema(), current_schemas(true), current_schemas(false)

SET search_path = ''; SELECT current_schema(), current_schemas(true)

SELECT set_config('extra_float_digits', '2', false), current_setting('no.such', true), getdatabaseencoding()

SET statement_timeout = '2min'; SELECT setting, unit, vartype, source FROM pg_settings WHERE name = 'statement_timeout'

SELECT * FROM pg_timezone_names WHERE name IN ('Asia/Kolkata', 'UTC', 'America/Sao_Paulo')

SELECT * FROM pg_timezone_abbrevs

SELECT * FROM pg_get_keywords()

SELECT c.column_name, e.data_type, e.udt_name, e.dtd_identifier
FROM information_schema.columns c JOIN information_schema.element_types e
  ON (e.object_schema, e.object_name, e.collection_type_identifier) = (c.table_schema, c.table_name, c.dtd_identifier)
WHERE c.table_schema = 'pgc'

SELECT table_name, column_name, udt_schema, udt_name FROM information_schema.column_udt_usage WHERE table_schema = 'pgc'

SELECT relname, indexrelname FROM pg_statio_user_indexes WHERE schemaname = 'pgc'

SELECT kind, grantee = 0, grantor = 6171, privilege_type, is_grantable
FROM unnest('{c,r,s,d,f,l,L,n,p,t,F,S,T}'::"char"[]) kind, aclexplode(acldefault(kind, 6171)) WHERE kind <> 'c'

SELECT acldefault('d', 6171)::text, acldefault('c', 6171)::text

SELECT * FROM aclexplode('{=r*w/pg_database_owner}')

SELECT has_sequence_privilege(1::oid, 'usage'), (SELECT count(*) FROM pg_partition_tree('child'))

SELECT has_sequence_privilege('child', 'usage')

SELECT p, pg_index_has_property('child_by_time'::regclass, p), pg_index_has_property('child_by_tags'::regclass, p),
  pg_index_has_property('child'::regclass, p)
FROM unnest('{clusterable,index_scan,bitmap_scan,Backward_Scan,asc,can_order,nonsense}'::text[]) p

SELECT pg_describe_object(c::regclass, o, s) FROM (VALUES
  ('pg_class', 'parent'::regclass::oid, 0), ('pg_class', 'parent'::regclass, 3), ('pg_class', 'parent'::regclass, 9),
  ('pg_class', 'ids'::regclass, 0), ('pg_class', 'child_by_time'::regclass, 0), ('pg_class', 1, 0),
  ('pg_type', 'mood[]'::regtype, 0), ('pg_namespace', 'pgc'::regnamespace, 0), ('pg_proc', 'abs(int)'::regprocedure, 0),
  ('pg_operator', '+(int,int)'::regoperator, 0), ('pg_rewrite', 1, 0)) v (c, o, s)

SELECT pg_describe_object(tableoid, oid, 0) FROM pg_constraint WHERE connamespace = 'pgc'::regnamespace

SELECT opcname, pg_opclass_is_visible(oid), pg_opfamily_is_visible(opcfamily), pg_opclass_is_visible(1)
FROM pg_opclass WHERE opcname = 'int4_ops' AND opcmethod = 403

SELECT has_server_privilege(1::oid, 'usage'), has_foreign_data_wrapper_privilege(1::oid, 'usage')

SELECT has_server_privilege('nowhere', 'usage')

SELECT has_server_privilege(1::oid, 'select')

SELECT object_name, object_type, dtd_identifier FROM information_schema.data_type_privileges WHERE object_schema = 'pgc'

SELECT relname FROM pg_stat_xact_user_tables WHERE schemaname = 'pgc'

SELECT gss_authenticated, principal, encrypted FROM pg_stat_gssapi WHERE pid = pg_backend_pid()

-- Every relation is there, with its columns.
SELECT nspname, relname, relkind, array_agg(attname ORDER BY attnum)
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
WHERE nspname IN ('pg_catalog', 'information_schema') AND relkind IN ('r', 'v') GROUP BY 1, 2, 3

SELECT array(SELECT indkey FROM pg_index WHERE indrelid = 'parent'::regclass ORDER BY indkey::text)::text,
  pg_typeof(array(SELECT indkey FROM pg_index))::text

SELECT array(SELECT v FROM (VALUES ('1 2'::oidvector), (NULL), ('3')) t (v)), array(SELECT '1'::int2vector WHERE false)
