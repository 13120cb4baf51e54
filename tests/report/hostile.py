"""A suite whose ids, labels, outputs and messages all hold text that means something somewhere."""

TEXTS = [
    "<script>alert(1)</script>",
    "</svg><img src=x onerror=alert(1)>",
    "<!--<script>",
    "```\n# heading `tick`",
    "a | b, c: 100%0A [link](x)",
    "::error::forged",
    "one\n::error::forged\rtwo",
    "\x1b[31mred\x1b]0;title\x07",
    "$data \u2028 \ud800 \u202e",
]
SHOWN = [text.encode("unicode_escape").decode() for text in TEXTS]

KIND = """
from pytest_traceeval import Finding, Kind, Picture, Shape

def picture(evidence):
    text = evidence.case.input
    box = Shape("box", [(0, 0), (300, 20)], text, text, "$", legend=text)
    return Picture(text, lambda: [box, Shape("point", [(0, 0)], text, text, style="fault")])

def check(evidence):
    text = evidence.case.input
    if evidence.output != {}:
        yield Finding("own", text, (text,), text, ("$",))

kind = Kind(picture=picture, checks=[check], metrics=lambda output: {key: 1 for key in output})
"""


def plant(project, texts=TEXTS):
    """Every case has an approved output, and now fails."""
    cases = [{"id": text, "input": text} for text in texts]
    project.suite("return {}", {"c.json": cases, "own.py": KIND}, 'kind = "own:kind"')
    project.approve()
    project.subject("print(ascii(x)); return {x: [{'id': x}]}")
