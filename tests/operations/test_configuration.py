"""What `sluice check` says of good and bad configurations."""

import sqlite3
import subprocess

import pytest

from harness.gateway import ADMINS, check_config


@pytest.fixture
def check(tmp_path):
    def run(config, **env):
        done = check_config(tmp_path, config if isinstance(config, str) else {"users": {"ana": {"password": "hunter2"}}, **config}, env=env)
        assert "hunter2" not in done.stdout
        return done.returncode, done.stdout

    return run


def source(**keys):
    return {"sources": {"s": {"url": "sqlite:s.db"} | keys}}


@pytest.mark.parametrize("config, expected", [
    ({"lisen": {}}, 'lisen: unknown key "lisen"; the nearest valid key is "listen"'),
    (source(max_conections=1), 'sources.s.max_conections: unknown key "max_conections"; the nearest valid key is "max_connections"'),
    (source(password="hunter2"), 'the nearest valid key is "password_file"\n'),
    ({"port": 1}, "among: listen, tls, "),
    ({"sources": {"s": "sqlite:s.db"}}, 'must be an object, such as {"url": "..."}'),
    ({"sources": {"s": {}}}, 'sources.s: key "url" is required'),
    ({"sources": []}, "sources: must be an object"),
    ({"sources": {"sys": {"url": "sqlite:s.db"}}}, "belongs to a system schema"),
    ({"listen": {"port": 70000}}, "listen.port: must be a whole number from 0 to 65535"),
    ({"memory_limit": "lots"}, "memory_limit: must be a size"),
    (source(statement_timeout=30), "sources.s.statement_timeout: must be a time with its unit"),
    (source(max_connections=0), "sources.s.max_connections: must be a whole number from 1"),
    (source(url="hunter2"), "sources.s.url: a URL must start with its kind"),
    (source(url="mysql://u:${SLUICE_NOT_SET}@h/d"), "environment variable SLUICE_NOT_SET is not set"),
    (source(columns={"t.c": {"type": "texte"}}), '"texte" is not a type'),
    (source(columns={"t.c": {"collation": "nope"}}), 'collation "nope" does not exist'),
    ({"users": {"u": {"password": "a", "password_file": "b"}}}, "users.u: may have only one of the keys"),
    ({"users": {"u": {"password": ["hunter2"]}}}, "users.u.password: must be a string"),
    ({"users": {"u": {"password_file": "none"}}}, "users.u.password_file: could not read"),
    ({"users": {"u": {"password": "hunter2", "roles": ["r"]}}}, 'users.u.roles[0]: role "r" is not defined'),
    ({"roles": {"r": {"select": ["t"]}}}, 'roles.r.select[0]: must be "schema.table"'),
    ('{"users": {"u":\n {"password": "hunter2" x}}}', "invalid JSON at line 2, column 25"),
    ('{"users": {}, "users": {}}', 'key "users" appears twice'),
    ("[" * 1000, "nested more than 32 deep"),
    ("", "invalid JSON at line 1"),
], ids=lambda value: str(value)[:30])
def test_error_names_file_and_place(check, config, expected):
    status, output = check(config)
    assert status != 0
    assert "sluice.json" in output
    assert expected in output


def test_unknown_kind_of_source(check):
    status, output = check(source(url="postgress://u:hunter2@127.0.0.1/d"))
    assert status != 0
    assert 'no kind of source called "postgress"' in output


@pytest.mark.parametrize("url, expected", [
    ("file:exports?delimeter=x", 'the nearest is "delimiter"'), ("mysql://u@127.0.0.1/d?sslmod=prefer", 'the nearest is "sslmode"'),
    ("postgresql://u@127.0.0.1/d?sslmode=required", 'the nearest is "require"'), ("sqlite:a.db?mode=ro", "takes no options"),
])
def test_unknown_option_of_a_url(check, url, expected):
    status, output = check(source(url=url))
    assert status != 0
    assert "sources.s.url: " in output and expected in output


def test_relative_paths_start_at_the_file(check, tmp_path):
    sqlite3.connect(tmp_path / "s.db").execute("CREATE TABLE t (a int)")
    status, output = check(source(columns={"t.b": {"type": "text"}}))
    assert status == 0
    assert '"t.b" under "columns" matches nothing' in output


def test_missing_sqlite_file_is_not_created(check, tmp_path):
    status, output = check(source())
    assert status != 0
    assert "s.db" in output
    assert not (tmp_path / "s.db").exists()


@pytest.mark.parametrize("kind", ["pg", "my"])
@pytest.mark.parametrize("password", ["hunter2", "a@hunter2", "a/hunter2", "a?hunter2", "%zhunter2", "${SECRET}"])
def test_rejected_password_is_not_shown(check, sources, kind, password):
    scheme, rest = sources[kind].url.split("://")
    status, output = check(source(url=f"{scheme}://nobody:{password}@{rest.split('@')[1]}"), SECRET="a/b?c=@hunter2")
    assert status != 0
    assert 'could not connect to source "s"' in output
    assert '"nobody"' in output or "'nobody'" in output


def test_state_of_a_later_format_is_refused(start_gateway, tmp_path):
    sqlite3.connect(tmp_path / "state.db").execute("PRAGMA user_version = 99")
    with pytest.raises(RuntimeError, match="it has format 99"):
        start_gateway({"state": str(tmp_path)})


@pytest.mark.parametrize("saved, cause", [
    (b'{"users": {},}', "line 1, column 14: no comma may stand before }"),
    (b'{"locked": ["a", /* b */]}', "no comma may stand before ]"),
    (b'{"users": {}\r\n "sources": {}}', "line 2, column 10: a comma or } is missing"),
    ("{\u201cusers\u201d: {}}".encode(), "straight double quotes"),
    (b'{"log": {"enabled": True}}', "lower case"),
    (b'# gateway\n{}', "comments start with //"),
    (rb'{"state": "C:\sluice"}', "a backslash in a string"),
    ('{"state": "caf\u00e9"}'.encode("cp1252"), "must be saved as UTF-8"),
    ("{}".encode("utf-16"), "it is UTF-16"),
    (b'{"users": {', "ends too early"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_malformed_file_names_the_cause(sluice_binary, tmp_path, saved, cause):
    (tmp_path / "sluice.json").write_bytes(saved)
    done = subprocess.run([sluice_binary, "check", "--config", tmp_path / "sluice.json"], capture_output=True, text=True)
    assert done.returncode != 0
    assert cause in done.stdout + done.stderr


@pytest.mark.parametrize("saved", ["secret", "\ufeffsecret\r\n", "secret\rsecond line"])
def test_password_file_as_editors_save_it(start_gateway, tmp_path, saved):
    (tmp_path / "ana.secret").write_bytes(saved.encode())
    gateway = start_gateway({"users": {**ADMINS, "ana": {"password_file": str(tmp_path / "ana.secret")}}})
    with gateway.connect(user="ana", password="secret") as connection:
        assert connection.execute("SELECT current_user").fetchone() == ("ana",)


def test_password_file_in_utf16_is_refused(check, tmp_path):
    (tmp_path / "ana.secret").write_text("hunter2\n", encoding="utf-16")
    status, output = check({"users": {"ana": {"password_file": "ana.secret"}}})
    assert status != 0
    assert "save it as UTF-8" in output
