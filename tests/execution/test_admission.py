"""Memory grants, and the queue for them."""

from concurrent.futures import ThreadPoolExecutor, wait

import psycopg
import pytest

SORTED = "SELECT count(*) FROM (SELECT md5(i::text) FROM generate_series(1, 150000) i ORDER BY 1 OFFSET 1) sorted"


@pytest.fixture
def small_gateway(start_gateway):
    return start_gateway({"memory_limit": "32MB"})


def hold_the_whole_pool(connection):
    connection.execute("SET pdqpriority = 100; BEGIN; DECLARE c CURSOR FOR SELECT generate_series(1, 1000000); FETCH c")


def test_a_statement_waits_until_its_grant_is_free(small_gateway):
    with small_gateway.connect() as holder, small_gateway.connect() as waiter, ThreadPoolExecutor() as threads:
        hold_the_whole_pool(holder)
        waiter.execute("SET pdqpriority = 10")
        answer = threads.submit(lambda: waiter.execute("SELECT 7").fetchall())
        assert not wait([answer], timeout=0.3).done
        holder.execute("COMMIT")
        assert answer.result(timeout=10) == [(7,)]


def test_short_statements_pass_the_queue(small_gateway):
    with small_gateway.connect() as holder, small_gateway.connect() as other:
        hold_the_whole_pool(holder)
        other.execute("SET admission_timeout = 0")
        assert other.execute("SELECT 7").fetchall() == [(7,)]


def test_a_session_never_waits_for_itself(small_gateway):
    with small_gateway.connect() as holder:
        hold_the_whole_pool(holder)
        assert holder.execute("SELECT 7").fetchall() == [(7,)]


@pytest.mark.parametrize(("timeout", "sqlstate"), [("admission_timeout", "53000"), ("statement_timeout", "57014")])
def test_a_wait_ends_at_its_timeout(small_gateway, timeout, sqlstate):
    with small_gateway.connect() as holder, small_gateway.connect() as waiter:
        hold_the_whole_pool(holder)
        waiter.execute(f"SET pdqpriority = 10; SET {timeout} = 100")
        with pytest.raises(psycopg.Error) as error:
            waiter.execute("SELECT 7")
        assert error.value.sqlstate == sqlstate


def test_statements_that_together_pass_the_limit_all_finish(small_gateway):
    def run(_):
        with small_gateway.connect() as connection:
            return connection.execute(SORTED).fetchall()

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(run, range(6))) == [[(149999,)]] * 6
