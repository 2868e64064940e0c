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
