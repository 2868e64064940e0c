CREATE TABLE orders (
  id integer PRIMARY KEY,
  customer_id integer NOT NULL,
  product_id integer NOT NULL,
  quantity integer NOT NULL,
  ordered date NOT NULL
);

INSERT INTO orders
SELECT n, 1 + n * n % 100003 % 1000, 1 + n * n % 10007 % 8, 1 + n % 5, date '2024-01-01' + (n % 365)::integer
FROM generate_series(1, 100000::bigint) AS n;

CREATE INDEX ON orders (customer_id);
ANALYZE orders;
