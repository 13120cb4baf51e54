import hashlib
import io
import struct
import sys
import zlib

import pytest
from PIL import Image, PngImagePlugin

from pytest_traceeval.checks.noise import sift
from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.binary.images import compare, oversized, viewable
from pytest_traceeval.values.canonical import digest, same
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.explain import explain
from pytest_traceeval.values.reading import Unreadable


def picture(changes=None, mode="RGBA", colour=(10, 20, 30, 255), size=(30, 20)):
    image = Image.new(mode, size, colour)
    for place, pixel in (changes or {}).items():
        image.putpixel(place, pixel)
    return image


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return Blob(file.getvalue())


def png(width, height, depth, rows):
    """An RGB image, written by the format's specification."""
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, 0))]
    chunks += [(b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    framed = (
        struct.pack(">I", len(d)) + name + d + struct.pack(">I", zlib.crc32(name + d)) for name, d in chunks
    )
    return Blob(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def test_another_encoding_of_the_same_pixels_is_the_same_output():
    image, text = picture({(3, 4): (1, 2, 3, 255)}), PngImagePlugin.PngInfo()
    text.add_text("Software", "another")
    for other in (saved(image, compress_level=0), saved(image, pnginfo=text)):
        assert other.data != saved(image).data and same([saved(image)], [other])


def test_a_digest_is_of_the_bytes_and_so_needs_no_decoder():
    blob = saved(picture().convert("RGB"), "JPEG")
    text = f"<bytes:{hashlib.sha256(blob.data).hexdigest()}>"
    assert digest(blob) == f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


@pytest.mark.parametrize("channel", range(4))
def test_one_step_in_any_channel_of_one_pixel_is_counted_and_boxed(channel):
    pixel = tuple(value - (index == channel) for index, value in enumerate((10, 20, 30, 255)))
    before, after = saved(picture()), saved(picture({(3, 4): pixel}))
    (line,) = explain(diff({"a": before}, {"a": after})).details
    assert line == "$.a   1 pixel of 600 changed, in the box (3, 4, 4, 5), by at most 1 in a channel"
    assert Image.open(io.BytesIO(compare(before, after).mask_png())).getbbox() == (3, 4, 4, 5)


def test_noise_is_the_allowance_for_each_channel():
    before, faint = saved(picture()), {(0, 0): (12, 18, 32, 253)}
    assert sift(diff(before, saved(picture(faint))), 3, "approved")[0] == []
    real, _ = sift(diff(before, saved(picture(faint | {(5, 6): (13, 20, 30, 255)}))), 3, "approved")
    assert "1 pixel of 600 changed, in the box (5, 6, 6, 7)" in explain(real).details[0]


def test_noise_does_not_excuse_an_exit_code():
    before, after = {"exit": 0, "stdout": ""}, {"exit": 1, "stdout": ""}
    assert sift(diff(before, after), 3, "approved", after)[0]
    assert not sift(diff({"exit": 0}, {"exit": 1}), 3, "approved", {"exit": 1})[0]


def test_another_size_is_never_noise():
    (difference,) = diff(saved(picture()), saved(picture(size=(20, 30))))
    assert difference.gap == float("inf")
    assert "size 30x20 -> 20x30" in explain([difference]).details[0]


def test_later_frames_their_times_and_the_orientation_count():
    def animation(colour, duration):
        return saved(picture(), save_all=True, append_images=[picture({(1, 1): colour})], duration=duration)

    assert compare(animation((0, 0, 0, 255), 50), animation((9, 0, 0, 255), 50)).changed == 1
    assert animation((0, 0, 0, 255), 50) != animation((0, 0, 0, 255), 60)
    turned = Image.Exif()
    turned[0x0112] = 6
    assert saved(picture()) != saved(picture(), exif=turned)


def test_the_low_bits_of_a_deep_image_count():
    assert png(1, 1, 16, b"\0\1\0\1\0\1\0") != png(1, 1, 16, b"\0\1\0\1\0\1\1")
    assert Blob(b"P6 1 1 65535\n\1\0\1\0\1\0") != Blob(b"P6 1 1 65535\n\1\0\1\0\1\1")
    grey = [saved(picture({(2, 2): value}, "I;16", 999)) for value in (1000, 1001)]
    assert (compare(*grey).changed, compare(*grey).gap) == (1, 1)


def test_the_transparent_shade_of_a_deep_grey_image_counts():
    grey = picture(mode="I;16", colour=999)
    assert saved(grey, transparency=999) != saved(grey)


def test_a_damaged_image_is_compared_by_its_bytes():
    whole = saved(picture(), compress_level=0)
    # A PNG ends in the checksum of its pixels, and twelve bytes of IEND.
    wrong_checksum = whole.data[:-16] + bytes(4) + whole.data[-12:]
    for damaged in (whole.data[:-100], whole.data[:-12], wrong_checksum):
        assert Blob(damaged) != whole
        assert Blob(damaged).fingerprint.startswith("bytes:")


def test_the_alpha_of_a_bmp_counts():
    assert saved(picture({(1, 1): (10, 20, 30, 0)}), "BMP") != saved(picture(), "BMP")


def test_a_huge_image_is_refused_by_its_header():
    path, cause = oversized({"a": [png(100_000, 100_000, 8, b"")]}, 50_000_000)
    assert path == "$.a[0]" and "10,000,000,000 pixels" in cause and "image_pixels" in cause


def test_the_limit_on_pixels_can_be_set(project):
    body = f"return {saved(picture()).data!r}"
    project.suite(body, {"a.json": {"input": 0}}, "limits = { image_pixels = 599 }")
    done = project.run("--traceeval-in-process")
    assert done.failing == {"a": ["invalid-output"]} and "raise that limit in cases/s/" in done.out
    project.settings("limits = { image_pixels = 600 }")
    assert project.run("--traceeval-in-process").failing == {"a": ["missing-snapshot"]}


def test_without_pillow_bytes_are_compared_and_the_extra_is_named(monkeypatch):
    one, other = saved(picture()).data, saved(picture(), compress_level=0).data
    with monkeypatch.context() as patch:
        for name in ("PIL", "PIL.Image"):
            patch.setitem(sys.modules, name, None)
        assert "[images]" in explain(diff(Blob(one), Blob(other))).details[0]
        hashed_by, approved = Blob(one).hashed_by, digest(Blob(one))
        with pytest.raises(Unreadable, match=r"\[images\]"):
            Blob(one, "png", "pixels")
    # Installing it later leaves the hash in the ledger true.
    assert digest(Blob(one, "png", hashed_by)) == approved
    assert Blob(one, "png", hashed_by) == Blob(other)


def test_a_browser_is_given_a_png_of_what_it_cannot_show():
    media_type, data = viewable(saved(picture(), "TIFF"))
    assert (media_type, Blob(data)) == ("image/png", saved(picture()))
