-- setup: pgc
CREATE TABLE texts (s text);
INSERT INTO texts VALUES (''), (NULL), ('a'), ('abcd'), ('ABC'), ('aaa'), ('abab'), ('a%b_c\d'), ('été É ß'), ('日本😀'),
  (E'one two\nthree\n'), ('foo@bar.com, x_1@y.org'), ('XY1234Z'), ('weeknights'), ('<a><b></b>'), ('a]b-c{2}'),
  ('the special packages wake about the final requests');

SELECT s, p, s LIKE p, s NOT LIKE p, s ILIKE p, s NOT ILIKE p, s LIKE p ESCAPE '', s LIKE p ESCAPE 'é'
FROM pgc.texts, unnest(ARRAY['', '%', '_', '%%_', 'a%', '%a', 'a%a', '%ab%ab%', 'a_%_d', '%\%%', '%\_c\\_', '___', '%_😀', '%_b_%',
  '%special%requests%', 'éét%', '%É%', '%a_a%', 'ab%ab%ab', NULL]) p

SELECT 'a' LIKE 'b\', 'a' LIKE 'a\'

SELECT 'ab' LIKE 'a\'

SELECT 'a' LIKE 'a' ESCAPE 'xy'

SELECT s, p, s SIMILAR TO p, similar_to_escape(p), similar_to_escape(p, '#'), substring(s SIMILAR p ESCAPE '#')
FROM pgc.texts, unnest(ARRAY['%(b|d)%', 'a{2,}', '_*', '[a-c]+d?', '%#"b_#"%', '%#"a+', 'a.cd', '[]%a]%', '[^]_]%',
  '[[:alpha:]%]+', '%\d+_', 'a$']) p

SELECT s, p, s ~ p, s !~* p, substring(s FROM p), regexp_match(s, p), regexp_match(s, p, 'in'), regexp_count(s, p),
  regexp_replace(s, p, '<\1|\&\\\x>', 'g'), regexp_split_to_array(s, p)
FROM pgc.texts, unnest(ARRAY['', 'a*', 'a|ab|abc', '(a|ab)(c|bcd)(d*)', '(week|wee)(night|knights)', '(.*).*', '(a*)*', '(a*)+',
  '(a|b)*', '(a)|(b)', '(?:(a)|b)*', 'Y*([0-9]{1,3})', 'Y*?([0-9]{1,3})', '(.*?)(\d+)(.*)', '(?:(.*?)(\d+)(.*)){1,1}', '<.*?>',
  '^', '$', '^\w+$', '\m', '\M', '\y\w', '\Y', '[[:<:]]t', '\A.|.\Z', '(\w+)@(\w+)\.(com|org)', '(.)\1', '(ab)\1+', '(a*)\1$',
  '<(.)></\1>', 'a(?=b)', 'a(?!b)', '(?<=a)b', '(?<!\w)\w', '(?<=^.*b)(.)', '[]a-]+', '[^[:lower:]\s]+', '[\W\d]', '\S+\s',
  'x{a}', '(?i)é', '(?x) a b # c', '***=c{2}', '\u65e5.', '\x61\142', '(a){0}b', '(a{2}){1,2}?', '(a+?)(a*)', '(a?)*?b', '[[.a.]-c]',
  '[[:punct:]]', '(?#note)a', '()', '(|a)+', '.{3}']) p

SELECT c, count(*) FILTER (WHERE chr(g) ~ ('[[:' || c || ':]]'))
FROM unnest('{alnum,alpha,ascii,blank,cntrl,digit,graph,lower,print,punct,space,upper,word,xdigit}'::text[]) c,
  generate_series(1, 13000, 3) g GROUP BY c

SELECT 'é' COLLATE "C" ~ '\w', 'É' COLLATE "C" ~* 'é', '٣' COLLATE "und-x-icu" ~ '\d', 'É' COLLATE "C" ILIKE 'é'

SELECT s, m FROM pgc.texts, regexp_matches(s, '(\w)(b)?', 'g') m

SELECT s, regexp_matches(s, '^.', 'gn') FROM pgc.texts

SELECT s, regexp_split_to_table(s, '\s*') FROM pgc.texts

