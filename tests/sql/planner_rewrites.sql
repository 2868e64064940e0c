-- Each rewrite, where it fires and where it must not.

-- setup: pg my lite
CREATE TABLE team (id bigint PRIMARY KEY, name varchar(10), founded date, budget decimal(8,2), league bigint);
INSERT INTO team VALUES (1,'ant','2001-03-01',10.50,1),(2,'bee','2001-03-02',NULL,1),(3,NULL,NULL,30.00,2),(4,'Bee','1999-12-31',0,NULL);
CREATE TABLE player (id bigint PRIMARY KEY, team_id bigint, goals bigint NOT NULL, joined timestamp);
INSERT INTO player VALUES (1,1,3,'2020-01-01 10:00:00'),(2,1,0,'2020-01-02 00:00:00'),(3,2,7,NULL),(4,NULL,7,'2020-01-01 23:59:59'),(5,9,1,'2019-05-05 05:00:00');

-- file modes: default local dependent sort

-- plan lacks: Source Scan
SELECT * FROM {a}.team t JOIN {b}.player p ON p.team_id = t.id WHERE 1 <> 1

-- plan lacks: Source Scan
SELECT count(*), max(id) FROM (SELECT id FROM {a}.team LIMIT 0) none

-- plan lacks: team\W
SELECT p.id FROM {a}.player p LEFT JOIN {b}.team t ON t.id = p.team_id

-- plan has: player
SELECT t.id FROM {a}.team t LEFT JOIN {b}.player p ON t.id = p.team_id

-- plan lacks: (?i)left join
SELECT t.id, p.id FROM {a}.team t LEFT JOIN {b}.player p ON t.id = p.team_id WHERE p.goals > 1

