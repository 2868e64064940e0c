"""The commands of the program, and what keeps it from starting."""

import re
import signal
import subprocess

import psycopg
import pytest

from harness.demo import serving
from harness.gateway import ROOT, check_config
from harness.processes import run


def test_demo_answers_the_queries_that_it_suggests(sluice_binary, tmp_path):
    with serving([sluice_binary, "demo", "--port", 0], tmp_path) as (daemon, url), psycopg.connect(url) as connection:
        suggested = re.findall(r"^  ((?:SELECT|EXPLAIN) .*)", daemon.output(), re.MULTILINE)
        assert [len(connection.execute(sql).fetchall()) > 1 for sql in suggested] == [True, True]
    assert daemon.process.returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["output"]


def test_sources_as_arguments(sluice_binary, sources, tmp_path):
    sources["lite"].execute("CREATE TABLE t (n int); INSERT INTO t VALUES (7)")
    command = [sluice_binary, "serve", "--port", 0, f"mine={sources['lite'].url}"]
    with serving(command, tmp_path, SLUICE_PASSWORD="chosen") as (daemon, url), psycopg.connect(url, password="chosen") as connection:
        assert connection.execute("SELECT n FROM mine.t").fetchall() == [(7,)]
        assert "chosen" not in daemon.output()


def test_what_keeps_it_from_starting(sluice_binary, gateway, tmp_path):
    (tmp_path / "setting.json").write_text('{"sources": {}, "users": {"a": {"password": "b"}}, "settings": {"pushdown": "maybe"}}')
    for arguments, complaint in [
        (["serve"], "NAME=URL"), (["serve", "--config", gateway.config_path], "could not listen"),
        (["serve", "--config", gateway.config_path], "Choose another with --port"), ([], "Run the gateway"),
        (["check", "--config", tmp_path / "setting.json"], "settings.pushdown"),
    ]:
        done = subprocess.run([sluice_binary, *arguments], capture_output=True, text=True, timeout=30, check=False)
        assert done.returncode != 0 and complaint in done.stderr


def test_check_writes_nothing_and_names_grants_that_match_no_table(sources, tmp_path):
    sources["lite"].execute("CREATE TABLE t (n int)")
    folder = tmp_path / "checked"
    folder.mkdir()
    done = check_config(folder, {"sources": {"s": {"url": sources["lite"].url}}, "roles": {"r": {"select": ["s.t", "s.*", "s.u", "z.*"]}}})
    assert done.returncode == 0 and "1 user, 1 source" in done.stdout
    assert re.findall(r"the grant on (\S+) to r matches no table", done.stdout) == ["s.u", "z.*"]
    assert [path.name for path in folder.iterdir()] == ["sluice.json"]


def test_the_operator_hears_once_of_a_source_that_is_down_and_back(start_gateway, relay_to):
    relay = relay_to("pg")
    relay.take_down()
    gateway = start_gateway({"sources": {"s": {"url": relay.url}}})
    gateway.wait_until(lambda: 'source "s"' in gateway.output())
    relay.down = False
    gateway.reload()
    gateway.wait_until(lambda: 'source "s" answers again' in gateway.output())
    assert gateway.output().count('source "s"') == 2


def test_a_bad_file_is_not_reloaded(start_gateway):
    gateway = start_gateway()
    gateway.config_path.write_text("{")
    gateway.process.send_signal(signal.SIGHUP)
    gateway.wait_until(lambda: "kept the running configuration" in gateway.output())
    with gateway.connect() as connection:
        assert connection.execute("SELECT 1").fetchone() == (1,)


def test_page_of_settings_is_current(sluice_binary):
    if (ROOT / "docs/settings.md").read_text() != run([sluice_binary, "settings"]):
        pytest.fail("run: build/sluice settings > docs/settings.md")
