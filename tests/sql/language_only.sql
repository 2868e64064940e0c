-- ONLY, and tables that inherit.

-- setup: pg my lite
CREATE TABLE plain (id int PRIMARY KEY, n int);
INSERT INTO plain VALUES (1, 10), (2, NULL);
CREATE VIEW seen AS SELECT id FROM plain;

SELECT * FROM ONLY {a}.plain p JOIN ONLY ({a}.seen) s USING (id)

-- setup: pgc
CREATE TABLE mother (id int PRIMARY KEY, n int);
CREATE TABLE daughter () INHERITS (mother);
CREATE TABLE whole (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE TABLE part PARTITION OF whole DEFAULT;
CREATE TABLE referring (mother_id int NOT NULL REFERENCES mother, whole_id int NOT NULL REFERENCES whole);
INSERT INTO mother VALUES (1, 10);
INSERT INTO daughter VALUES (1, 11), (2, 20);
INSERT INTO whole VALUES (3);
INSERT INTO referring VALUES (1, 3);

SELECT id FROM ONLY pgc.daughter UNION ALL SELECT * FROM ONLY pgc.part UNION ALL SELECT id FROM pgc.mother

SELECT * FROM ONLY pgc.mother

SELECT * FROM ONLY pgc.whole

SELECT * FROM ONLY pgc.mother o JOIN pgc.mother m USING (id) JOIN my.plain USING (id)

-- The two totals do not share a pass.
SELECT (SELECT sum(n) FROM pgc.mother), (SELECT count(*) FROM ONLY pgc.mother)

-- A foreign key does not make these joins needless.
SELECT count(*) FROM pgc.referring r JOIN pgc.mother m ON m.id = r.mother_id

SELECT count(*) FROM pgc.referring r JOIN ONLY pgc.whole w ON w.id = r.whole_id
