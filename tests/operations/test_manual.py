"""The examples of README.md and docs/*.md.

A page's `sql` blocks run in order, in one admin session, on copies of the demo's sources. Its `json` blocks must be
valid as a configuration, as some of its keys, or as entries of `sources`. HTML comments just before a block steer it:

    config: {JSON}     is merged into the configuration
    setup: SQL         runs in the session first
    source pg: SQL     runs at that source (pg, my, lite, or one of the demo's) before the gateway starts
    error: 42501       is the SQLSTATE that the block must fail with
    under: logins      is the key that the JSON belongs under, or `capabilities` for a capability file
    not run: REASON
"""

import json
import re
import textwrap
from dataclasses import dataclass

import psycopg
import pytest

from harness.certificates import Authority
from harness.demo import demo_sources
from harness.gateway import ADMINS, ROOT, check_config

BLOCK = re.compile(r"^((?: *<!--(?:(?!-->).)*-->\s*\n)*) *```(sql|json)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALLEST_CONFIG = {"users": ADMINS, "sources": {}}


@dataclass
class Example:
    place: str
    language: str
    text: str
    directives: list[tuple[str, str]]

    def said(self, name):
        return [value for key, value in self.directives if key == name]


def examples_of(page, language):
    text = page.read_text()
    examples = []
    for block in BLOCK.finditer(text):
        comments = [comment.partition(":") for comment in re.findall(r"(?s)<!--(.*?)-->", block[1])]
        line = text.count("\n", 0, block.start(3))
        examples.append(Example(f"{page.name}:{line}", block[2], textwrap.dedent(block[3]),
                                [(key.strip(), value.strip()) for key, _, value in comments]))
    return [example for example in examples if example.language == language and not example.said("not run")]


def merged(base, more):
    if not (isinstance(base, dict) and isinstance(more, dict)):
        return more
    return {**base, **{key: merged(base.get(key), value) for key, value in more.items()}}


def with_stated_config(config, examples):
    for example in examples:
        for more in example.said("config"):
            config = merged(config, json.loads(more))
    return config


def run_example(example, connection):
    for key, sql in example.directives:
        if key == "setup":
            connection.execute(sql.encode())
    if not example.said("error"):
        connection.execute(example.text.encode())
        return
    with pytest.raises(psycopg.Error) as refusal:
        connection.execute(example.text.encode())
    assert [refusal.value.sqlstate] == example.said("error")


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page, "sql")], ids=lambda page: page.stem)
def test_sql_runs(page, sources, start_gateway, tmp_path):
    examples = examples_of(page, "sql")
    databases = demo_sources(tmp_path)
    for example in examples:
        assert not re.search(r"\w://|\bhost '", example.text), f"{example.place} would connect to a host: mark it as not run"
        for key, sql in example.directives:
            if key.startswith("source "):
                name = key.split()[1]
                (databases.get(name) or databases.setdefault(name, sources[name])).execute(sql)
    config = {"sources": {name: {"url": database.url} for name, database in databases.items()}}
    with start_gateway(with_stated_config(config, examples)).connect() as connection:
        for example in examples:
            try:
                run_example(example, connection)
            except psycopg.Error as error:
                pytest.fail(f"{example.place}: {error}", pytrace=False)


def provide_files(node, files):
    """Points each key that names a file at one of the right kind."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, (dict, list)):
            provide_files(value, files)
        elif key in files and isinstance(value, str):
            node[key] = str(files[key])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    authority = Authority(folder)
    (folder / "secret").write_text("secret")
    (folder / "capabilities.json").write_text("{}")
    return {**authority.issue("sluice"), "ca": authority.certificate, "client_ca": authority.certificate,
            "client_crl": authority.revoke(authority.issue("gone")["certificate"]), "password_file": folder / "secret",
            "bind_password_file": folder / "secret", "capabilities": folder / "capabilities.json"}


@pytest.mark.parametrize("example", [example for page in PAGES for example in examples_of(page, "json")], ids=lambda example: example.place)
def test_json_is_valid_configuration(example, files, tmp_path):
    is_whole = example.text.startswith("{")
    config = json.loads(example.text if is_whole else f"{{{example.text}}}")
    if not is_whole and all(isinstance(value, dict) and "url" in value for value in config.values()) and not example.said("under"):
        config = {"sources": config}
    if example.said("under") == ["capabilities"]:
        files = {"capabilities": tmp_path / "capabilities.json"}
        files["capabilities"].write_text(example.text)
        config = {"sources": {"any": {"url": "sqlite:any.db", "capabilities": ""}}}
    elif example.said("under"):
        for key in reversed(example.said("under")[0].split(".")):
            config = {key: config}
    config = merged(with_stated_config(SMALLEST_CONFIG, [example]), config)
    provide_files(config, files)
    variables = dict.fromkeys(re.findall(r"\$\{(\w+)\}", example.text), "value")
    done = check_config(tmp_path, config, "--offline", env=variables)
    assert done.returncode == 0, done.stdout


def headings_of(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("tests/**/README.md")), *sorted(ROOT.glob("bench/*/README.md"))],
                         ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not heading or heading in headings_of(target)), f"{path}#{heading}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_named_files_of_the_project_exist(page):
    paths = re.findall(r"`(\w+/[\w/.*-]+)[` ]", page.read_text())
    ours = [path for path in paths if not path.startswith("build/") and (ROOT / path.partition("/")[0]).is_dir()]
    assert [path for path in ours if not any(ROOT.glob(path))] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.*\]\(docs/(.*?)\)", PAGES[0].read_text())
    assert sorted(listed) == [page.name for page in PAGES[1:]]
