import socket

import pytest

from tests.report.html.pages import BROWSER, FIREFOX
from tests.report.html.tabs import ChromiumTab, FirefoxTab


@pytest.fixture(scope="module")
def chromium():
    """One tab for all tests, since a new one costs more than most of them. Each path has its own ticks."""
    if BROWSER is None:
        pytest.skip("Chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-gpu"])
        api.expect.set_options(timeout=30_000)
        yield browser.new_page(viewport={"width": 1400, "height": 900}, offline=True)
        browser.close()


@pytest.fixture
def visit(chromium):
    """Opens a file. The test fails if the page logs anything, raises, opens a dialog or makes a request."""
    opened, faults = set(), []
    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(str(error)),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "request": lambda r: (
            r.url.partition("#")[0] in opened or r.url[:5] == "data:" or faults.append(r.url)
        ),
    }
    for event, listener in listeners.items():
        chromium.on(event, listener)

    def go(path, address=""):
        opened.add(path.as_uri())
        chromium.goto(path.as_uri() + address)
        return chromium

    yield go
    chromium.emulate_media(color_scheme="light")
    for event, listener in listeners.items():
        chromium.remove_listener(event, listener)
    assert faults == []


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if FIREFOX is None:
        pytest.skip("Firefox is not on PATH")
    driver = pytest.importorskip("marionette_driver.marionette")
    folder = tmp_path_factory.mktemp("firefox")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    marionette = driver.Marionette(
        app="fxdesktop",
        port=port,
        bin=FIREFOX,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
        prefs={"network.dns.disabled": True},
    )
    try:
        marionette.start_session()
        marionette.set_window_rect(width=1400, height=1000)
        yield marionette
    finally:
        marionette.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """A tab of each browser in turn. The test fails if a script of the page does."""
    if request.param == "firefox":
        opened = FirefoxTab(request.getfixturevalue("firefox"))
    else:
        opened = ChromiumTab(request.getfixturevalue("visit"))
    yield opened
    assert opened.script("return window.faults ?? []") == []
