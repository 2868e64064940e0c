-- setup: pgc
CREATE TABLE words (id int, s text);
INSERT INTO words VALUES (1, ''), (2, NULL), (3, 'a'), (4, '  Hello, wORLD  '), (5, 'éÉß ǅǆ İıſ ΑΣ ας'), (6, '日本😀語'),
  (7, 'a,b,,c,'), (8, E'it''s \\ "x"\n\ty'), (9, 'xyxyx'), (10, 'select'), (11, '1st_o''neil 2ND-x'),
  (12, 'a long line in which the needle comes late, after a near miss: needlx needle');
CREATE TABLE counts (n int);
INSERT INTO counts VALUES (-2147483648), (-20), (-2), (-1), (0), (1), (2), (3), (20), (2147483647), (NULL);

SELECT id, length(s), char_length(s), octet_length(s), bit_length(s), upper(s), lower(s), initcap(s), reverse(s),
  ascii(s), md5(s), quote_ident(s), quote_literal(s), quote_nullable(s) FROM pgc.words

SELECT id, upper(s COLLATE "C"), initcap(s COLLATE "C"), upper(s COLLATE "und-x-icu"), lower(s COLLATE "tr-x-icu"),
  initcap(s COLLATE "en-x-icu") FROM pgc.words

SELECT md5(string_agg(upper(chr(g)) || lower(chr(g)) || initcap(chr(g) || 'a'), '' ORDER BY g)) FROM generate_series(1, 55000) g

SELECT s FROM pgc.words ORDER BY s COLLATE "de-x-icu"

SELECT id, n, left(s, n), right(s, nullif(n, -2147483648)), substr(s, n), substring(s FROM n FOR 3),
  substr(s, n, 2147483647), substr(convert_to(s, 'UTF8'), n, 2) FROM pgc.words, pgc.counts

SELECT id, n, lpad(s, n), rpad(s, n, 'é日x'), lpad(s, n, 'ab'), rpad(s, n, ''), repeat(s, n) FROM pgc.words, pgc.counts WHERE n < 99

SELECT id, n, split_part(s, ',', n), split_part(s, 'xyx', n), split_part(s, '', n) FROM pgc.words, pgc.counts
WHERE n <> 0 AND n > -99

SELECT id, n, overlay(s PLACING 'éé' FROM 2 FOR n), overlay(s PLACING '' FROM abs(n) + 1) FROM pgc.words, pgc.counts
WHERE n BETWEEN -99 AND 99

SELECT id, t, strpos(s, t), position(t IN s), starts_with(s, t), s ^@ t, replace(s, t, '<>'), btrim(s, t), ltrim(s, t),
  rtrim(s, t), translate(s, t, 'Ж'), translate(s, t, 'Z'), string_to_array(s, t), string_to_array(s, t, ''), s ~<~ t
FROM pgc.words, unnest(ARRAY['', NULL, 'a', ',', 'xyx', ' H', '語日', 'needle', 'e']) t

SELECT id, p FROM pgc.words, string_to_table(s, ',', 'b') p

SELECT id, trim(s), trim(LEADING FROM s), trim(TRAILING 'x ' FROM s), s || id, id || s, s || true, s || 1.50,
  concat(s, id, NULL, true, 'a'::char(3), ARRAY[1]), concat_ws(s, 'a', NULL, '', 2) FROM pgc.words

SELECT c, length(c), octet_length(c), c || '|', c LIKE 'ab', c ~ 'b $', upper(c), c = 'ab ', c::name, c::"char", c::varchar(1)
FROM (VALUES ('ab'::char(4)), ('é'), ('')) v (c)

