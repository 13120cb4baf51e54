import pytest

from pytest_traceeval.subjects.replies import from_server


@pytest.mark.parametrize(
    ("line", "status"),
    [
        (b'{"error": "bad", "msg": "why"}', "error"),
        (b'{"unsupported": "no", "msg": "why", "time": 1}', "unsupported"),
        (b'{"error": "bad", "level": null}', "error"),
        (b'{"output": 1, "msg": "done", "lvl": 2}', "output"),
        (b'{"error": "bad", "msg": "why", "level": "warn"}', None),
        (b'{"error": "bad", "msg": "why", "lvl": "eror"}', None),
        (b'{"error": "bad", "level": 0}', None),
        (b'{"msg": "listening"}', None),
    ],
)
def test_a_line_with_no_log_level_is_an_answer(line, status):
    assert getattr(from_server(line, 10), "status", None) == status
