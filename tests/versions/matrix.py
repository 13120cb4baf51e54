"""Small projects of many layouts, and what each prints when a fresh clone is set up and run by hand.

Nothing here imports the gate. Each program prints one value for each thing that can change.
"""

import json
import os
import shutil
import subprocess
import sys

CHANGES = ("source", "data", "generator", "pin", "conftest", "none")
PYTHON = ("flat", "src", "editable", "installed", "worktree", "submodule", "filters")
NEEDS = dict.fromkeys(PYTHON, "git") | {"make": "cc", "cargo": "cargo", "npm": "node"}
PAIRS = [
    (layout, change)
    for layout in NEEDS
    for change in CHANGES
    if change != "pin" or layout not in ("make", "cargo")
]

_SHOP = """import os, dep
def quote(_):
    files = [open(f"../../{name}", newline="").read() for name in ("data.txt", "made.txt")]
    return [SOURCE, *files, dep.VERSION, os.environ["SHOP_MODE"]]
"""
_C = """#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int data, made;
    fscanf(fopen("../../data.txt", "r"), "%d", &data); fscanf(fopen("../../made.txt", "r"), "%d", &made);
    printf("[SOURCE, %d, %d, %s]", data, made, getenv("SHOP_MODE"));
}
"""
_RUST = """fn main() {
    let read = |name| std::fs::read_to_string(name).unwrap();
    let mode = std::env::var("SHOP_MODE").unwrap();
    print!("[SOURCE, {}, {}, {}]", include_str!("../data.txt"), read("../../made.txt"), mode);
}
"""
_NODE = """const read = name => require('fs').readFileSync(`${__dirname}/../../${name}`, 'utf8')
module.exports = [SOURCE, read('data.txt'), read('made.txt'), require('dep'), process.env.SHOP_MODE]
"""
_PIP = """v=$(sed -n 's/^dep==//p' requirements.txt); rm -rf deps; mkdir -p deps/dep-$v.dist-info
echo "VERSION = $v" > deps/dep.py; echo dep.py,, > deps/dep-$v.dist-info/RECORD
"""
_NPM = """v=$(grep -o '[0-9]*\\.0\\.0' package-lock.json); rm -rf node_modules; mkdir -p node_modules/dep
echo "{\\"version\\": \\"$v\\"}" > node_modules/dep/package.json
echo "module.exports = '$v'" > node_modules/dep/index.js; ln -s ../packages/shop node_modules/shop
"""
INSTALL = ["sh", "-c", "cd ../.. && sh install.sh"]


def source_folder(layout):
    return {"flat": ".", "filters": ".", "submodule": "engine"}.get(layout, "src")


def commands(layout):
    """The build, and the command that a person would run in the suite's folder."""
    generate = "sh ../../generate.sh > ../../made.txt"
    build, command = {
        "make": ("make -s -C ../..", ["../../shop"]),
        "cargo": ("cargo build -q --offline", ["cargo", "run", "-q", "--offline"]),
        "npm": (":", ["node", "-p", "JSON.stringify(require('shop'))"]),
    }.get(layout, (":", [sys.executable, "-Bc", "import json, shop; print(json.dumps(shop.quote(0)))"]))
    return ["sh", "-c", f"{generate} && {build}"], command


def files(layout, change=None):
    value = {name: "2" if name == change else "1" for name in CHANGES}
    build, command = commands(layout)
    subject = 'python = "shop:quote"' if layout in PYTHON else f"command = {json.dumps(command)}"
    found = {
        ".gitignore": "__pycache__\n.pytest_cache\nmade.txt\ndeps\nnode_modules\ntarget\n"
        + "/shop\n" * (layout == "make"),
        "NOTES.md": value["none"],
        "data.txt": value["data"] + "\n",
        "generate.sh": f"echo {value['generator']} #\n",
        "conftest.py": f"import os\nos.environ['SHOP_MODE'] = '{value['conftest']}'\n",
        "pytest.ini": "[pytest]\n",
        "cases/s/n.json": '[{"id": "1", "input": 1}]',
        "cases/s/traceeval.toml": f"repeat = 1\n[subjects.a]\n{subject}\nbuild = {json.dumps(build)}\n",
        "install.sh": ":",
    }
    if layout in PYTHON:
        found |= {f"{source_folder(layout)}/shop/__init__.py": _SHOP, "install.sh": _PIP}
        found["requirements.txt"] = f"dep=={value['pin']}\n"
        own = "" if layout in ("editable", "installed", "worktree") else source_folder(layout)
        found["pytest.ini"] += f"pythonpath = deps {own}\n"
        if layout == "filters":
            found[".gitattributes"] = "data.txt filter=digits text eol=crlf\n"
            found["data.txt"] = value["data"] + "\r\n"
    elif layout == "make":
        found |= {"main.c": _C, "Makefile": "shop: main.c\n\tcc -w -o $@ $<\n"}
    elif layout == "cargo":
        found |= {"src/main.rs": _RUST, "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n'}
        found[".gitignore"] += "Cargo.lock\n"
    else:
        lock = {"packages": {"node_modules/dep": {"version": f"{value['pin']}.0.0"}}}
        found |= {"packages/shop/index.js": _NODE, "package-lock.json": json.dumps(lock), "install.sh": _NPM}
        found["package.json"] = '{"workspaces": ["packages/*"]}'
    return {name: text.replace("SOURCE", value["source"]) for name, text in found.items()}


def run(folder, *words, **env):
    done = subprocess.run(words, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def by_hand(layout, repository, ref, folder):
    """Clone the commit, set it up as its README would say, and return what its program prints."""
    run(repository, "git", "clone", "-q", "--recurse-submodules", "-b", ref, ".", folder)
    run(folder, "sh", "install.sh")
    mode = run(
        folder, sys.executable, "-ISc", "exec(open('conftest.py').read()); print(os.getenv('SHOP_MODE'))"
    )
    paths = os.pathsep.join([str(folder / "deps"), str(folder / source_folder(layout))])
    env = {"SHOP_MODE": mode.strip(), "PYTHONPATH": paths, "CARGO_TARGET_DIR": str(folder / "target")}
    build, command = commands(layout)
    run(folder / "cases/s", *build, **env)
    return json.loads(run(folder / "cases/s", *command, **env))


def install_copy(top, site):
    """Leave what `pip install .` does."""
    shutil.copytree(top / "src/shop", site / "shop", dirs_exist_ok=True)
    (site / "shop-1.dist-info").mkdir(exist_ok=True)
    (site / "shop-1.dist-info/RECORD").write_text("shop/__init__.py,,\n")
