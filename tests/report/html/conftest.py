import pytest

from tests.report.html.pages import BROWSER


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("Chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-gpu"])
        api.expect.set_options(timeout=30_000)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs anything, raises, opens a dialog or makes a request."""
    context = browser.new_context(viewport={"width": 1400, "height": 900}, offline=True)
    page, opened, faults = context.new_page(), set(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on(
        "request", lambda r: r.url.partition("#")[0] in opened or r.url[:5] == "data:" or faults.append(r.url)
    )

    def go(path, address=""):
        opened.add(path.as_uri())
        page.goto(path.as_uri() + address)
        return page

    yield go
    context.close()
    assert faults == []
