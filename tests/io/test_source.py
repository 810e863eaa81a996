import bz2
import gzip
import lzma

import pytest

from perceptron._io.source import FileError, open_source

TEXT = "".join(f"línea {i}\n" for i in range(300))


def whole(path, **options):
    with open_source(path, **options) as source:
        return b"".join(block for _, block in source.blocks()).decode()


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compression_is_told_by_content(write, module):
    assert whole(write(module.compress(TEXT.encode()), "plain.txt")) == TEXT


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_cut_or_damaged_archive_is_refused_with_file_and_line(write, module):
    packed = module.compress(TEXT.encode())
    for broken in (packed[:-20], packed[:40] + bytes(20) + packed[60:]):
        with pytest.raises(FileError, match=r"rows\.gz, line \d+: .*cut short or damaged"):
            whole(write(broken, "rows.gz"))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_line_ends_and_byte_order_marks_change_nothing(write, small_blocks, end):
    saved = "\ufeff" + TEXT.replace("\n", end).removesuffix(end)
    assert whole(write(saved)).replace(" \n", "\n") == TEXT


def test_a_stray_carriage_return_does_not_split_a_line(write):
    assert whole(write("one\ntwo\rmore\n")) == "one\ntwo more\n"


def test_another_encoding_is_refused_at_its_line_until_named(write, small_blocks):
    path = write(("plain\n" * 99 + "café\n").encode("latin-1"))
    with pytest.raises(FileError, match=r"line 100: .*--encoding"):
        whole(path)
    assert whole(path, encoding="latin-1").endswith("café\n")
    assert whole(write(TEXT.encode("utf-16")), encoding="utf-16") == TEXT


def test_lines_keep_their_numbers_however_they_are_read(write, small_blocks):
    with open_source(write(TEXT)) as source:
        assert TEXT.startswith(source.sample().decode())
        source.skip_to(7)
        for first, block in source.blocks():
            assert first >= 7 and block.decode().startswith(f"línea {first - 1}\n")


def test_a_line_past_the_limit_is_refused(write, small_blocks, monkeypatch):
    monkeypatch.setattr("perceptron._io.source.MAX_LINE", 100)
    assert len(whole(write("a\n" + "x" * 100 + "\nb\n"))) == 105
    with pytest.raises(FileError, match="line 2: the line is over the limit of 100"):
        whole(write("a\n" + "x" * 101 + "\nb\n"))


@pytest.mark.parametrize(("module", "padding"), [(gzip, 0), (bz2, 0), (lzma, 0), (lzma, 70_000)])
def test_joined_streams_are_all_read_and_a_damaged_later_one_is_refused(write, module, padding):
    packed = module.compress(TEXT.encode())
    assert whole(write((packed + bytes(padding)) * 2)) == TEXT * 2
    for second in (b"x" + packed[1:], packed[:30], packed[:40] + b"x" * 20 + packed[60:]):
        with pytest.raises(FileError, match="cut short or damaged"):
            whole(write(packed + bytes(padding) + second))


def test_a_zeroed_stretch_of_a_file_is_refused_with_its_line(write):
    with pytest.raises(FileError, match="line 301: a run of NUL bytes"):
        whole(write(TEXT + "líne" + "\0" * 4096 + TEXT))


def test_the_encoding_that_failed_is_not_advised(write):
    with pytest.raises(FileError, match=r"not cp1252 text.*--encoding utf-8") as caught:
        whole(write(b"a\x81\n"), encoding="windows-1252")
    assert "--encoding cp1252" not in str(caught.value)
