"""The metadata of an image file: all that it holds besides its pixels.

Each reader walks the file by its format's specification. It keeps every byte except the encoded pixels, the
details of their compression, and the encoder's name and time. So an unknown part is compared too.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from typing import TypeAlias

Part: TypeAlias = tuple[str, bytes]
"""A name for messages, and the bytes."""

_END = "what follows its end"
_IGNORED_KEYWORDS = (b"Software", b"Creation Time", b"date:create", b"date:modify", b"date:timestamp")
_PNG_BANDS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_JPEG_SCAN = rb"(?:[^\xff]++|\xff[\x00\xd0-\xd7])*+"
_PPM_HEADER = rb"P([56])%b\s" % (rb"(?:\s|#[^\r\n]*+)++(\d+)" * 3)
# The TIFF tags that say how the pixels are laid out and compressed, by which program and when.
_IGNORED_TAGS = {259, 273, 278, 279, 305, 306, 317, 322, 323, 324, 325}
_TIFF_SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}


def besides_pixels(data: bytes) -> list[Part] | None:
    """Return the parts of an image file to compare, or None unless every byte of it is accounted for."""
    for start, name, read in _READERS:
        if data.startswith(start):
            try:
                return [("its format", name), *read(data)]
            except (ValueError, LookupError, struct.error, zlib.error):
                return None
    return None


def _png(data: bytes) -> Iterator[Part]:
    at, name, coded = 8, b"", list[bytes]()
    width, height, depth, colours, interlaced = struct.unpack_from(">IIBB2xB", data, 16)
    while name != b"IEND":
        size, name = struct.unpack_from(">I4s", data, at)
        body, at = data[at + 8 : at + 8 + size], at + size + 12
        if name in (b"IDAT", b"fdAT"):
            coded.append(body if name == b"IDAT" else body[4:])
            continue
        if coded:
            _check_stream(b"".join(coded), _png_bytes(width, height, depth * _PNG_BANDS[colours], interlaced))
            coded = []
            yield "the order of its chunks", b""
        if name == b"fcTL":
            # Its sequence number depends on how many chunks the frames before it were cut into.
            body = body[4:]
            width, height = struct.unpack_from(">II", body)
        is_text = name in (b"tEXt", b"zTXt", b"iTXt")
        if name != b"tIME" and not (is_text and body.partition(b"\0")[0] in _IGNORED_KEYWORDS):
            yield f"its {name.decode('ascii')} chunk", body
    yield _END, data[at:]


def _png_bytes(width: int, height: int, bits: int, interlaced: int) -> int:
    """The size of a frame's filtered rows. Each pass of Adam7 has a first pixel and a step, in x and y."""
    adam7 = [(0, 8, 0, 8), (4, 8, 0, 8), (0, 4, 4, 8), (2, 4, 0, 4), (0, 2, 2, 4), (1, 2, 0, 2), (0, 1, 1, 2)]
    passes = adam7 if interlaced else [(0, 1, 0, 1)]
    sizes = ((len(range(x, width, dx)), len(range(y, height, dy))) for x, dx, y, dy in passes)
    return sum(rows * (1 + (columns * bits + 7) // 8) for columns, rows in sizes if columns)


def _check_stream(coded: bytes, size: int) -> None:
    """Raise ValueError unless the stream holds exactly `size` bytes. A decoder would ignore any extra."""
    stream = zlib.decompressobj()
    if len(stream.decompress(coded, size + 1)) != size or not stream.eof or stream.unused_data:
        raise ValueError


def _jpeg(data: bytes) -> Iterator[Part]:
    at = 2
    while data[at : at + 2] != b"\xff\xd9":
        lead, marker, size = struct.unpack_from(">BBH", data, at)
        if lead != 0xFF or not 0xC0 <= marker < 0xFF or size < 2:
            raise ValueError
        body, at = data[at + 4 : at + 2 + size], at + 2 + size
        if marker == 0xDA and (scan := re.compile(_JPEG_SCAN).match(data, at)):
            at = scan.end()
        elif marker in (0xC0, 0xC1, 0xC2):
            yield "its size or bands", body[:6] + body[6::3]
        elif marker not in (0xC4, 0xDB, 0xDD):
            yield f"its segment FF{marker:X}", body
    yield _END, data[at + 2 :]


def _gif(data: bytes) -> Iterator[Part]:
    def after_palette(flags: int, at: int) -> int:
        return at + (3 * 2 ** (1 + (flags & 7)) if flags & 0x80 else 0)

    def after_blocks(at: int) -> int:
        while data[at]:
            at += data[at] + 1
        return at + 1

    at = after_palette(data[10], 13)
    yield "its header or palette", data[:at]
    while data[at] != 0x3B:
        if data[at] == 0x21:
            yield "an extension", data[at : (at := after_blocks(at + 2))]
        elif data[at] == 0x2C:
            yield "a frame's place or palette", data[at : (at := after_palette(data[at + 9], at + 10))]
            at = after_blocks(at + 1)
        else:
            raise ValueError
    yield _END, data[at + 1 :]


def _webp(data: bytes) -> Iterator[Part]:
    at, end = 12, 8 + struct.unpack_from("<I", data, 4)[0]
    while at < end:
        name, size = struct.unpack_from("<4sI", data, at)
        # A frame is a header of 16 bytes, and then chunks of its own.
        size = 16 if name == b"ANMF" else size
        if name not in (b"VP8 ", b"VP8L", b"ALPH"):
            yield f"its {name.decode('ascii')} chunk", data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    yield _END, data[end:]


def _tiff(data: bytes) -> Iterator[Part]:
    order = "<" if data.startswith(b"II") else ">"
    spans, seen = [(0, 8)], set()
    (at,) = struct.unpack_from(f"{order}I", data, 4)
    while at and at not in seen:
        seen.add(at)
        end = at + 2 + 12 * struct.unpack_from(f"{order}H", data, at)[0]
        numbers: dict[int, tuple[int, ...]] = {}
        for field in range(at + 2, end, 12):
            tag, sort, count, start = struct.unpack_from(f"{order}HHII", data, field)
            size = count * _TIFF_SIZES[sort]
            start = start if size > 4 else field + 8
            spans.append((start, start + size))
            value = data[start : start + size]
            if sort in (3, 4):
                numbers[tag] = struct.unpack(f"{order}{count}{'H' if sort == 3 else 'I'}", value)
            # Writers differ in whether they state one band, or that the bands are interleaved.
            if tag not in _IGNORED_TAGS and not (tag in (277, 284) and numbers.get(tag) == (1,)):
                yield (
                    f"its tag {tag}",
                    repr(numbers[tag]).encode() if tag in numbers else bytes([sort]) + value,
                )
        starts, sizes = (numbers[273], numbers[279]) if 273 in numbers else (numbers[324], numbers[325])
        spans += [(at, end + 4), *((one, one + size) for one, size in zip(starts, sizes, strict=True))]
        (at,) = struct.unpack_from(f"{order}I", data, end)
    done = 0
    for start, end in sorted(spans):
        if data[done:start].strip(b"\0"):
            raise ValueError
        done = max(done, end)
    # Strips are padded to a multiple of 16 bytes.
    yield _END, data[done:] if len(data) > done + 15 or data[done:].strip(b"\0") else b""


def _bmp(data: bytes) -> Iterator[Part]:
    start, header, width, height, bits, compression = struct.unpack_from("<IIii2xHI", data, 10)
    if header < 40 or compression not in (0, 3):
        raise ValueError
    yield "its header or palette", data[:start]
    yield _END, data[start + (width * bits + 31) // 32 * 4 * abs(height) :]


def _ppm(data: bytes) -> Iterator[Part]:
    if not (header := re.match(_PPM_HEADER, data)) or header[4] != b"255":
        raise ValueError
    yield "its header", header[0]
    yield _END, data[header.end() + int(header[2]) * int(header[3]) * (3 if header[1] == b"6" else 1) :]


_READERS = (
    (b"\x89PNG\r\n\x1a\n", b"PNG", _png),
    (b"\xff\xd8", b"JPEG", _jpeg),
    (b"GIF8", b"GIF", _gif),
    (b"RIFF", b"WebP", _webp),
    (b"II*\0", b"TIFF", _tiff),
    (b"MM\0*", b"TIFF", _tiff),
    (b"BM", b"BMP", _bmp),
    (b"P", b"PPM", _ppm),
)