SELECT format('%s %I %L %% %L|%5s|%-5s|', 1, 'a b', 'x''\', NULL, 'é', NULL), format('%2$s %1$s %s', 'a', 'b'),
  format('%*s|%-*s|%*2$s|%1$*3$s', -4, 3, 4, 'b', 'c'), format(NULL), format('plain'), format('%s', ARRAY[1, 2])

SELECT format('%s %s', 1)

SELECT format('%d', 1)

SELECT format('%I', NULL)

SELECT format('%0$s', 1)

SELECT format('%', 1)

SELECT format('%s-%s', VARIADIC ARRAY['a', 'b']), concat(VARIADIC ARRAY[1, NULL, 2]), concat_ws('-', VARIADIC ARRAY[1, 2])

SELECT quote_literal(1.5), quote_literal(true), quote_nullable(NULL::int), to_hex(-1), to_hex(-1::int8), to_hex(255), chr(128512)

SELECT parse_ident('"A b" . c$1.É'), parse_ident('a.b(int)', false), unistr('d\0061t\+000061 \\ \uD83D\uDE00\U0001F600')

SELECT parse_ident('a..b')

-- error: 42601
SELECT unistr('\D83Dx')

SELECT chr(0)

SELECT chr(-1)

SELECT chr(55296)

SELECT substr('abc', 1, -1)

SELECT split_part('a', ',', 0)

SELECT overlay('abc' PLACING 'x' FROM 0)

SELECT repeat('ab', 2000000000)

SELECT lpad('a', 2000000000)

SELECT s, normalize(s), normalize(s, NFD), normalize(s, NFKC), s IS NORMALIZED, s IS NFKD NORMALIZED
FROM (VALUES (U&'a\0301'), ('á'), ('ﬁ'), ('x')) v (s)

SELECT id, b, encode(b, 'hex'), encode(b, 'BASE64'), encode(b, 'escape'), decode(encode(b, 'base64'), 'base64'),
  decode(encode(b, 'escape'), 'escape'), sha224(b), sha256(b), sha384(b), sha512(b), md5(b), bit_count(b), length(b),
  btrim(b, 'ax\000'), position('\x2c' IN b), overlay(b PLACING '\xff' FROM 2), b LIKE '_a%', get_byte(b, 0), get_bit(b, 6),
  set_byte(b, 0, 300), set_bit(b, 3, 1)
FROM (SELECT id, '\x00'::bytea || convert_to(s, 'UTF8') FROM pgc.words) v (id, b)

SET bytea_output = escape; SELECT '\x00015c7f80 41'::bytea, 'a\\\101'::bytea

SELECT encode(repeat('x', 57)::bytea, 'base64'), decode(E'YQ==\n YQ==', 'base64'), decode('4 1', 'escape')

SELECT decode('YQ', 'base64')

SELECT decode('abc', 'hex')

SELECT 'a\9'::bytea

SELECT get_byte('a', 1)

SELECT e, string_agg(convert_from(set_byte('\x00', 0, g), e), '' ORDER BY g)
FROM unnest(ARRAY['LATIN1', 'latin2', 'LATIN4', 'LATIN5', 'LATIN6', 'LATIN7', 'LATIN8', 'LATIN9', 'LATIN10', 'KOI8R', 'KOI8U',
  'WIN866', 'WIN1256', 'iso-8859-5']::name[]) e, generate_series(1, 255) g GROUP BY e

SELECT convert_to('é€', 'WIN1252'), convert('\xe9', 'LATIN1', 'UTF8'), length('\xc3a9'::bytea, 'UTF8')

SELECT convert_to('日', 'LATIN1')

SELECT convert_from('\xc328', 'UTF8')

SELECT convert_from('\x6162636465666768eda080', 'UTF8')

-- error: 0A000
SELECT convert_to('日', 'BIG5')

SELECT e, convert_to('a日本\\', e), convert_from(convert_to('日a本', e), e), length(convert_to('日本', e), e)
FROM unnest('{SJIS,EUC_JP,EUC_CN,EUC_KR,GBK}'::name[]) e

SELECT convert_to('ｱⅣ№表', 'SJIS'), convert_to('ｱ丂', 'EUC_JP'), convert_from('\x8757b1', 'SJIS')

SELECT convert_to('¥', 'EUC_JP')

SELECT convert_to(U&'\D55C\B620a\327E\E000\E05E\E0BB', 'UHC'), convert_from('\xc7d18c6361a2e8c9a1fea1fefe', 'UHC')

SELECT convert_to(U&'\E0BC', 'UHC')

-- A letter and its mark stay two characters.
SELECT convert_from('\x61ece2f261', 'WIN1258'), convert_from('\xf9d1e0c7e0', 'WIN1255'),
  convert_to(U&'a\0301\00E2\0323', 'WIN1258'), convert_to(U&'\05E9\05C1', 'WIN1255')

SELECT convert_to(U&'\1EA1', 'WIN1258')

SELECT convert_to(U&'\0340', 'WIN1258')

SELECT convert_to(U&'\FB2A', 'WIN1255')

SELECT convert_from('\x81', 'WIN1255')

SELECT convert_to(chr(57344), 'SJIS')

SELECT convert_from('\x6195', 'SJIS')

SELECT convert_from('\xb041', 'EUC_KR')

SELECT convert_from('\xf040', 'SJIS')

SELECT id % 3, string_agg(s, CASE WHEN id <> 7 THEN id::text END ORDER BY id), string_agg(s, '') FILTER (WHERE s IS NULL),
  string_agg(convert_to(s, 'UTF8'), '\x00' ORDER BY id) FROM pgc.words GROUP BY 1

SELECT id, string_agg(s, '|') OVER (ORDER BY id ROWS 2 PRECEDING) FROM pgc.words

SELECT "varchar"('ab  ', 6, false), "varchar"('abc', 6, true), bpchar('é', 7, false)

SELECT "varchar"('abc', 6, false)

SELECT pg_size_bytes('1 MB'), pg_size_bytes(' -1.5kB '), pg_size_bytes('1e3'), pg_size_bytes('1.'),
  pg_size_bytes('2bytes')

SELECT pg_size_bytes('1 x')

SELECT pg_size_bytes('kB')

SELECT pg_size_bytes('1e30')

SELECT jsonb_object('{b,1,a,NULL,b,2}'), jsonb_object('{}'), jsonb_object('{a}', '{x}'), repeat('ab', 7), lpad('x',
  12, 'abc'), rpad('x', 2, 'abc'), bit_count('\xff0103070f1f3f7fff01'::bytea)

SELECT * FROM pg_options_to_table('{a=1,b=c=d,e,f=}')

SELECT n, hashtext(s), hashtextextended(s, 0), hashtextextended(s, -n * 5000000000)
  FROM generate_series(0, 26) n, left('é gateway between many sources', n) s

SELECT hashint8(n), hashint8extended(n, 7), hashint4((n % 1000)::int), hashint4extended((n % 1000)::int, n)
  FROM unnest(ARRAY[0, 1, -1, 4294967297, -9000000123, 9223372036854775807]) n

SELECT oidvectortypes('23 1043 0'), to_regtype('nowhere.int4')

SELECT convert(convert_to('né', e), e, 'UTF8'), length(convert_to('né', e), e)
  FROM unnest(ARRAY['LATIN1', 'UTF8', 'WIN1252']::name[]) e

-- error: 54000
SELECT bpchar('a'::bpchar, 2000000000, true) IS NULL
