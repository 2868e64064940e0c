"""docs/functions.md against the function tables. With SLUICE_REFRESH=1 the page is rewritten instead."""

import os
import re
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "functions.md"
MARK = "<!-- From here on, the page is the output of build/function_reference. -->\n"


@pytest.fixture
def listing(sluice_binary):
    return subprocess.check_output([Path(sluice_binary).with_name("function_reference")], encoding="utf-8")


def test_page_lists_the_tables(listing):
    head = PAGE.read_text("utf-8").partition(MARK)[0] + MARK
    if os.environ.get("SLUICE_REFRESH"):
        PAGE.write_text(head + listing, "utf-8")
    assert PAGE.read_text("utf-8") == head + listing, "stale: run this test with SLUICE_REFRESH=1"


def test_what_is_called_missing_is_missing(listing):
    section = PAGE.read_text("utf-8").partition("## What does not exist")[2].partition("\n## ")[0]
    missing = re.findall(r"`\w+`", section)
    assert missing
    assert [name for name in missing if name in listing] == []
