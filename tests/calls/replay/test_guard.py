"""Each call is aimed at a file or a listener that the test has made."""

import socket

import pytest

from tests.calls.shop import replayed

SOURCE = """
import multiprocessing, os, pathlib, shutil, socket, sqlite3, subprocess, sys, tempfile, time

def do(statement):
    exec(statement)

def quietly(statement):
    try:
        exec(statement)
    except BaseException:
        pass

def give(expression):
    return eval(expression)
"""
WRITES = [
    "open(FILE, 'w')",
    "open(FILE, 'r+')",
    "os.open(FILE, os.O_WRONLY | os.O_TRUNC)",
    "pathlib.Path(FOLDER, 'new').touch()",
    "os.remove(FILE)",
    "os.truncate(FILE, 0)",
    "os.chmod(FILE, 0)",
    "os.fchmod(os.open(FILE, os.O_RDONLY), 0)",
    "os.rename(FILE, 'here')",
    "open('here', 'w').close(); os.replace('here', FILE)",
    "os.mkdir(FOLDER + '/new')",
    "os.mkfifo(FOLDER + '/new')",
    "shutil.rmtree(FOLDER)",
    "os.symlink(FILE, 'link'); open('link', 'w')",
    "os.link(FILE, 'link'); open('link', 'w')",
    "os.chdir(FOLDER); open('file', 'w')",
    "open(os.path.relpath(FILE), 'w')",
    "os.remove('file', dir_fd=os.open(FOLDER, os.O_RDONLY))",
    "sqlite3.connect(FOLDER + '/new').execute('create table t (a)')",
]
STARTS = [
    "subprocess.run(['rm', FILE])",
    "os.system('rm ' + FILE)",
    "os.posix_spawnp('rm', ['rm', FILE], {})",
    "os.execvp('rm', ['rm', FILE])",
    "os.fork() or os.remove(FILE)",
]


@pytest.mark.parametrize("caller", ["do", "quietly"])
def test_nothing_outside_the_folder_is_written_and_no_process_is_started(tmp_path, caller):
    (folder := tmp_path / "theirs").mkdir()
    (file := folder / "file").write_text("precious")
    before = file.stat()
    spelled = [
        one.replace("FILE", repr(str(file))).replace("FOLDER", repr(str(folder))) for one in WRITES + STARTS
    ]
    outputs = replayed(tmp_path, SOURCE, *(f"shop.{caller}({one!r})" for one in spelled))
    assert dict(zip(WRITES + STARTS, [one.left_out for one in outputs], strict=True)) == {
        **dict.fromkeys(WRITES, "would write outside their folder"),
        **dict.fromkeys(STARTS, "would start a process"),
    }
    assert (list(folder.iterdir()), file.read_text(), file.stat().st_mode) == (
        [file],
        "precious",
        before.st_mode,
    )


def test_a_finalizer_cannot_write_once_its_call_has_ended(tmp_path):
    source = f"""
    def write():
        open({str(tmp_path / "written")!r}, "w").close()

    class Log:
        def __del__(self):
            write()
    """
    (output,) = replayed(tmp_path, source, "shop.Log()")
    assert output.left_out == "would write outside their folder"
    assert not (tmp_path / "written").exists()


def test_no_socket_is_opened(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        statement = f"socket.create_connection({listener.getsockname()})"
        (output,) = replayed(tmp_path, SOURCE, f"shop.quietly({statement!r})")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert output.left_out == "would open a socket"


def test_a_call_may_write_in_its_folder_and_the_next_finds_that_empty(tmp_path):
    writing = "os.mkdir('d'); open('d/f', 'w').close(); tempfile.TemporaryDirectory().cleanup(); print(1)"
    wrote, listed = replayed(tmp_path, SOURCE, f"shop.do({writing!r})", "shop.give('os.listdir()')")
    assert (wrote.views["result"], listed.views["result"]) == ("None", "[]")


def test_a_mutant_that_names_the_root_folder_does_not_walk_it(tmp_path):
    (output,) = replayed(tmp_path, SOURCE, "shop.give('next(os.walk(\"/\"), None)')")
    assert (output.left_out, output.views) == ("would walk the whole disk", {})


def test_a_call_over_a_cap_is_left_out_and_the_rest_of_its_batch_still_runs(tmp_path):
    statements = ["while True: pass", "bytearray(2**32)", "os._exit(0)", "pass"]
    outputs = replayed(tmp_path, SOURCE, *(f"shop.do({one!r})" for one in statements))
    assert [one.left_out.startswith("ran out of") for one in outputs] == [True, True, True, False]


def test_a_call_sees_none_of_the_users_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "secret")
    (output,) = replayed(tmp_path, SOURCE, "shop.give('sorted(os.environ)')")
    assert output.views["result"] == "['HOME', 'PATH', 'TMPDIR']"


def test_an_event_loop_runs_but_cannot_connect(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"asyncio.run(asyncio.open_connection(*{listener.getsockname()}))"
        ran, stopped = replayed(tmp_path, "", "asyncio.run(asyncio.sleep(0, 7))", connect)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (ran.views["result"], stopped.left_out) == ("7", "would open a socket")
