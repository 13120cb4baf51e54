"""The JSON Schemas for editors say what the parsers and the manual say.

If one of these fails after you add a key, add a line for it in pytest_traceeval/schemas/.
"""

import copy
import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator

from pytest_traceeval.suites.project import Project
from pytest_traceeval.suites.reading.case_file import read_case_file
from pytest_traceeval.suites.settings import loading as settings
from tests.cli.calling import traceeval
from tests.doc_blocks import BLOCK, DOCS
from tests.project import CHECKOUT

SUITE, CASES = (json.loads(traceeval("schema", name).out) for name in ("suite", "cases"))
SAMPLES = [True, -1, 0, 1, 2.5, "", "text", "a:b", "$.a", [], ["text"], ["$.a"], [1], {}, {"a": "text"}]
PYTHON = {"subjects": {"s": {"python": "a:b"}}}
# A key may need a certain kind or sort of subject, so it is tried in each.
SUITES = [
    PYTHON,
    {"subjects": {"s": {"command": ["a"]}}},
    {"subjects": {"s": {}}},
    {"kind": "layout", **PYTHON},
    {"kind": "layout", "subjects": {"s": {"engine": "dot"}}},
    {"kind": "layout"},
    {"kind": "trace-dataset"},
]


@pytest.fixture(autouse=True)
def kinds_loaded_once(monkeypatch):
    """Each test reads thousands of settings, and looking up the kind would take most of its time."""
    load, kinds = settings.load_kind, {}
    monkeypatch.setattr(
        settings,
        "load_kind",
        lambda name, imports: kinds.get(name) or kinds.setdefault(name, load(name, imports)),
    )


def tables(root, schema, path=()):
    """Each table of fixed keys that a schema describes, with the keys that lead to it."""
    if "$ref" in schema:
        target = root
        for part in schema["$ref"].split("/")[1:]:
            target = target[part]
        schema = target
    for branch in schema.get("anyOf", []):
        yield from tables(root, branch, path)
    if "properties" in schema:
        yield path, schema
        for key, member in schema["properties"].items():
            yield from tables(root, member, (*path, key))
    elif isinstance(schema.get("additionalProperties"), dict):
        yield from tables(root, schema["additionalProperties"], (*path, "s"))


def placed(document, path, table, key, value):
    """A copy of the document with this key set, and the keys that its table requires."""
    whole = inner = copy.deepcopy(document)
    for part in path:
        inner = inner.setdefault(part, {})
    inner |= dict.fromkeys(table.get("required", []), "text") | {key: value}
    return whole


class Settings:
    root = top = SUITE
    documents = SUITES

    def __init__(self, folder):
        self.folder = folder

    def suite(self, data):
        project = Project(self.folder, self.folder / "snapshots")
        return settings._suite(copy.deepcopy(data), self.folder / "s/traceeval.toml", project, None)

    def error(self, document):
        try:
            self.suite(document)
        except ValueError as error:
            return str(error)


class CaseFile(Settings):
    root, top = CASES, CASES["definitions"]["case"]
    documents = ({"input": 1},)

    def error(self, document):
        file = self.folder / "c.json"
        file.write_text(json.dumps(document))
        cases = read_case_file(self.suite({"kind": "layout", **PYTHON}), file, "c")
        return next((case.problem.message for case in cases if case.problem), None)


TABLES = [
    pytest.param(parser, path, table, id=".".join([parser.__name__, *path]))
    for parser in (Settings, CaseFile)
    for path, table in tables(parser.root, parser.top)
]


@pytest.mark.parametrize(("parser", "path", "table"), TABLES)
def test_a_table_has_the_keys_that_the_parser_says_it_knows(tmp_path, parser, path, table):
    errors = [parser(tmp_path).error(placed(one, path, table, "qqqq", 1)) for one in parser.documents]
    lists = [found[1] for error in errors if (found := re.search(r"qqqq.*Known: ([\w, ]+)", error))]
    # The parser takes these too, but does not offer them.
    unlisted = {"description", "$schema", "engine"}
    assert set(", ".join(lists).split(", ")) - unlisted == table["properties"].keys() - unlisted


@pytest.mark.parametrize(("parser", "path", "table"), TABLES)
def test_a_value_is_valid_if_the_parser_takes_it_and_invalid_if_it_is_of_the_wrong_sort(
    tmp_path, parser, path, table
):
    validator, disagreements = Draft7Validator(parser.root), []
    for key, schema in table["properties"].items():
        for value in [*SAMPLES, *schema.get("enum", [])]:
            errors = []
            for one in parser.documents:
                document = placed(one, path, table, key, value)
                errors.append(parser(tmp_path).error(document))
                if errors[-1] is None:
                    break
            taken, valid = errors[-1] is None, validator.is_valid(document)
            wrong = not taken and any(re.search(rf"\b{re.escape(key)}: must be", one) for one in errors)
            if (taken and not valid) or (wrong and valid):
                disagreements.append((key, value, errors[-1]))
    assert disagreements == []


@pytest.mark.parametrize("sort", ["python", "command", "server", "outputs"])
def test_a_subject_is_valid_with_just_the_keys_that_its_sort_takes(tmp_path, sort):
    validator, keys = Draft7Validator(SUITE), SUITE["definitions"]["subject"]["properties"]

    def fitting(key):
        values = (*keys[key].get("enum", []), "{key}", *SAMPLES)
        return next(one for one in values if validator.is_valid({"subjects": {"s": {key: one}}}))

    for key in keys.keys() - {"options"}:
        document = {"subjects": {"s": {sort: fitting(sort), key: fitting(key)}}}
        assert validator.is_valid(document) == (Settings(tmp_path).error(document) is None), key


def test_the_manual_names_every_key():
    manual = " ".join(page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md"))
    named = set(re.findall(r"[`\"\[](\$?\w+)", manual)) | set(re.findall(r"(\w+) = ", manual))
    assert {key for one in TABLES for key in one.values[2]["properties"]} - named == set()


def test_our_own_suites_and_the_manuals_examples_are_valid():
    blocks = [block for page in DOCS.rglob("*.md") for block in BLOCK.findall(page.read_text("utf-8"))]
    texts = [body for lead, language, body in blocks if language == "toml" and "traceeval.toml`" in lead]
    texts += [path.read_text("utf-8") for path in CHECKOUT.glob("cases/*/traceeval.toml")]
    files = [*CHECKOUT.glob("cases/boundary-order/*.json"), *CHECKOUT.glob("cases/reading-order/*.json")]
    assert len(texts) > 10 and len(files) > 10
    for schema, documents in (
        (SUITE, map(tomllib.loads, texts)),
        (CASES, (json.loads(file.read_bytes()) for file in files)),
    ):
        Draft7Validator.check_schema(schema)
        for document in documents:
            Draft7Validator(schema).validate(document)


@pytest.mark.parametrize(
    ("schema", "document"),
    [
        (SUITE, {"repaet": 2}),
        (SUITE, {"subjects": {"s": {"comand": ["a"]}}}),
        (CASES, [{"input": 1, "expect": 2}]),
        (CASES, {"cases": [{"input": 1, "expect": 2}]}),
        (CASES, [{"id": "no input"}]),
    ],
)
def test_a_slip_is_invalid(schema, document):
    assert not Draft7Validator(schema).is_valid(document)
