# One red pixel.
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)


def answer(name):
    return {
        "bytes": b"\x00\xff",
        "picture": {"png": PNG, "ignored": b"\x01"},
        "lines": {"code": ["a\r\nb\n"], "short": "one"},
        "plain": [1],
    }[name]