SELECT s, i, n, regexp_count(s, '\w?', i), regexp_instr(s, '(\w)(b)?', i, n), regexp_instr(s, '(\w)(b)?', i, n, 1, 'i', 2),
  regexp_substr(s, '\w+', i, n), regexp_substr(s, '.', i, n, '', 1), regexp_substr(s, '(.)', i, n, '', 2),
  regexp_replace(s, '^.|a', 'X', i), regexp_replace(s, 'a*', 'X', i, n - 1), regexp_replace(s, 'A', 'X', i, n, 'gi'),
  regexp_like(s, 'B C', 'ix'), regexp_like(s, '.', 'q')
FROM pgc.texts, generate_series(1, 5) i, generate_series(1, 2) n

SELECT 'a' ~ '('

SELECT 'a' ~ 'a)'

SELECT 'a' ~ '[a'

SELECT 'a' ~ 'a**'

SELECT 'a' ~ 'a{256}'

SELECT 'a' ~ 'c{2'

SELECT 'a' ~ '[b-a]'

SELECT 'a' ~ '[\w-a]'

SELECT 'a' ~ '\p'

SELECT 'a' ~ '(a\1)'

SELECT 'a' ~ '(?P<n>a)'

SELECT regexp_match('a', 'a', 'g')

SELECT regexp_replace('a', 'a', 'b', 'z')

SELECT regexp_instr('a', 'a', 0)

SELECT repeat('a', 3000) ~ '^(a{100}){30}$', regexp_match(repeat('ab', 2000), '^(a|b)*$'), repeat('a', 100) ~ '(a+)+b'

-- error: 2201B
SELECT 'a' ~ (repeat('(', 100000) || repeat(')', 100000))

SELECT regexp_like('a', 'a', 'b')

SELECT p, regexp_match(E'xa+b{2}(c|d)*^$\\aab1 aa', '(?b)' || p) FROM unnest(ARRAY['a+b{2}', '(c|d)', 'a\{2\}',
  'a\{,1\}b', '\(a\)\1', '\(b\)\11', '*^', '^*', '^x', '\(^x\)', 'a$', '\(a$\)', '^$', '.^$.', '[\]a', '\<aa\>', '\d',
  '[]a]*', '[[:digit:]\]', '2\}', '\(*\)', 'a?']) p

SELECT p, regexp_match(E'xa+b)d\\aab1', '(?e)' || p) FROM unnest(ARRAY['a+b', 'a\+b', 'b)', '\d', '[\]a', '(a|b){3}',
  '\1', 'x?a']) p

SELECT 'a' ~ '(?e)a*?'

SELECT 'a' ~ '(?e)(?:a)'

SELECT 'a' ~ '(?b)\(a'

SELECT 'a' ~ '(?b)a\'

SELECT regexp_replace('a+b', 'a+', 'x', 'b'), regexp_replace('a+b', 'a+', 'x', 'e'), regexp_replace('a+b', '***:a+',
  'x', 'b')

SELECT n, ascii(substring((SELECT string_agg(chr(c), '') FROM generate_series(1, 127) c) FROM '[[.' || n || '.]]'))
  FROM unnest(ARRAY['SOH', 'alert', 'tab', 'US', 'space', 'hyphen', 'zero', 'nine', 'commercial-at', 'backslash',
  'grave-accent', 'tilde', 'DEL']) n

SELECT 'a' ~ '[[.nothing.]]'

-- Lookaround of any length, and groups that end far from where they could, each take one pass over a long text.
SELECT md5(regexp_replace(repeat('go né ', 300), '(?<=g.*é) (?=.*n)', '_', 'g')),
  regexp_replace('1234567890', '(\d)(?=(\d{3})+$)', '\1,', 'g'),
  length((regexp_match('x' || repeat('né ', 50000), '^(.*)(x|y)(.*)$'))[3])

-- Every short pattern on every short text.
SELECT p, count(*) FILTER (WHERE s LIKE p), count(*) FILTER (WHERE upper(s) ILIKE p)
  FROM (SELECT a || b || c || d FROM (SELECT ARRAY['', 'a', 'é', '%', '_', '\%', '\é', '\\']) t (l), unnest(l) a, unnest(l) b,
    unnest(l) c, unnest(l[1:4]) d) patterns (p),
  (SELECT a || b || c FROM (SELECT ARRAY['', 'a', 'é', '%', '\']) t (l), unnest(l) a, unnest(l) b, unnest(l) c) texts (s)
  GROUP BY p
