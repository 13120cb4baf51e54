"""Each way in which a copy of an old commit could run today's code, and agree with it."""

import json
import os
import shutil
import sys
import venv

import pytest

from tests.versions.repository import AGAINST, edit, numbers, script, traced

CHANGED, REFUSED = {"n/1": ["changed"]}, {"n/1": ["baseline-refused"]}
MAIN = "import shop; print(shop.PRICE)"


def command(project, *words):
    project.write(
        "cases/s/traceeval.toml", f"repeat = 1\n[subjects.a]\ncommand = {json.dumps(list(map(str, words)))}"
    )
    project.write("cases/s/n.json", numbers(1)["n.json"])


def raise_the_price(project, repo, file):
    """Return what fails once the price in the file has gone from 10 to 11."""
    repo.branch()
    edit(project, file, "10", "11")
    return project.run(AGAINST).failing


@pytest.fixture
def environment(project, repo):
    """A virtual environment inside the checkout, as most are: its Python, and its site-packages."""
    venv.create(project.path / ".venv", symlinks=True)
    project.write(".gitignore", ".venv\n__pycache__\n")
    project.write("src/shop/__init__.py", "from .prices import PRICE")
    project.write("src/shop/prices.py", "PRICE = 10")
    return project.path / ".venv/bin/python", next(project.path.glob(".venv/lib/*/site-packages"))


@pytest.mark.parametrize("install", ["path file", "import hook", "link", "copy"])
def test_an_installed_package_is_redirected(project, repo, environment, install):
    python, site = environment
    source = project.path / "src/shop"
    if install == "path file":
        (site / "shop.pth").write_text(f"{source.parent}\n")
    elif install == "import hook":
        (site / "shop.pth").write_text("import hook\n")
        (site / "hook.py").write_text(
            "import sys, importlib.util as util\n"
            "class Finder:\n"
            "    def find_spec(name, *_):\n"
            "        if name == 'shop':\n"
            f"            return util.spec_from_file_location(name, '{source}/__init__.py')\n"
            "sys.meta_path.append(Finder)\n"
        )
    elif install == "link":
        (site / "shop").symlink_to(source)
    else:
        shutil.copytree(source, site / "shop")
        (site / "shop/prices.py").write_text("PRICE = 11")
    project.write("cases/s/main.py", MAIN)
    command(project, os.path.relpath(python, project.path / "cases/s"), "main.py")
    assert raise_the_price(project, repo, "src/shop/prices.py") == CHANGED


def test_a_module_that_only_today_has_is_not_found_by_the_old_version(project, repo, environment):
    python, site = environment
    (site / "shop.pth").write_text(f"{project.path}/src\n")
    project.write(
        "cases/s/main.py", "import importlib.util as u; print(int(bool(u.find_spec('shop.extra'))))"
    )
    command(project, python, "main.py")
    repo.branch()
    project.write("src/shop/extra.py", "")
    repo.commit()
    assert project.run(AGAINST).failing == CHANGED


@pytest.mark.parametrize("way", ["pythonpath", "PYTHONPATH", "sys.path", "conftest"])
def test_a_src_layout_is_redirected(project, repo, monkeypatch, way):
    project.write("src/shop/__init__.py", "PRICE = 10")
    project.suite("import shop; return shop.PRICE", numbers(1))
    if way == "pythonpath":
        project.write("pytest.ini", "[pytest]\npythonpath = src\n")
    elif way == "conftest":
        project.write("conftest.py", "import sys, os; sys.path.insert(0, os.path.dirname(__file__) + '/src')")
    elif way == "sys.path":
        project.subject(
            f"import sys; sys.path.insert(0, '{project.path}/src'); import shop; return shop.PRICE"
        )
    else:
        monkeypatch.setenv("PYTHONPATH", str(project.path / "src"))
        command(project, sys.executable, "-c", MAIN)
    assert raise_the_price(project, repo, "src/shop/__init__.py") == CHANGED


def test_the_old_version_has_its_own_pythonpath(project, repo):
    project.write("v10/shop.py", "PRICE = 10")
    project.write("v11/shop.py", "PRICE = 11")
    project.write("pytest.ini", "[pytest]\npythonpath = v10\n")
    project.suite("import shop; return shop.PRICE", numbers(1))
    assert raise_the_price(project, repo, "pytest.ini") == CHANGED


@pytest.mark.parametrize("through_a_script", [False, pytest.param(True, marks=traced)])
@pytest.mark.parametrize("way", ["its folder", "link", "copy"])
def test_a_program_on_path_is_the_commits_or_is_refused(
    project, repo, monkeypatch, tmp_path, way, through_a_script
):
    script(project, "bin/price", "echo 10")
    script(project, "cases/s/run", "price")
    command(project, "./run" if through_a_script else "price")
    repo.branch()
    edit(project, "bin/price", "10", "11")
    folder = project.path / "bin" if way == "its folder" else tmp_path
    if way != "its folder":
        (os.symlink if way == "link" else shutil.copy)(project.path / "bin/price", folder / "price")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    assert project.run(AGAINST).failing == (CHANGED if way == "its folder" else REFUSED)


