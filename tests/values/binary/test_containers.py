"""Change one property of an image file by machine. Unless it is a free one, the output is another."""

import io
import struct
import zlib

import pytest
from PIL import Image, ImageCms

from pytest_traceeval.checks.noise import sift
from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.explain import explain

FORMATS = ["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "QOI"]
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def saved(format, mode="RGB", shade=100, **options):
    image = Image.new("RGB", (5, 3), (shade,) * 3).convert(mode)
    image.save(file := io.BytesIO(), format, **{"lossless": True, **options})
    return file.getvalue()


def counts(before, after):
    """Whether the change is a finding, under a `noise` that excuses any change of colour."""
    return bool(sift(diff(Blob(before), Blob(after)), 256, "approved")[0])


def with_chunk(name, body, data=None):
    """Put a chunk into a PNG, after its signature and header."""
    data = data or saved("PNG")
    chunk = struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
    return data[:33] + chunk + data[33:]


CHUNKS = [
    (b"gAMA", struct.pack(">I", 45455)),
    (b"cHRM", bytes(32)),
    (b"sRGB", b"\0"),
    (b"cICP", b"\1\15\0\1"),
    (b"sBIT", b"\4\4\4"),
    (b"bKGD", bytes(6)),
    (b"tRNS", bytes(6)),
    (b"pHYs", struct.pack(">IIB", 2835, 2835, 1)),
    (b"oFFs", bytes(9)),
    (b"tEXt", b"Copyright\0a"),
    (b"tEXt", b"Software licence\0a"),
    (b"iTXt", b"Title\0\0\0\0\0a"),
    (b"prVt", b"a"),
]
FREE_CHUNKS = [
    (b"tIME", struct.pack(">H5B", 2020, 1, 2, 3, 4, 4)),
    (b"tEXt", b"Software\0a"),
    (b"tEXt", b"Creation Time\0a"),
    (b"iTXt", b"date:modify\0\0\0\0\0a"),
]


@pytest.mark.parametrize(("name", "body"), CHUNKS + FREE_CHUNKS)
def test_a_png_chunk_that_is_added_or_changed_counts_unless_it_is_free(name, body):
    one, other = with_chunk(name, body), with_chunk(name, body[:-1] + bytes([body[-1] ^ 1]))
    for before, after in ((saved("PNG"), one), (one, other)):
        assert counts(before, after) == ((name, body) in CHUNKS)
    if (name, body) in CHUNKS:
        assert f"its {name.decode()} chunk" in explain(diff(Blob(one), Blob(other))).details[0]


@pytest.mark.parametrize("tag", [269, 270, 271, 272, 305, 306, 315, 33432, 65000])
def test_a_tiff_tag_counts_unless_it_is_the_software_or_the_time(tag):
    one, other = (saved("TIFF", tiffinfo={tag: f"2020:01:02 03:04:0{n}"}) for n in (1, 2))
    assert [counts(saved("TIFF"), one), counts(one, other)] == [tag not in (305, 306)] * 2


@pytest.mark.parametrize(
    ("formats", "option"),
    [
        ("PNG JPEG TIFF WEBP", {"icc_profile": PROFILE}),
        ("PNG JPEG TIFF BMP", {"dpi": (300, 300)}),
        ("JPEG GIF", {"comment": b"a"}),
        ("WEBP", {"xmp": b"<a/>"}),
        ("GIF", {"loop": 2}),
        ("PNG TIFF BMP QOI", {"mode": "RGBA"}),
        ("PNG JPEG TIFF BMP PPM", {"mode": "L"}),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_each_property_that_an_encoder_can_set_counts(formats, option):
    assert [one for one in formats.split() if not counts(saved(one), saved(one, **option))] == []


@pytest.mark.parametrize("format", FORMATS)
def test_the_format_and_any_bytes_after_the_end_count(format):
    data = saved(format)
    assert all(counts(data, saved(other)) for other in FORMATS if other != format)
    assert counts(data, data + b"x") and counts(data + data, data + saved(format, shade=101))


@pytest.mark.parametrize(
    ("format", "option"),
    [
        ("PNG", {"compress_level": 0}),
        ("JPEG", {"optimize": True}),
        ("JPEG", {"progressive": True}),
        ("TIFF", {"compression": "tiff_lzw"}),
    ],
)
def test_compression_is_free(format, option):
    assert saved(format) != saved(format, **option) and Blob(saved(format)) == Blob(saved(format, **option))


@pytest.mark.parametrize("format", ["PNG", "JPEG", "BMP", "TIFF", "WEBP", "PPM"])
def test_noise_still_excuses_a_change_of_colour(format):
    one, other = saved(format), saved(format, shade=104)
    assert Blob(one) != Blob(other) and not counts(one, other)


@pytest.mark.parametrize("format", FORMATS)
def test_no_changed_byte_that_a_reader_can_see_goes_unseen(format):
    def seen(data):
        image = Image.open(io.BytesIO(data))
        return image.format, image.mode, image.size, image.tobytes(), image.getpalette(), repr(image.info)

    data = saved(format, dpi=(72, 72), comment=b"abc")
    for at in range(len(data)):
        changed = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
        assert Blob(changed) != Blob(data) or seen(changed) == seen(data), at


def test_bytes_that_hide_after_the_last_row_of_a_png_count():
    def png(coded):
        return with_chunk(b"IDAT", coded, saved("PNG")[:33] + saved("PNG")[-12:])

    rows = (b"\0" + bytes([100] * 15)) * 3
    assert Blob(png(zlib.compress(rows))) == Blob(saved("PNG"))
    assert counts(saved("PNG"), png(zlib.compress(rows) + b"x"))
    assert counts(saved("PNG"), png(zlib.compress(rows + b"x")))


def test_a_band_that_the_decoder_drops_counts():
    def tiff(extra):
        Image.new("RGBX", (2, 2), (1, 2, 3, extra)).save(file := io.BytesIO(), "TIFF")
        return Blob(file.getvalue())

    assert tiff(4) != tiff(5)


def test_an_index_counts_where_two_colours_of_the_palette_are_the_same():
    def mask(label):
        image = Image.new("P", (2, 2), label)
        image.putpalette(bytes(9))
        image.save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    assert counts(mask(1), mask(2))
