"""The console in Chromium. With SLUICE_TEST_SCREENSHOTS set to a folder, each page is also saved there."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import psycopg
import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from harness.console import Console
from harness.demo import serving
from harness.processes import eventually

MARKUP = "<img src=x onerror=document.title=1><b>bold</b>"
ENDLESS = """SELECT c.country, count(*), sum(length(md5(o.id::text || c.name)))
FROM shop.orders o JOIN crm.customers c ON md5(c.name) > md5(o.id::text) CROSS JOIN generate_series(1, 100000) g
WHERE md5(o.id::text || g) > c.name GROUP BY 1"""
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1360,1000",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.wait = WebDriverWait(driver, 60, 0.05, [StaleElementReferenceException]).until

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        """Waits for a visible element that has this text."""
        return self.wait(lambda _: next((one for one in self.all(selector) if one.is_displayed() and text in one.text), None),
                         f"no {selector} with {text!r}")

    def click(self, selector, text):
        self.wait(lambda _: self.find(selector, text).click() or True)

    def type(self, selector, *keys):
        field = self.find(selector)
        field.clear()
        field.send_keys(*keys)

    def run(self, sql, button="Run"):
        self.click("nav a", "Query")
        self.driver.execute_script("arguments[0].value = arguments[1]", self.find("textarea"), sql)
        self.click("button:enabled", button)

    def log_in(self, password):
        self.type("[name=user]", "sluice")
        self.type("[name=password]", password, Keys.ENTER)

    def keep(self, name):
        if folder := os.environ.get("SLUICE_TEST_SCREENSHOTS"):
            self.driver.save_screenshot(str(Path(folder) / f"{name}.png"))


@pytest.fixture(scope="module")
def demo(sluice_binary, tmp_path_factory):
    with serving([sluice_binary, "demo", "--port", 0], tmp_path_factory.mktemp("demo"), SLUICE_PASSWORD="open") as started:
        yield started


@pytest.fixture
def client(demo):
    with psycopg.connect(demo[1], password="open", autocommit=True) as connection:
        yield connection


@pytest.fixture(scope="module")
def browser(demo):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.get(Console(demo[0]).url)
        yield Page(driver)


@pytest.fixture
def page(browser):
    """Logged in. No script may fail, and nothing may run against the content policy."""
    if browser.find("#login, nav").tag_name == "form":
        browser.log_in("open")
    yield browser
    assert [entry for entry in browser.driver.get_log("browser") if entry["source"] != "network"] == []
    assert browser.all("#trouble")[0].text == ""


def test_logging_out_and_in(page):
    page.click("button", "Log out")
    page.log_in("wrong")
    page.find("#refusal", "password authentication failed")
    page.keep("login")
    page.log_in("open")
    page.find("#user", "sluice")


def test_the_example_gives_rows_and_what_each_source_was_sent(page, client):
    page.click("nav a", "Query")
    sql = page.find("textarea").get_property("value")
    page.find("textarea").send_keys(Keys.CONTROL, Keys.ENTER)
    page.find(".result h2", "7 rows")
    assert [row.text.split() for row in page.all(".result tbody tr")] == [list(map(str, row)) for row in client.execute(sql)]
    page.find("td code", "customers")
    page.keep("query")

    page.run(sql, "Explain")
    page.click(".outcome .node.source", "stock")
    page.find(".outcome aside pre", "products")
    assert len(page.all(".outcome .plan path")) == len(page.all(".outcome .node")) - 1
    page.keep("explain")


def test_no_card_of_a_bushy_plan_covers_another(page):
    join = "SELECT o.id FROM shop.orders o JOIN crm.customers c ON c.id = o.customer_id JOIN stock.products p ON p.id = o.product_id"
    page.run(f"{join} UNION ALL SELECT 1 UNION ALL {join} WHERE c.id < 9", "Explain")
    page.find(".outcome .node", "Append")
    cards = page.driver.execute_script("return [...document.querySelectorAll('.outcome .node')].map((card) => card.getBoundingClientRect())")
    assert not any(a["top"] == b["top"] and a["left"] < b["right"] and b["left"] < a["right"] for a, b in combinations(cards, 2))
    page.keep("bushy")


def test_an_error_is_pointed_at(page):
    page.run("SELECT '😀', nothing FROM crm.customers")
    page.find(".outcome .problem", "42703")
    assert page.driver.execute_script("const e = arguments[0]; return e.value.slice(e.selectionStart, e.selectionEnd)", page.find("textarea")) == "nothing"


def test_the_box_shows_its_running_plan_and_cancels(page):
    page.run("SELECT pg_sleep(60)")
    page.find(".summary .badge", "running")
    page.click(".query > .card button", "Cancel")
    page.find(".outcome .problem", "57014")
    page.find(".summary .badge", "57014")


def test_another_clients_query_is_watched_and_cancelled(page, client):
    client.execute("SET QUERY_BAND = 'team=finance;' FOR SESSION")
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(client.execute, ENDLESS)
        try:
            page.click("nav a", "Activity")
            page.find("td", "team=finance")
            page.keep("activity")
            page.click("td a", "SELECT c.country")
            page.find(".node.running .rate", "/s")
            page.wait(lambda _: page.all(".plan path.flowing"))
            first = page.find(".plan .canvas").text
            page.wait(lambda _: page.find(".plan .canvas").text != first)
            page.keep("running")
            page.click("#theme", "")
            page.keep("running-dark")
            page.click(".summary button", "Cancel")
            assert isinstance(outcome.exception(60), psycopg.errors.QueryCanceled)
        finally:
            client.cancel()
    page.find(".summary .badge", "57014")
    page.find(".note", "Likeliest cause")
    assert page.all(".node") and not page.all(".node.running")


def test_the_log_is_searched_and_markup_stays_text(page, client):
    client.execute(f"SET QUERY_BAND = 'who={MARKUP.replace('=', '-')};' FOR SESSION")
    with pytest.raises(psycopg.errors.InvalidTextRepresentation):
        client.execute(f"SELECT '{MARKUP}'::int")
    assert eventually(lambda: client.execute("SELECT FROM sys.commands WHERE sqlstate = '22P02'").rowcount)
    page.click("nav a", "Log")
    page.find("td a", MARKUP)
    assert "sys.commands" in page.all("tbody tr")[0].text  # the latest comes first
    page.keep("log")
    page.type("[name=band]", "<b>bold")
    Select(page.find("[name=show]")).select_by_value("slowest")
    page.click("button", "Search")
    page.wait(lambda _: not any("pg_sleep" in row.text for row in page.all("tbody tr")))
    Select(page.find("[name=show]")).select_by_value("failed")
    page.click("button", "Search")
    page.wait(lambda _: len(page.all("tbody tr")) == 1)
    page.type("[name=user]", "nobody", Keys.ENTER)
    page.find(".empty", "No command matches")
    page.type("[name=user]", "sluice", Keys.ENTER)
    page.click("td a", MARKUP)
    page.find(".summary .problem", MARKUP)

    page.run(f"SELECT '{MARKUP}' AS \"{MARKUP}\"")
    assert page.find(".result th").text == page.find(".result td").text == MARKUP
    assert page.all("main img") == [] and page.driver.title == "Sluice"


def test_sources(page):
    page.click("nav a", "Sources")
    page.find(".tiles .badge", "up")
    assert [title.text for title in page.all(".tiles h2")] == ["crm", "shop", "stock"]
    page.keep("sources")
