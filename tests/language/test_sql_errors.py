"""Bad SQL gets PostgreSQL's SQLSTATE, message and position, and the session goes on."""

from pathlib import Path

import psycopg

SETUP, *STATEMENTS = (Path(__file__).parent / "bad_sql.txt").read_text().strip().split("\n\n")[1:]


def error_of(connection, statement):
    try:
        connection.execute(statement)
    except psycopg.Error as error:
        return error.sqlstate, error.diag.message_primary, error.diag.statement_position
    return None


def test_errors_are_those_of_postgresql(sources, reference, start_gateway):
    sources["pgc"].execute(SETUP)
    reference.execute(SETUP)
    gateway = start_gateway({"sources": {"public": {"url": sources["pgc"].url}}})
    with gateway.connect() as ours, reference.connect() as theirs:
        wanted = {statement: error_of(theirs, statement) for statement in STATEMENTS}
        assert None not in wanted.values()
        assert {statement: error_of(ours, statement) for statement in STATEMENTS} == wanted
