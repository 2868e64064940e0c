"""A user's own capability file."""

import json

import jsonschema
import pytest

from harness.gateway import ROOT, check_config

SCHEMA = json.loads((ROOT / "docs/capabilities.schema.json").read_text())


def with_capabilities(federation, tmp_path, capabilities):
    path = tmp_path / "own.json"
    jsonschema.validate(capabilities, SCHEMA)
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


def test_a_column_is_searched_only_as_the_file_allows(federation, tmp_path):
    with_capabilities(federation, tmp_path, {"tables": {"t": {"searchable": {"id": "equality", "*": "none"}}}})
    for condition, is_sent in ("id IN (1, 3)", True), ("id > 1", False), ("id IS NULL", False), ("s = 'ab'", False):
        query = f"SELECT s FROM my.t WHERE {condition} ORDER BY id"
        assert federation.difference(query) is None
        [sent] = federation.source_queries(query)
        assert ("WHERE" in sent) == is_sent
        assert "ORDER BY" not in sent


def test_a_source_function_runs_at_its_source_only(federation, tmp_path):
    with_capabilities(federation, tmp_path, {"source_functions": {"hex(text)": {"returns": "text", "sql": "HEX({0})"}}})
    federation.set_up("lite", "CREATE TABLE u (id int, s text); INSERT INTO u VALUES (3, 'x')")
    assert federation.ask("SELECT my.hex(t.s) FROM my.t JOIN lite.u USING (id)").rows == [(b"C3A9",)]
    assert federation.ask("SELECT id FROM my.t WHERE my.hex(s) = '4142'").rows == [(b"2",)]
    assert federation.ask("SELECT my.hex(s) FROM lite.u").sqlstate == "0A000"
    assert federation.ask("SELECT lite.hex(s) FROM lite.u").sqlstate == "42883"


def check(folder, url, *options):
    return check_config(folder, {"sources": {"it": {"url": url, "capabilities": "own.json"}}}, *options)


def test_the_probe_corrects_wrong_mappings(sources, tmp_path):
    wrong = {"length(text)": "LENGTH({0})", "/(int4,int4)": "{0} DIV {1}", "avg(int4)": "AVG({0})", "md5(text)": "NO_MD5({0})"}
    (tmp_path / "own.json").write_text(json.dumps({"functions": wrong}))
    done = check(tmp_path, sources["my"].url, "--probe")
    assert done.returncode != 0
    assert "length(text) for ('é') gives '2', where PostgreSQL gives '1'" in done.stdout
    corrected = json.loads(done.stdout[done.stdout.index("\n{"):])
    assert corrected["functions"] == dict.fromkeys(wrong, False)

    (tmp_path / "own.json").rename(tmp_path / "wrong.json")
    (tmp_path / "own.json").write_text(json.dumps({**corrected, "extends": "wrong.json"}))
    assert check(tmp_path, sources["my"].url, "--probe").returncode == 0


@pytest.mark.parametrize("path", sorted((ROOT / "pushdown/capabilities").iterdir()), ids=lambda path: path.stem)
def test_a_built_in_file_loads_and_follows_the_schema(sources, tmp_path, path):
    jsonschema.validate(json.loads(path.read_text()), SCHEMA)
    (tmp_path / "own.json").write_text(json.dumps({"extends": path.stem}))
    assert check(tmp_path, sources["lite"].url).returncode == 0


@pytest.mark.parametrize("text, message", [
    ('{"max_in_lists": 5}', 'key "max_in_lists"'),
    ('{"costs": {"row": -1}}', 'key "costs.row": must be a number that is not negative'),
    ('{"joins": ["inner", "sideways"]}', 'key "joins[1]": "sideways" is not one of'),
    ('{"functions": {"f(txet)": "F({0})"}}', 'there is no type "txet"'),
    ('{"functions": {"f": "F({nought})"}}', "{nought} is unknown here"),
    ('{"syntax": {"limit": "TOP {1}"}}', 'key "syntax.limit": there is no argument {1}'),
    ('{"columns": [{"collation": "("}]}', 'key "columns[0].collation": bad regular expression'),
    ('{"extends": "own.json"}', "extend each other in a circle"),
    ('{"extends": "db2"}', '"db2" is neither a built-in dialect'),
    ("{", "parse error"),
])
def test_a_bad_file_is_named_with_its_key(sources, tmp_path, text, message):
    (tmp_path / "own.json").write_text(text)
    done = check(tmp_path, sources["lite"].url)
    assert done.returncode != 0
    assert "own.json" in done.stdout
    assert message in done.stdout
