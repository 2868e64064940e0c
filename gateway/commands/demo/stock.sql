CREATE TABLE products (
  id integer PRIMARY KEY,
  name varchar(40) NOT NULL,
  category varchar(20) NOT NULL,
  price decimal(8,2) NOT NULL
);

WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 60)
INSERT INTO products
SELECT n,
  json_extract('["brass","copper","iron","oak","steel"]', '$[' || (n % 5) || ']') || ' '
    || json_extract('["gate","valve","pump","pipe","gauge","filter","wheel","chain","hinge","bolt","tank","hose"]', '$[' || (n % 12) || ']'),
  json_extract('["flow","fittings","machines"]', '$[' || (n % 3) || ']'),
  (500 + n * n * 131 % 19500) / 100.0
FROM numbers;

ANALYZE;
