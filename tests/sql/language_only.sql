-- ONLY is the plain table where nothing else has rows for it.

-- setup: pg my lite
CREATE TABLE plain (id int PRIMARY KEY, n int);
INSERT INTO plain VALUES (1, 10), (2, NULL);
CREATE VIEW seen AS SELECT id FROM plain;

SELECT * FROM ONLY {a}.plain p JOIN ONLY ({a}.seen) s USING (id)

-- setup: pgc
CREATE TABLE mother (id int);
CREATE TABLE daughter () INHERITS (mother);
CREATE TABLE whole (id int) PARTITION BY LIST (id);
CREATE TABLE part PARTITION OF whole DEFAULT;
INSERT INTO mother VALUES (1);
INSERT INTO daughter VALUES (2);
INSERT INTO whole VALUES (3);

SELECT * FROM ONLY pgc.daughter UNION ALL SELECT * FROM ONLY pgc.part UNION ALL SELECT * FROM pgc.mother

-- error: 0A000
SELECT * FROM ONLY pgc.mother

-- error: 0A000
SELECT * FROM ONLY pgc.whole
