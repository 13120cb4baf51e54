"""Reading a page's data without a browser, and finding a browser."""

import base64
import json
import re
import shutil
import zlib

BROWSER = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)
FIREFOX = next(filter(None, map(shutil.which, ("firefox", "firefox-esr"))), None)


def read(path):
    """Each line of the list with its sheet, by key, in the page's order."""
    text = path.read_text(encoding="utf-8")
    data, packed = (re.search(f'<script id="{name}"[^>]*>([^<]*)<', text)[1] for name in ("data", "blocks"))
    blocks = [json.loads(zlib.decompress(base64.b64decode(block))) for block in packed.split("\n")]
    lines = json.loads(data)["cases"]
    return {line.get("key"): line | blocks[line["sheet"][0]][line["sheet"][1]] for line in lines}


def overview(path):
    """All of the page's data but its sheets, with its `verdict`."""
    text = path.read_text(encoding="utf-8")
    data = json.loads(re.search('<script id="data"[^>]*>([^<]*)<', text)[1])
    return data | {"verdict": re.search("<h1>(.*)</h1>", text)[1]}
