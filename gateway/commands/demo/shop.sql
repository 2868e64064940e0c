CREATE TABLE orders (
  id integer PRIMARY KEY,
  customer_id integer NOT NULL,
  product_id integer NOT NULL,
  quantity integer NOT NULL,
  ordered date NOT NULL
);

WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 50000)
INSERT INTO orders
SELECT n, 1 + n * n % 100003 % 1000, 1 + n * n % 10007 % 60, 1 + n * 31 % 97 % 5,
  date('2024-01-01', '+' || (n * 365 / 50000) || ' days')
FROM numbers;

CREATE INDEX orders_by_customer ON orders (customer_id);
ANALYZE;
