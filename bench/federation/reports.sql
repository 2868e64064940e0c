-- What analysts and their tools ask of the TPC-H tables. Each query crosses sources in the default layout.

-- name: preview_of_a_join
SELECT count(*) FROM (SELECT o_clerk, l_comment FROM orders JOIN lineitem ON l_orderkey = o_orderkey LIMIT 200) first_rows

-- name: newest_lines
SELECT o_orderkey, o_orderdate, l_linenumber, l_quantity FROM orders JOIN lineitem ON l_orderkey = o_orderkey
ORDER BY o_orderkey DESC, l_linenumber LIMIT 50

-- name: one_invoice
SELECT c_name, n_name, p_name, s_name, l_quantity FROM orders JOIN customer ON c_custkey = o_custkey
  JOIN nation ON n_nationkey = c_nationkey JOIN lineitem ON l_orderkey = o_orderkey JOIN part ON p_partkey = l_partkey
  JOIN supplier ON s_suppkey = l_suppkey
WHERE o_orderkey = 70001 ORDER BY l_linenumber

-- name: orders_by_region_and_month
SELECT r_name, date_trunc('month', o_orderdate) AS month, count(*), sum(o_totalprice) FROM orders
  JOIN customer ON c_custkey = o_custkey JOIN nation ON n_nationkey = c_nationkey JOIN region ON r_regionkey = n_regionkey
WHERE o_orderdate >= DATE '1997-01-01' GROUP BY 1, 2 ORDER BY 1, 2

-- name: balance_by_nation
SELECT n_name, avg(c_acctbal), count(*) FROM customer JOIN nation ON n_nationkey = c_nationkey GROUP BY 1 ORDER BY 1

-- name: brand_share_of_a_week
SELECT p_brand, sum(l_extendedprice) / sum(sum(l_extendedprice)) OVER () AS share FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipdate BETWEEN DATE '1995-03-06' AND DATE '1995-03-12' GROUP BY 1 ORDER BY 1

-- name: who_bought_a_part
SELECT c_name, o_orderdate, l_quantity FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
WHERE l_partkey = 1234 ORDER BY 2, 1, 3

-- name: last_order_of_top_accounts
SELECT c_name, latest.o_orderkey, (SELECT count(*) FROM lineitem WHERE l_orderkey = latest.o_orderkey) AS lines
FROM customer, LATERAL (SELECT o_orderkey FROM orders WHERE o_custkey = c_custkey ORDER BY o_orderdate DESC, o_orderkey LIMIT 1) latest
WHERE c_acctbal > 9990 ORDER BY 1

-- name: unsold_parts_of_a_size
SELECT count(*) FROM part WHERE p_size = 3 AND p_brand = 'Brand#13'
  AND NOT EXISTS (SELECT FROM lineitem WHERE l_partkey = p_partkey AND l_shipdate >= DATE '1998-06-01')

-- name: delay_by_priority
SELECT o_orderpriority, avg(l_shipdate - o_orderdate), max(l_receiptdate - o_orderdate) FROM orders JOIN lineitem ON l_orderkey = o_orderkey
WHERE o_orderdate >= DATE '1998-06-01' GROUP BY 1 ORDER BY 1

-- name: units_by_segment
SELECT c_mktsegment, sum(l_quantity) FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
GROUP BY 1 ORDER BY 1

-- name: returns_of_a_clerk
SELECT l_shipmode, count(*) FILTER (WHERE l_returnflag = 'R'), count(*) FROM orders JOIN lineitem ON l_orderkey = o_orderkey
WHERE o_clerk = 'Clerk#000000077' GROUP BY ROLLUP (1) ORDER BY 1

-- name: customers_and_suppliers
SELECT n_name, (SELECT count(*) FROM customer WHERE c_nationkey = n_nationkey) AS customers,
  (SELECT count(*) FROM supplier WHERE s_nationkey = n_nationkey) AS suppliers
FROM nation ORDER BY 1

-- name: shipped_after_the_last_order
SELECT l_shipmode, count(*) FROM lineitem WHERE l_shipdate > (SELECT max(o_orderdate) + 100 FROM orders) GROUP BY 1 ORDER BY 1

-- name: best_suppliers_of_each_nation
SELECT * FROM (SELECT n_name, s_name, sum(l_extendedprice) AS revenue,
    rank() OVER (PARTITION BY n_name ORDER BY sum(l_extendedprice) DESC) AS place
  FROM lineitem JOIN supplier ON s_suppkey = l_suppkey JOIN nation ON n_nationkey = s_nationkey
  WHERE l_shipdate >= DATE '1998-08-01' GROUP BY 1, 2) ranked
WHERE place <= 3 ORDER BY 1, 4, 2

-- name: margin_of_a_supplier
SELECT extract(year FROM l_shipdate) AS year, sum(l_extendedprice - ps_supplycost * l_quantity) FROM lineitem
  JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
WHERE ps_suppkey BETWEEN 100 AND 120 GROUP BY 1 ORDER BY 1

-- name: daily_orders_and_shipments
SELECT day, orders, lines FROM (SELECT o_orderdate AS day, count(*) AS orders FROM orders GROUP BY 1) placed
  FULL JOIN (SELECT l_shipdate AS day, count(*) AS lines FROM lineitem GROUP BY 1) shipped USING (day)
WHERE day >= DATE '1998-07-01' ORDER BY 1

-- name: search_for_a_name
SELECT c_name AS name, c_acctbal AS balance FROM customer WHERE c_name LIKE 'Customer#0000012%'
UNION ALL SELECT s_name, s_acctbal FROM supplier WHERE s_name LIKE '%0000012%' ORDER BY 2 DESC, 1 LIMIT 20

-- name: buyers_of_a_type
SELECT count(DISTINCT o_custkey) FROM orders
WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem JOIN part ON p_partkey = l_partkey WHERE p_type = 'SMALL PLATED COPPER' AND p_size < 10)

-- name: totals_that_disagree
SELECT count(*) FROM orders JOIN (SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS total FROM lineitem GROUP BY 1) lines
  ON l_orderkey = o_orderkey
WHERE o_orderdate BETWEEN DATE '1996-02-01' AND DATE '1996-02-07' AND abs(total - o_totalprice) > 0.05
