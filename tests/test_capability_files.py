"""A user's own capability file."""

import json
import subprocess

import pytest


def with_capabilities(federation, tmp_path, capabilities):
    path = tmp_path / "own.json"
    path.write_text(json.dumps(capabilities))
    federation.set_up("my", "CREATE TABLE t (id int, s varchar(9)); INSERT INTO t VALUES (1, 'ab'), (2, 'AB'), (3, 'é')")
    federation.source_options["my"] = {"capabilities": str(path)}


def test_a_function_can_be_taken_away(federation, tmp_path):
    with_capabilities(federation, tmp_path, {"functions": {"length(text)": False}})
    query = "SELECT id FROM my.t WHERE length(s) = 1 AND id > 1"
    assert federation.difference(query) is None
    assert "CHAR_LENGTH" not in federation.source_queries(query)[0]
    assert "length(text) has no exact form" in federation.explain(query)


def test_a_function_can_be_added(federation, tmp_path):
    with_capabilities(federation, tmp_path, {"extends": "mariadb", "functions": {"bit_length(text)": "BIT_LENGTH({0})"}})
    query = "SELECT id FROM my.t WHERE bit_length(s) = 16"
    assert federation.difference(query) is None
    assert "BIT_LENGTH" in federation.source_queries(query)[0]


def test_a_superset_is_checked_again_and_never_negated(federation, tmp_path):
    loose = {"sql": "{0} COLLATE utf8mb4_general_ci LIKE {1}", "fidelity": "superset"}
    with_capabilities(federation, tmp_path, {"functions": {"~~(text,text)": loose}})
    for query in ("SELECT id FROM my.t WHERE s LIKE 'A%' LIMIT 1", "SELECT count(*) FROM my.t WHERE s LIKE 'A%'"):
        assert federation.difference(query) is None
        assert federation.source_queries(query)[0].endswith("LIKE 'A%')")
    negated = "SELECT id FROM my.t WHERE (s LIKE 'A%') IS NOT TRUE"
    assert federation.difference(negated) is None
    assert "LIKE" not in federation.source_queries(negated)[0]


def test_a_long_list_is_split(federation, tmp_path):
    with_capabilities(federation, tmp_path, {"max_in_list": 2})
    query = "SELECT id FROM my.t WHERE id NOT IN (1, 5, 7, 9, 3)"
    assert federation.difference(query) is None
    assert federation.source_queries(query)[0].count(" IN (") == 3


@pytest.mark.parametrize("text, message", [
    ('{"max_in_lists": 5}', 'key "max_in_lists"'),
    ('{"costs": {"row": -1}}', 'key "costs.row": must be a number that is not negative'),
    ('{"joins": ["inner", "sideways"]}', 'key "joins[1]": "sideways" is not one of'),
    ('{"functions": {"f(txet)": "F({0})"}}', 'there is no type "txet"'),
    ('{"functions": {"f": "F({nought})"}}', "{nought} is unknown here"),
    ('{"syntax": {"limit": "TOP {1}"}}', 'key "syntax.limit": there is no argument {1}'),
    ('{"columns": [{"collation": "("}]}', 'key "columns[0].collation": bad regular expression'),
    ('{"extends": "own.json"}', "extend each other in a circle"),
    ('{"extends": "oracle"}', '"oracle" is neither a built-in dialect'),
    ("{", "parse error"),
])
def test_a_bad_file_is_named_with_its_key(sources, sluice_binary, tmp_path, text, message):
    (tmp_path / "own.json").write_text(text)
    config = {"users": {"ana": {"password": "secret"}},
              "sources": {"lite": {"url": sources["lite"].url, "capabilities": "own.json"}}}
    (tmp_path / "sluice.json").write_text(json.dumps(config))
    done = subprocess.run([sluice_binary, "check", "--config", tmp_path / "sluice.json"], capture_output=True, text=True)
    assert done.returncode != 0
    assert "own.json" in done.stdout + done.stderr
    assert message in done.stdout + done.stderr
