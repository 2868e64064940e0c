CREATE TABLE customers (
  id integer PRIMARY KEY,
  name varchar(40) NOT NULL,
  country varchar(20) NOT NULL,
  segment varchar(20) NOT NULL,
  joined date NOT NULL
);

WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1000)
INSERT INTO customers
SELECT n,
  json_extract('["Alder","Birch","Cedar","Elm","Fir","Hazel","Larch","Maple","Oak","Pine","Rowan"]', '$[' || (n % 11) || ']')
    || ' ' || json_extract('["Works","Trading","Studio","Foods","Freight","Labs","Supply"]', '$[' || (n % 7) || ']') || ' ' || n,
  json_extract('["Brazil","Canada","France","Germany","India","Japan","Kenya"]', '$[' || (n * n % 23 % 7) || ']'),
  json_extract('["enterprise","small business","consumer"]', '$[' || (n * n % 17 % 3) || ']'),
  date('2020-01-01', '+' || (n * 37 % 1400) || ' days')
FROM numbers;

CREATE INDEX customers_by_country ON customers (country);
ANALYZE;
