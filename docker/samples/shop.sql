CREATE TABLE orders AS
SELECT n AS id, 1 + n * n % 100003 % 1000 AS customer_id, 1 + n * n % 10007 % 8 AS product_id, 1 + n % 5 AS quantity,
  date '2024-01-01' + (n % 365)::integer AS ordered
FROM generate_series(1, 100000::bigint) AS n;

ALTER TABLE orders ADD PRIMARY KEY (id);
CREATE INDEX ON orders (customer_id);
ANALYZE orders;
