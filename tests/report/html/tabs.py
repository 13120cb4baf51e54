"""One way to drive a page in Chromium and in Firefox, with real clicks and keys.

Playwright drives Chromium. It cannot drive a stock Firefox, so Mozilla's own Marionette client does that.
"""

import time

# Any error of the page's scripts, and anything that its content security policy blocks, is a fault.
WATCH = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
"""


class Tab:
    """What both browsers can do. A subclass gives `load`, `script`, `press`, `paste` and the rest."""

    def open(self, path, address=""):
        self.load(path, address)
        self.script(WATCH)
        self.wait("main > *:not(noscript)")
        return self

    def reload(self):
        self._reload()
        self.script(WATCH)
        self.wait("main > *:not(noscript)")

    def all(self, selector, expression):
        """The value of a JavaScript expression of `e`, for each element that matches."""
        return self.script(f"return [...document.querySelectorAll(arg)].map((e) => {expression})", selector)

    def texts(self, selector):
        return self.all(selector, "e.textContent")

    def until(self, read, wanted):
        """Wait for `read()` to give `wanted`, since the page inflates a case in the background."""
        end = time.monotonic() + 30
        while (found := read()) != wanted and time.monotonic() < end:
            time.sleep(0.02)
        assert found == wanted

    def wait(self, selector):
        self.until(lambda: bool(self.all(selector, "1")), True)

    def shows(self, selector, texts):
        self.until(lambda: self.texts(selector), texts)

    def click(self, selector, text=""):
        """Click the first match whose text or label holds `text`."""
        labels = "e.textContent + (e.getAttribute('aria-label') ?? '')"
        self.until(lambda: any(text in label for label in self.all(selector, labels)), True)
        self._click(selector, [text in label for label in self.all(selector, labels)].index(True))

    def type(self, selector, text):
        self._click(selector, 0)
        self._type(selector, text)


class ChromiumTab(Tab):
    def __init__(self, visit):
        self.visit = visit

    def load(self, path, address):
        self.page = self.visit(path, address)

    def script(self, body, arg=None):
        return self.page.evaluate(f"async (arg) => {{ {body} }}", arg)

    def press(self, key):
        self.page.keyboard.press(key)

    def paste(self):
        self.press("ControlOrMeta+v")

    def _reload(self):
        self.page.reload()

    def _click(self, selector, index):
        self.page.locator(selector).nth(index).click()

    def _type(self, selector, text):
        self.page.keyboard.type(text)


class FirefoxTab(Tab):
    def __init__(self, marionette):
        self.marionette = marionette

    def load(self, path, address):
        self.marionette.navigate("about:blank")
        self.marionette.navigate(path.as_uri() + address)

    def script(self, body, arg=None):
        source = f"return (async (arg) => {{ {body} }})(arguments[0])"
        return self.marionette.execute_script(source, [arg], sandbox=None)

    def press(self, key):
        from marionette_driver.keys import Keys

        named = {
            "PageDown": Keys.PAGE_DOWN,
            "PageUp": Keys.PAGE_UP,
            "Escape": Keys.ESCAPE,
            "Enter": Keys.RETURN,
        }
        code = (named | {"End": Keys.END, "ArrowDown": Keys.DOWN}).get(key, key)
        self.marionette.actions.sequence("key", "keyboard").key_down(code).key_up(code).perform()

    def paste(self):
        from marionette_driver.keys import Keys

        keys = self.marionette.actions.sequence("key", "keyboard")
        keys.key_down(Keys.CONTROL).key_down("v").key_up("v").key_up(Keys.CONTROL).perform()

    def _reload(self):
        self.marionette.refresh()

    def _click(self, selector, index):
        self.marionette.find_elements("css selector", selector)[index].click()

    def _type(self, selector, text):
        self.marionette.find_element("css selector", selector).send_keys(text)
