-- setup: pgc
CREATE TABLE documents (id int, x xml);
INSERT INTO documents VALUES (2, NULL), (3, '<orders/>'), (4, E'<?xml version="1.0" encoding="UTF-8"?>\n<orders><order id="9"/></orders>'),
  (1, '<orders xmlns:p="urn:p"><order id="1"><name>A &amp; é</name><total>1.5</total><item>a</item><item><![CDATA[<b>]]></item></order>
<order id="2"><name/><p:note>n<i>o</i></p:note><!-- c --></order></orders>');

SELECT id, p, xpath(p, x), xpath_exists(p, x) FROM pgc.documents,
  unnest(ARRAY['//name', '//name/text()', '//@id', 'orders/order[2]/*', 'count(//item) div 3', 'string(//name)', '1 = 1', '//item/node()', '//none']) p

SELECT id, xpath('//q:note', x, '{{q,urn:p}}'), XMLEXISTS('//total' PASSING BY REF x), x IS DOCUMENT FROM pgc.documents

SELECT d.id, t.* FROM pgc.documents d, XMLTABLE(XMLNAMESPACES('urn:p' AS q), '/orders/order' PASSING x COLUMNS n FOR ORDINALITY,
  id int PATH '@id' NOT NULL, name text, total numeric(5,2) DEFAULT d.id, note varchar(5) PATH 'q:note', items xml PATH 'item',
  many int PATH 'count(item) > 1', has bool PATH 'boolean(total)', parent text PATH 'name(..)') t

SELECT * FROM XMLTABLE('/a' PASSING '<a><b/><b/></a>' COLUMNS b text)

SELECT * FROM XMLTABLE('/a' PASSING '<a/>' COLUMNS b text NOT NULL)

SELECT * FROM XMLTABLE('/a' PASSING '<a><b>x</b></a>' COLUMNS b int)

SELECT * FROM XMLTABLE(XMLNAMESPACES(DEFAULT 'urn:p'), '/a' PASSING '<a/>' COLUMNS b text)

SELECT xpath('', '<a/>')

SELECT xpath('//[', '<a/>')

SELECT xpath('/a', '<a/><a/>')

SELECT '<a>'::xml

SELECT XMLPARSE(DOCUMENT 'text')

SELECT XMLSERIALIZE(DOCUMENT 'text' AS text)

SELECT XMLPARSE(CONTENT 'a<b/>'), XMLSERIALIZE(CONTENT '<a/>' AS char(6)), xmlcomment('c'), '<?xml version="1.0"?><a/>'::xml,
  '<?xml version="1.0"?><a/>'::xml::text, '<?xml version=''1.0'' standalone=''yes''?>b'::xml

SELECT t, xml_is_well_formed(t), xml_is_well_formed_document(t) FROM unnest(ARRAY['', 'a', '<a/>', '<a>', '<a/><b/>', '&x;', '<!DOCTYPE a><a/>']) t

SELECT xmlagg(x ORDER BY id) FROM pgc.documents WHERE id < 4

SELECT xpath('string(/a)', '<!DOCTYPE a [<!ENTITY e "inner"><!ENTITY f SYSTEM "absent.txt">]><a>&e;&f;</a>')

SELECT xmlelement(NAME a), xmlelement(NAME "a b:c", ''), xmlelement(NAME ":_xé", NULL), xmlelement(NAME a,
  xmlattributes(1 AS b, NULL AS c, E'<"&''>\n\t\ré😀' AS d), 'x<', xmlelement(NAME e, E'\r&'), 1.50, xmlcomment('c'))

SELECT xmlelement(NAME a, true, date '2020-01-02', timestamp '2020-01-02 03:04:05.6', timestamptz
  '2020-01-02 03:04+02', time '1:02', interval '1 day', ARRAY['<', NULL, 'b'], row(1, '<'), '{"a": "<"}'::jsonb, date
  '0001-01-01 BC', timestamp '0001-01-01 BC')

SELECT xmlelement(NAME a, xmlattributes('<b/>'::xml AS x, ARRAY[1, 2] AS y, '\x01ff'::bytea AS z),
  convert_to(repeat('abc', 40), 'UTF8'), convert_to(repeat('a', 54), 'UTF8'))

SET xmlbinary = hex; SELECT xmlelement(NAME a, convert_to(repeat('xyz', 40), 'UTF8'))

SELECT xmlelement(NAME a, date 'infinity')

-- error: 42601
SELECT xmlelement(NAME a, xmlattributes(1 AS b, 2 AS b))

SELECT xmlforest(1 AS a, NULL AS b, '<' AS a), xmlforest(NULL AS a), xmlforest("xmlA", "a:b", v."1") FROM (VALUES (1,
  2, 3)) v("xmlA", "a:b", "1")

SELECT xmlconcat('<a/>', NULL, 'b'), xmlconcat(NULL), xmlconcat('<?xml version="1.1"?><a/>',
  '<?xml version="1.1" standalone="no"?><b/>'), xmlconcat('<?xml version="1.1" standalone="yes"?><a/>',
  '<?xml version="1.0" standalone="no"?><b/>')::text, xmlconcat('<?xml version="1.0"?><a/>')::text

SELECT xmlconcat(1, 2)

SELECT xmlconcat('<a>')

SELECT xmlagg(x::xml)::text FROM unnest(ARRAY['<?xml version="1.1"?><a/>', NULL, '<?xml version="1.1"?><b/>']) x

SELECT xmlpi(NAME php), xmlpi(NAME "xml-a", '  b '), xmlpi(NAME a, NULL), xmlpi(NAME a, '')

-- error: 42601
SELECT xmlpi(NAME "XmL", NULL)

SELECT xmlpi(NAME a, 'b?>')

SELECT xmlroot('<a/>', VERSION '1.1'), xmlroot('<a/>', VERSION NO VALUE, STANDALONE YES),
  xmlroot('<?xml version="1.1" standalone="no"?><a/>', VERSION NO VALUE),
  xmlroot('<?xml version="1.1" standalone="no"?><a/>', VERSION '1.0', STANDALONE NO VALUE), xmlroot(NULL, VERSION '2')

SET xmloption = DOCUMENT; SELECT xml_is_well_formed('a'), xmlparse(CONTENT 'a')

SET xmloption = DOCUMENT; SELECT 'a'::xml

SELECT t, xml_is_well_formed(t), xml_is_well_formed_document(t) FROM unnest(ARRAY['<a:b/>', '<a b="1" b="2"/>',
  '</content><content>', '<?xml version="1.0" standalone="maybe"?><a/>',
  '<!-- c --><!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', 'a<!DOCTYPE a><a/>', '<![CDATA[<!DOCTYPE]]>',
  '<a>&amp;&#65;</a>', ' <?xml version="1.0"?><a/>', '<?xml version="1.0" encoding="LATIN1"?><é/>',
  '<a xmlns="rel"/>']) t

SELECT xpath('/a', '<a:b/>')

SELECT xpath('/a', '<!DOCTYPE a [<!ENTITY e "<b>x</b>"><!ATTLIST a c CDATA "d">]><a>&e;</a>')

SELECT p, t.* FROM unnest(ARRAY['a']) p, xmltable('//b' PASSING
  '<a k="0"><b k="1">x<b k="2">y</b></b><c k="c"><b k="3"/></c></a>' COLUMNS n FOR ORDINALITY, k int PATH '@k', up
  text PATH '../@k', s text PATH '.', x xml PATH '.', inner_b int PATH 'count(.//b)') t

SELECT * FROM xmltable('a/*/b' PASSING '<a><b>0</b><c><b>1</b><!--x--><b><![CDATA[<2]]></b></c><d><b> </b></d></a>'
  COLUMNS v text PATH 'text()', w xml PATH 'node()')

SELECT * FROM xmltable('/a/b' PASSING '<a><h>top</h><b>1</b><b>2</b></a>' COLUMNS h text PATH '../h', r text PATH
  '/a/h', p int PATH 'count(preceding-sibling::b)', q int PATH '2 * /a/b[2]', f text PATH 'following::b')

SELECT * FROM xmltable(xmlnamespaces('urn:x' AS x, 'urn:y' AS y), '/x:a/y:*' PASSING
  '<a xmlns="urn:x" xmlns:q="urn:y"><q:b><c>1</c></q:b><b/></a>' COLUMNS c int PATH 'x:c', whole xml PATH '.')

SELECT * FROM xmltable('/a/b' PASSING '<a xmlns="urn:x"><b/></a>' COLUMNS c int)

SELECT * FROM xmltable('/x:a' PASSING '<a/>' COLUMNS c int)

SELECT * FROM xmltable('/a' PASSING '<a/><a/>' COLUMNS c int)

SELECT * FROM xmltable('/a' PASSING '' COLUMNS c int)

SELECT * FROM xmltable('/a/b' PASSING
  '<!DOCTYPE a [<!ENTITY e "<b>x</b>"><!ENTITY f SYSTEM "absent.txt"><!ATTLIST b c CDATA "d">]><a>&e;<b>y&f;</b>&e;</a>'
  COLUMNS v text PATH '.', c text PATH '@c')

SELECT * FROM xmltable('/a' PASSING '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>' COLUMNS v text PATH '.')

SELECT count(*), sum(v), max(n) FROM xmltable('/a/b' PASSING xmlparse(DOCUMENT '<a>' || repeat('<b>2</b>', 5000) ||
  '</a>') COLUMNS v int PATH '.', n FOR ORDINALITY)

SELECT count(*), sum(v), max(n) FROM xmltable('/a/b[. > 1]' PASSING xmlparse(DOCUMENT '<a>' || repeat('<b>2</b>',
  5000) || '</a>') COLUMNS v int PATH '.', n FOR ORDINALITY)

SELECT '{<a/>,NULL}'::xml[]

SELECT '{<a/>,<b>}'::xml[]
