"""Opens reports in headless Chromium: the system's, with the system's driver."""

import json
import shutil
import time

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select


@pytest.fixture(scope="session")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # Chromium's sandbox cannot start as root, or in most containers.
    for flag in ["headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Given a path, Selenium downloads no driver.
    with webdriver.Chrome(options, Service(driver)) as started:
        yield started


class Page:
    def __init__(self, browser, cltune):
        self.browser = browser
        self.cltune = cltune
        self.path = cltune.folder / "report.html"
        self.run = browser.execute_script

    def command(self, name, **arguments):
        return self.browser.execute_cdp_cmd(name, arguments)

    def open(self, database, *arguments, width=1280, scheme="light", scripts=True):
        self.cltune("report", "--db", database, *arguments, "-o", self.path)
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.command("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.command("Emulation.setEmulatedMedia", features=features)
        self.command("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.browser.get(self.path.as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """A JavaScript expression's value for each `element` that matches and is shown."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            f".filter(element => element.checkVisibility()).map(element => {expression})",
            selector,
        )

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "element.innerText")]

    def click(self, selector):
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def select(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)

    def charts(self):
        """The names of the charts that have something drawn in them."""
        return self.each("figure:has(svg .datum)", "element.dataset.chart")

    def marks(self, chart):
        """The lines of each mark's tooltip."""
        return self.each(f"[data-chart={chart}] .datum", "element.ariaLabel.split('\\n')")

    def rows(self, section):
        """The items that a table shows, each by its columns' headings."""
        headings = self.texts(f"#{section} th")
        cells = self.each(f"#{section} tbody", "[...element.rows[0].cells].map(c => c.textContent)")
        return [dict(zip(headings, map(str.strip, row), strict=True)) for row in cells]

    def download(self, chart):
        folder = self.cltune.folder / f"download-{chart}"
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        # Chromium drops the eleventh download in a second.
        time.sleep(0.15)
        self.click(f"[data-chart={chart}] button")
        deadline = time.monotonic() + 30
        while not (files := [file for file in folder.glob("*.svg") if file.stat().st_size]):
            assert time.monotonic() < deadline, f"{chart} was not downloaded"
            time.sleep(0.02)
        return files[0]

    def messages(self):
        """What the console showed since the last call."""
        return [entry["message"] for entry in self.browser.get_log("browser")]

    def requests(self):
        """The addresses that were asked for since the last call, other than the page's own."""
        events = [json.loads(e["message"])["message"] for e in self.browser.get_log("performance")]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        addresses = {request["request"]["url"] for request in sent} - {self.path.as_uri()}
        return [address for address in addresses if not address.startswith("data:")]


@pytest.fixture
def page(browser, cltune):
    """Fails the test if its page writes to the console or asks for any other address."""
    opened = Page(browser, cltune)
    browser.get("about:blank")
    opened.messages()
    opened.requests()
    yield opened
    assert opened.messages() == []
    assert opened.requests() == []
