-- The tables of the TPC-H specification (Transaction Processing Performance Council), with the indexes that a
-- database in use would have. Every column is made NOT NULL when it is loaded.
CREATE TABLE region (r_regionkey int, r_name varchar(25), r_comment varchar(152), PRIMARY KEY (r_regionkey));
CREATE TABLE nation (n_nationkey int, n_name varchar(25), n_regionkey int, n_comment varchar(152),
  PRIMARY KEY (n_nationkey));
CREATE TABLE supplier (s_suppkey int, s_name varchar(25), s_address varchar(40), s_nationkey int, s_phone varchar(15),
  s_acctbal decimal(15,2), s_comment varchar(101), PRIMARY KEY (s_suppkey));
CREATE INDEX supplier_nation ON supplier (s_nationkey);
CREATE TABLE part (p_partkey int, p_name varchar(55), p_mfgr varchar(25), p_brand varchar(10), p_type varchar(25),
  p_size int, p_container varchar(10), p_retailprice decimal(15,2), p_comment varchar(23), PRIMARY KEY (p_partkey));
CREATE TABLE partsupp (ps_partkey int, ps_suppkey int, ps_availqty int, ps_supplycost decimal(15,2),
  ps_comment varchar(199), PRIMARY KEY (ps_partkey, ps_suppkey));
CREATE INDEX partsupp_supplier ON partsupp (ps_suppkey);
CREATE TABLE customer (c_custkey int, c_name varchar(25), c_address varchar(40), c_nationkey int, c_phone varchar(15),
  c_acctbal decimal(15,2), c_mktsegment varchar(10), c_comment varchar(117), PRIMARY KEY (c_custkey));
CREATE INDEX customer_nation ON customer (c_nationkey);
CREATE INDEX customer_name ON customer (c_name);
CREATE TABLE orders (o_orderkey bigint, o_custkey int, o_orderstatus varchar(1), o_totalprice decimal(15,2),
  o_orderdate date, o_orderpriority varchar(15), o_clerk varchar(15), o_shippriority int, o_comment varchar(79),
  PRIMARY KEY (o_orderkey));
CREATE INDEX orders_customer ON orders (o_custkey);
CREATE INDEX orders_date ON orders (o_orderdate);
CREATE TABLE lineitem (l_orderkey bigint, l_partkey int, l_suppkey int, l_linenumber int, l_quantity decimal(15,2),
  l_extendedprice decimal(15,2), l_discount decimal(15,2), l_tax decimal(15,2), l_returnflag varchar(1),
  l_linestatus varchar(1), l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct varchar(25),
  l_shipmode varchar(10), l_comment varchar(44), PRIMARY KEY (l_orderkey, l_linenumber));
CREATE INDEX lineitem_part ON lineitem (l_partkey, l_suppkey);
CREATE INDEX lineitem_supplier ON lineitem (l_suppkey);
CREATE INDEX lineitem_date ON lineitem (l_shipdate);