-- plan has: Anti|NOT \(EXISTS
SELECT t.id, p.goals FROM {a}.team t LEFT JOIN {b}.player p ON t.id = p.team_id WHERE p.team_id IS NULL

SELECT t.id, p.id FROM {a}.team t LEFT JOIN {b}.player p ON t.id = p.team_id WHERE p.joined IS NULL

SELECT t.id, p.id FROM {a}.team t FULL JOIN {b}.player p ON t.id = p.team_id WHERE p.goals > 1

-- plan has: team_id\W* = 2
SELECT t.name, p.id FROM {a}.team t JOIN {b}.player p ON t.id = p.team_id WHERE t.id = 2

-- plan has: goals\W* = 3\W* OR
SELECT t.id, p.id FROM {a}.team t, {b}.player p WHERE (t.id = p.team_id AND t.league = 1 AND p.goals = 3) OR (t.id = p.team_id AND t.league = 2 AND p.goals = 7)

-- plan lacks: Filter:
SELECT id FROM {a}.team WHERE founded < TIMESTAMP '2001-03-01 12:00' AND id <> 2.5 - 0.5 AND league <= 1.5

SELECT id, founded = TIMESTAMP '2001-03-01 12:00', founded >= TIMESTAMP '2001-03-01 00:00:01', id = 1.5, id > 1e30 FROM {a}.team

SET TimeZone = 'Asia/Tokyo'; SELECT id FROM {a}.team WHERE founded > TIMESTAMPTZ '2001-02-28 15:00+00'

SELECT id FROM {a}.player WHERE joined::date = '2020-01-01' OR joined::date < '2019-05-06'

-- plan lacks: Row By Row
SELECT id, (SELECT count(*) + t.id FROM {b}.player p WHERE p.team_id = t.id) FROM {a}.team t

-- plan lacks: Row By Row
SELECT id, (SELECT sum(goals * t.budget) FROM {b}.player p WHERE p.team_id < t.id HAVING count(*) > 1) FROM {a}.team t

-- plan lacks: Row By Row
SELECT t.id, best.id FROM {a}.team t LEFT JOIN LATERAL (SELECT id FROM {b}.player p WHERE p.team_id <= t.league ORDER BY goals DESC, id LIMIT 1 OFFSET 1) best ON true

-- plan lacks: Row By Row
SELECT id FROM {a}.team t WHERE league IN (SELECT goals FROM {b}.player WHERE id > t.id UNION SELECT t.id)

-- plan lacks: Row By Row
SELECT id, EXISTS (SELECT FROM {b}.player p WHERE p.goals > (SELECT min(goals) FROM {b}.player q WHERE q.team_id = t.id AND q.id <> p.id)) FROM {a}.team t

SELECT t.id, d.* FROM {a}.team t, LATERAL (SELECT DISTINCT ON (goals) goals, id, t.name FROM {b}.player p WHERE p.id > t.id ORDER BY goals, id) d

SELECT id, ARRAY(SELECT p.id FROM {b}.player p WHERE p.goals > t.id ORDER BY goals DESC, p.id) FROM {a}.team t

-- plan has: Row By Row
SELECT id, (WITH RECURSIVE up(n) AS (SELECT t.id UNION ALL SELECT n + 1 FROM up WHERE n < 4) SELECT sum(n) FROM up) FROM {a}.team t

SELECT id, CASE WHEN id > 1 THEN (SELECT goals FROM {b}.player p WHERE p.team_id = t.id) END FROM {a}.team t

SELECT x, (SELECT x::text || count(*) FROM {a}.player WHERE goals > x) FROM (VALUES (1.5), (1.50), (NULL)) v (x)

SELECT t.id, p.id FROM {a}.team t LEFT JOIN {b}.player p ON p.goals = (SELECT max(goals) FROM {b}.player q WHERE q.team_id = t.id AND q.id >= p.id)

SELECT id FROM {a}.team ORDER BY id LIMIT (SELECT min(goals) + 2 FROM {b}.player)

-- plan lacks: Shared
WITH scorers AS (SELECT * FROM {a}.player WHERE goals > 0) SELECT l.id, r.id FROM scorers l JOIN scorers r USING (goals)

-- A shared definition is narrowed to what one of its readers wants, unless one wants everything.
-- plan has: Source SQL: .*team_id\W* = 1\W* OR
WITH totals AS (SELECT team_id, sum(goals) AS goals FROM {a}.player GROUP BY 1)
SELECT l.goals, r.goals FROM totals l LEFT JOIN totals r ON r.team_id = 2 WHERE l.team_id = 1 AND l.goals > 0

-- plan lacks: Source SQL: .*WHERE
WITH totals AS (SELECT team_id, sum(goals) AS goals FROM {a}.player GROUP BY 1)
SELECT l.goals, r.goals FROM totals l, totals r WHERE l.team_id = 1

WITH totals AS MATERIALIZED (SELECT team_id, sum(goals) AS goals FROM {a}.player GROUP BY 1)
SELECT team_id FROM totals WHERE team_id IS NULL UNION ALL SELECT goals FROM totals WHERE team_id <> 1 AND 14 / (team_id - 1) > 2

-- plan has: Shared
WITH totals AS (SELECT team_id, sum(goals) AS goals FROM {a}.player GROUP BY 1) SELECT team_id FROM totals WHERE goals = (SELECT max(goals) FROM totals)

SELECT t.id, p.one FROM {a}.team t LEFT JOIN (SELECT team_id, 1 AS one FROM {b}.player) p ON p.team_id = t.id

-- plan has: LIMIT 2
SELECT t.id, p.goals FROM {a}.team t LEFT JOIN {b}.player p ON p.id = t.league ORDER BY t.id DESC LIMIT 2

SELECT id FROM {a}.team UNION ALL SELECT goals FROM {b}.player ORDER BY 1 DESC LIMIT 3 OFFSET 1

SELECT t.id FROM (SELECT id, 1 AS one FROM {a}.team) t JOIN {b}.player p ON p.team_id = t.id WHERE p.id IN (SELECT id FROM {a}.team WHERE one = 1 OR false)

-- plan lacks: (?i)year
SELECT id FROM {a}.team WHERE extract(year FROM founded) = 2001 OR CAST(trunc(extract(year FROM founded)) AS integer) < 2000

SELECT id, extract(year FROM joined) <= 2019, date_part('year', joined) > 2019.5, extract(year FROM joined) >= 9999999 FROM {a}.player

-- plan lacks: Nested Loop|CROSS JOIN
SELECT id, (SELECT l.name || r.goals FROM {a}.team l, {b}.player r WHERE l.id = p.team_id AND r.id = p.goals) FROM {a}.player p
