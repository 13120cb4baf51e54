import pytest

from pytest_traceeval.calls.locating import package_of
from pytest_traceeval.errors import TraceevalError
from pytest_traceeval.suites.project import Project


def located(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    package = package_of(Project(folder, folder / "snapshots"), None)
    return package.name, package.root.relative_to(folder.resolve()).as_posix()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"pyproject.toml": '[project]\nname = "My-Shop"', "src/my_shop/__init__.py": ""},
            ("my_shop", "src"),
        ),
        ({"pyproject.toml": '\ufeff[tool.poetry]\r\nname = "python-shop"', "shop.py": ""}, ("shop", ".")),
        ({"setup.py": "setup(\n    name='shop',\n)", "shop/__init__.py": ""}, ("shop", ".")),
        (
            {"setup.cfg": "[metadata]\nname = acme-shop", "src/acme/shop/__init__.py": ""},
            ("acme.shop", "src"),
        ),
    ],
)
def test_the_metadata_names_the_package(tmp_path, files, expected):
    assert located(tmp_path, {**files, "other.py": ""}) == expected


def test_without_metadata_it_is_the_only_package(tmp_path):
    assert located(tmp_path, {"shop.py": "", "test_shop.py": "", "tests/__init__.py": ""}) == ("shop", ".")
    with pytest.raises(TraceevalError, match=r"Name the package.*other, shop"):
        located(tmp_path, {"other.py": ""})
