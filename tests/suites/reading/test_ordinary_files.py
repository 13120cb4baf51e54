"""Files as people save them."""

import json

TEXT = "é😀\u2028\x85x"
CASES = [{"id": "right", "input": TEXT, "expected": 5}, {"id": "wrong", "input": TEXT, "expected": 4}]
LIST = json.dumps(CASES, indent=1, ensure_ascii=False)
FIRST, SECOND = (json.dumps(case, ensure_ascii=False) for case in CASES)
LINES = f"{FIRST}\n{SECOND}\n"


def test_ordinary_files_read_like_clean_ones(project):
    files = {
        "clean.json": LIST.encode(),
        "bom.json": LIST.encode("utf-8-sig"),
        "wide.json": LIST.replace("\n", "\r\n").encode("utf-16"),
        "big-endian.json": ("\ufeff" + LIST).encode("utf-16-be"),
        "crlf.json": LIST.replace("\n", "\r\n").encode(),
        "UPPER.JSON": LIST.encode(),
        "my cases/größe 日本.json": LIST.encode(),
        "clean-lines.jsonl": LINES.encode(),
        "wide-lines.jsonl": LINES.replace("\n", "\r\n").encode("utf-16"),
        "blank-lines.jsonl": f"\n{FIRST}\r\n\r\n \t\n{SECOND}".encode(),
        "joined.jsonl": f"\ufeff{FIRST}\n\ufeff{SECOND}\n".encode(),
        "UPPER-LINES.JSONL": LINES.encode(),
    }
    project.suite("return len(x)", files, name="my suite é")
    run = project.run()
    stems = [name.rpartition(".")[0] for name in files]
    assert run.failing == {f"{stem}/wrong": ["expected-mismatch"] for stem in stems}
    assert [run.outcomes[f"{stem}/right"] for stem in stems] == ["passed"] * len(files)


def test_a_damaged_file_is_refused_with_its_line_and_cause_and_other_files_run(project):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    damaged = {
        "comment.json": (f"[\n// why\n{FIRST}]".encode(), 2, "comments"),
        "comma.json": (f"[\n{FIRST},\n]".encode("utf-16"), 2, "trailing comma"),
        "conflict.json": (f"[\n\n<<<<<<< HEAD\n{FIRST}\n=======\n>>>>>>> b\n]".encode(), 3, "merge conflict"),
        "conflict-lines.jsonl": (
            f"{FIRST}\n<<<<<<< HEAD\n=======\n>>>>>>> b\n".encode(),
            2,
            "merge conflict",
        ),
        "pointer.json": (pointer.encode(), 1, "Git LFS"),
        "pointer-lines.jsonl": (pointer.encode(), 1, "Git LFS"),
        "latin.json": ('[\n{"input": "é"}]'.encode("latin-1"), 2, "UTF-8"),
        "empty.json": (b"", 1, "empty"),
        "cut.jsonl": (f"{FIRST}\n{SECOND[:-3]}".encode(), 2, "JSON"),
    }
    project.suite("return len(x)", {name: data for name, (data, _, _) in damaged.items()})
    project.write("cases/s/good.json", CASES[0])
    run = project.run()
    assert (run.ret, run.outcomes["good"]) == (1, "passed")
    assert {name for names in run.failing.values() for name in names} == {"invalid-case"}
    messages = [run.finding(key, "invalid-case")["message"] for key in run.failing]
    for name, (_, line, cause) in damaged.items():
        assert any(text.startswith(f"cases/s/{name}:{line}: ") and cause in text for text in messages), name


def test_a_linked_suite_folder_and_file_are_run_and_approved_like_plain_ones(project, tmp_path):
    project.suite("return x + 1", {"a.json": {"input": 1}})
    (project.path / "cases/s").rename(tmp_path / "elsewhere")
    (project.path / "cases/s").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "more").mkdir()
    (tmp_path / "more/b.json").write_text('{"input": 2}')
    (tmp_path / "elsewhere/folder").symlink_to("../more")
    (tmp_path / "elsewhere/file.json").symlink_to("../more/b.json")
    project.approve()
    assert project.stored() == {"a": 2, "folder/b": 3, "file": 3}
    project.subject("return x + 1.0")
    assert project.run().failing == {key: ["unapproved-change"] for key in ("a", "folder/b", "file")}
