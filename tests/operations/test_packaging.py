"""The build under test, installed and packaged, and the files of docker/ as far as they run without an engine."""

import json
import re
import subprocess

import psycopg
import pytest

from harness.console import Console
from harness.demo import serving
from harness.gateway import ROOT
from harness.processes import eventually, run


def read_config(path):
    return json.loads(re.sub(r"(?m)^ *//.*", "", path.read_text()))


def assert_demo_works(program, folder):
    with serving([program, "demo", "--port", 0], folder) as (daemon, url), psycopg.connect(url) as connection:
        assert connection.execute("SELECT count(*) FROM crm.customers c JOIN shop.orders o ON o.customer_id = c.id").fetchone() == (50000,)
        assert "<title>Sluice</title>" in Console(daemon).request("GET", "/").text


@pytest.fixture(scope="module")
def build(sluice_binary):
    if not (sluice_binary.parent / "CPackConfig.cmake").exists():
        pytest.skip("the program under test is not in its build folder")
    return sluice_binary.parent


@pytest.fixture(scope="module")
def installed(build, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run(["cmake", "--install", build, "--prefix", prefix])
    return prefix


def test_installed_demo_works(installed, tmp_path):
    assert_demo_works(installed / "bin/sluice", tmp_path)


def test_man_page_has_every_command_and_option(installed):
    page = (installed / "share/man/man1/sluice.1").read_text().replace("\\-", "-")
    overview = run([installed / "bin/sluice", "--help"])
    commands = re.findall(r"(?m)^  ([a-z]+) ", overview.partition("Subcommands:")[2])
    options = re.findall(r"--[a-z-]+", "".join(run([installed / "bin/sluice", command, "--help"]) for command in commands))
    assert "serve" in commands and [word for word in [*(f".B {command}\n" for command in commands), *options] if word not in page] == []


def test_example_configuration_is_valid(installed):
    (installed / "share/sluice/admin.secret").write_text("secret\n")
    run([installed / "bin/sluice", "check", "--offline", "--config", installed / "share/sluice/sluice.json"])
    run([installed / "bin/sluice", "check", "--offline", "--config", ROOT / "docker/sluice.json"], env={"SLUICE_PASSWORD": "secret"})


def test_packaged_demo_works(build, tmp_path):
    # The compressor is most of the time that packing takes.
    run(["cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"])
    package, = tmp_path.glob("sluice_*.deb")
    assert {"libpq5", "libssl3", "tzdata"} <= set(re.findall(r"[a-z][\w.+-]+", run(["dpkg-deb", "--field", package, "Depends"])))
    run(["dpkg-deb", "--extract", package, tmp_path / "root"])
    assert "User=sluice" in (tmp_path / "root/usr/lib/systemd/system/sluice.service").read_text()
    assert_demo_works(tmp_path / "root/usr/bin/sluice", tmp_path)


def test_compose_samples_answer_the_readme_query(sources, start_gateway):
    samples = ROOT / "docker/samples"
    sources["pg"].execute((samples / "shop.sql").read_text())
    sources["my"].execute((samples / "crm.sql").read_text())
    config = read_config(samples / "sluice.json")
    config["sources"]["stock"]["url"] = config["sources"]["stock"]["url"].replace("file:", f"file:{samples}/")
    gateway = start_gateway({**config, "listen": {}, "console": {"port": 0}, "state": "state"},
                            {"SLUICE_PASSWORD": "secret", "SHOP_URL": sources["pg"].url, "CRM_URL": sources["my"].url})
    assert eventually(lambda: subprocess.call([ROOT / "docker/sluice-ready", str(Console(gateway).port)]) == 0)
    query = re.findall(r"(?s)```sql\n(.*?)```", (ROOT / "README.md").read_text())[0]
    with gateway.connect(user="sluice", password="secret") as connection:
        assert len(connection.execute(query).fetchall()) == 5
