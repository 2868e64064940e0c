CREATE TABLE customers (
  id integer PRIMARY KEY,
  name varchar(40) NOT NULL,
  country varchar(20) NOT NULL
);

INSERT INTO customers
SELECT seq, concat('Customer ', seq), elt(1 + seq * seq % 23 % 5, 'Brazil', 'Canada', 'France', 'India', 'Kenya')
FROM seq_1_to_1000;

ANALYZE TABLE customers;
