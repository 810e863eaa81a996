import bz2
import gzip
import lzma

import pytest

from perceptron._io.source import FileError, open_source

TEXT = "".join(f"línea {i}\n" for i in range(300))


def whole(path, **options):
    with open_source(path, **options) as source:
        return "".join(block for _, block in source.blocks())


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
        assert TEXT.startswith(source.sample())
        for first, block in source.blocks():
            assert block.startswith(f"línea {first - 1}\n")
            source.readline()


def test_a_line_past_the_limit_is_refused(write, small_blocks, monkeypatch):
    monkeypatch.setattr("perceptron._io.source.MAX_LINE", 100)
    assert len(whole(write("a\n" + "x" * 100 + "\nb\n"))) == 105
    with pytest.raises(FileError, match="line 2: the line is over the limit of 100"):
        whole(write("a\n" + "x" * 101 + "\nb\n"))
