"""The commands of the program, and what keeps it from starting."""

import re
import signal
import subprocess

import psycopg
import pytest

from harness.demo import serving
from harness.gateway import ROOT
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
        (["check", "--config", tmp_path / "setting.json"], "settings.pushdown"),
    ]:
        done = subprocess.run([sluice_binary, *arguments], capture_output=True, text=True, timeout=30, check=False)
        assert done.returncode != 0 and complaint in done.stderr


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