def test_a_program_on_path_that_cannot_be_redirected_is_refused(project, repo, monkeypatch, tmp_path):
    script(project, "bin/price", "echo 10")
    script(project, tmp_path / "price", "echo 11 # another build")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    command(project, "price")
    assert raise_the_price(project, repo, "bin/price") == REFUSED
    assert "never opens bin/price" in project.run(AGAINST).out


def test_an_absolute_path_into_the_checkout_is_redirected(project, repo):
    script(project, "bin/price", "echo 10")
    command(project, project.path / "bin/price")
    assert raise_the_price(project, repo, "bin/price") == CHANGED


def test_a_relative_path_to_the_top_of_the_checkout_stays_in_the_copy(project, repo):
    project.write("price", "10")
    command(project, "cat", "price")
    build = 'build = ["sh", "-c", "cp $0/price .", "../.."]'
    edit(project, "cases/s/traceeval.toml", "command", f"{build}\ncommand")
    assert raise_the_price(project, repo, "price") == CHANGED


def test_an_ignored_program_is_never_borrowed(project, repo):
    project.write(".gitignore", "price\n")
    script(project, "cases/s/price", "echo 10")
    command(project, "./price")
    assert raise_the_price(project, repo, "cases/s/price") == REFUSED


def test_a_python_that_ignores_its_environment_runs_the_commits_script(project, repo):
    project.write("cases/s/main.py", "print(10)")
    command(project, sys.executable, "-I", "main.py")
    assert raise_the_price(project, repo, "cases/s/main.py") == CHANGED


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@traced
def test_node_modules_are_lent_and_a_workspace_is_redirected(project, repo):
    project.write(".gitignore", "node_modules\n")
    project.write("package.json", {})
    project.write("packages/shop/index.js", "module.exports = 10")
    project.write("node_modules/double/index.js", "module.exports = x => 2 * x")
    (project.path / "node_modules/shop").symlink_to("../packages/shop")
    command(project, "node", "-p", "require('double')(require('shop'))")
    assert raise_the_price(project, repo, "packages/shop/index.js") == CHANGED


def test_a_subject_with_its_own_interpreter_is_redirected(project, repo, environment):
    python, site = environment
    (site / "shop.pth").write_text(f"{project.path}/src\n")
    interpreter = os.path.relpath(python, project.path / "cases/s")
    project.suite("import shop; return shop.PRICE", numbers(1), f'interpreter = "{interpreter}"')
    assert raise_the_price(project, repo, "src/shop/prices.py") == CHANGED


def test_a_package_that_pip_copied_from_any_folder_is_redirected(project, repo, monkeypatch, tmp_path):
    site = tmp_path / "site-packages"
    project.write("unusual/shop/__init__.py", "PRICE = 10")
    project.write(site / "shop/__init__.py", "PRICE = 11")
    project.write(site / "shop-1.dist-info/RECORD", "shop/__init__.py,,\n")
    project.write(site / "shop-1.dist-info/direct_url.json", {"url": project.path.as_uri(), "dir_info": {}})
    monkeypatch.syspath_prepend(site)
    project.suite("import shop; return shop.PRICE", numbers(1))
    assert raise_the_price(project, repo, "unusual/shop/__init__.py") == CHANGED


@pytest.mark.parametrize("install", ["links", "pip", "wheel"])
def test_a_namespace_package_in_another_python_is_redirected(project, repo, environment, install):
    python, site = environment
    source = f"{'src' if install == 'wheel' else 'unusual'}/acme/till/__init__.py"
    project.write(source, "print(10)")
    project.write(".gitignore", ".venv\n__pycache__\nbuild\n")
    if install == "links":
        links = project.path / "build/__editable__.till-1"
        (links / "acme/till").mkdir(parents=True)
        (links / "acme/till/__init__.py").symlink_to(project.path / source)
        project.write(site / "till.pth", str(links))
    else:
        project.write(site / "acme/till/__init__.py", "print(11)")
    if install == "pip":
        project.write(site / "till-1.dist-info/RECORD", "acme/till/__init__.py,,\n")
        project.write(site / "till-1.dist-info/direct_url.json", {"url": project.path.as_uri()})
    project.write("cases/s/main.py", "import acme.till")
    command(project, python, "main.py")
    assert raise_the_price(project, repo, source) == CHANGED


def test_an_installed_package_that_extends_into_the_checkout_finds_no_new_module(project, repo, environment):
    python, site = environment
    project.write(site / "host/__init__.py", f"__path__.append('{project.path}/plugins')")
    project.write(
        "cases/s/main.py", "try:\n    import host.extra; print(1)\nexcept ImportError:\n    print(0)"
    )
    command(project, python, "main.py")
    repo.branch()
    project.write("plugins/extra.py", "")
    repo.commit()
    assert project.run(AGAINST).failing == CHANGED
