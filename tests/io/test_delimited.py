import csv
import io

import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from perceptron._io.source import FileError

TEXTS = ["win a prize, now", 'she said "hi" to me', "see you at 12:30", "don't; be late"] * 3
LABELS = ["spam", "ham", "ham", "spam"] * 3
TEXT_ROWS = [list(row) for row in zip(LABELS, TEXTS, strict=True)]
NUMBERS = [[1.5, -200], [0.25, 3], [7, 4e-5], [2, 1250]] * 3
NUMBER_ROWS = [[label, *row] for label, row in zip(LABELS, NUMBERS, strict=True)]


def saved(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


WAYS_TO_SAVE = {
    "plain": saved,
    "no header": lambda rows: saved(rows[1:]),
    "semicolons": lambda rows: saved(rows, delimiter=";"),
    "tabs": lambda rows: saved(rows, delimiter="\t"),
    "bars": lambda rows: saved(rows, delimiter="|"),
    "all quoted": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "single quotes": lambda rows: saved(rows, quotechar="'", quoting=csv.QUOTE_NONNUMERIC),
    "windows": lambda rows: "\ufeff" + saved(rows, lineterminator="\r\n").rstrip(),
    "title": lambda rows: "Report, March\n\n" + saved(rows),
    "a year as title": lambda rows: "2024\n" + saved(rows),
    "a label as title": lambda rows: "spam\n" + saved(rows),
    "padded title": lambda rows: saved([["Report", ""], ["", ""], *rows]),
    "title, no header": lambda rows: "Report\n\n" + saved(rows[1:]),
    "sep line": lambda rows: "sep=;\n" + saved(rows, delimiter=";"),
    "empty rows": lambda rows: saved([[], *rows[:3], ["", ""], [" "], *rows[3:], [""] * 5]),
    "empty columns": lambda rows: saved([["", row[0], "", *row[1:], ""] for row in rows]),
    "spaces": lambda rows: saved([[f" {cell} " for cell in row] for row in rows]),
    "spaces around quotes": lambda rows: "".join(
        " , ".join(saved([[cell]], quoting=csv.QUOTE_ALL).strip() for cell in row) + " \n"
        for row in rows
    ),
    "capitals": lambda rows: saved([[name.upper() for name in rows[0]], *rows[1:]]),
    "repeating index": lambda rows: saved([[i % 5 if i else "", *r] for i, r in enumerate(rows)]),
    "pandas index": lambda rows: saved([[i or "", *row] for i, row in enumerate(rows)]),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_texts_read_the_same_however_they_were_saved(read, way):
    rows = [["kind", "body"], *TEXT_ROWS]
    for model in (None, read(saved(rows)), read(saved(rows[1:]))):
        found = read(WAYS_TO_SAVE[way](rows), after=model)
        assert (found.features, found.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_numbers_read_the_same_however_they_were_saved(read, way):
    rows = [["label", "size", "weight"], *NUMBER_ROWS]
    content = WAYS_TO_SAVE[way](rows)
    first = read(content, label="1" if "no header" in way else None)
    for found in (first, read(content, after=read(saved(rows))), read(saved(rows), after=first)):
        assert (found.features, found.labels) == (NUMBERS, LABELS)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text('ab ,;"\né', max_size=9), min_size=1, max_size=9), st.sampled_from(",;"))
def test_whatever_csv_writes_is_read_back(read, small_blocks, texts, delimiter):
    texts = ["some words"] * 60 + texts
    found = read(saved([["label", "text"], *(["x", text] for text in texts)], delimiter=delimiter))
    assert found.features == [text.strip() for text in texts]


@pytest.mark.parametrize(
    "texts",
    [
        ['"opens here', "goes on", 'closes here"'],
        ['"whole"', '"never closed', "the end"],
        ['"one" and "two"', 'a 5" disk', "it's 'fine'"],
    ],
)
def test_stray_quotes_in_a_tsv_leave_one_row_a_line(read, texts):
    assert read("".join(f"ham\t{text}\n" for text in texts), label="1").features == texts


def test_a_quoted_tsv_may_span_lines(read):
    rows = [*TEXT_ROWS, ["ham", "two\nlines"]]
    assert read(saved(rows, delimiter="\t")).features == [text for _, text in rows]


def test_late_stray_quotes_in_a_quoted_tsv_do_not_swallow_rows(read, small_blocks):
    content = saved(TEXT_ROWS * 9, delimiter="\t") + 'ham\t"opens\nspam\tcloses"\n'
    with pytest.raises(FileError, match=r"line 109: .*--quote"):
        read(content)
    assert len(read(content, quote="").labels) == 110
    assert len(read(content, quote='"').labels) == 109


def test_a_first_quoted_field_after_10000_rows_is_read_correctly(read):
    content = "label,text\n" + "ham,a plain text of some length\n" * 10_001 + 'spam,"a, ""b""\nc"\n'
    assert read(content).features[10_000:] == ["a plain text of some length", 'a, "b"\nc']


def test_a_table_with_uneven_rows_is_split_at_its_delimiter(read):
    content = "label;text\n" + "a;one, two;\nb;three\na;four, five, six;;\n" * 4
    assert read(content).features == ["one, two", "three", "four, five, six"] * 4


def test_backslash_escapes_are_understood(read):
    content = saved(TEXT_ROWS, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL)
    assert read(content).features == TEXTS


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["NA", "None", "007", "7", "nan"], ["NA", "None", "007", "7", "nan"]),
        (["007", "7", "1"], ["007", "7", "1"]),
        (["+1", "1", "1.0", "-1"], [1, 1, 1, -1]),
        ([f"{label:.18e}" for label in (0, 9, 10, -26)], [0, 9, 10, -26]),
        (["1.5e+00", "1", "9" * 16], ["1.5e+00", "1", "9" * 16]),
        (["caf\u00e9", "cafe\u0301"], ["café", "café"]),
    ],
)
def test_labels_are_names_unless_all_are_whole_numbers(read, labels, classes):
    assert read("label,x\n" + "".join(f"{label},1\n" for label in labels)).labels == classes


def test_text_that_runs_on_into_unnamed_columns_is_kept(read):
    rows = [["v1", "v2", "", ""], *([*row, "", ""] for row in TEXT_ROWS), ["ham", "a", "b", "c"]]
    found = read(saved(rows))
    assert found.features == [*TEXTS, "a b c"]
    assert "runs on into: column 3, column 4" in found.said


def test_decimal_commas_are_read(read):
    assert read("7,4;0,125;a\n1,250;3;b\n", label="3").features == [[7.4, 0.125], [1.25, 3]]
    assert read('label,x\na,"0,5"\nb,2\n').features == [[0.5], [2]]


def test_a_mark_that_may_set_off_thousands_needs_the_option(read):
    content = "label;x\na;1,250\nb;700\n"
    with pytest.raises(FileError, match=r"'1,250' in column 2 \('x'\).*--decimal"):
        read(content)
    assert read(content, decimal=",").features == [[1.25], [700]]
    assert read(content, after=read(content, decimal=",")).features == [[1.25], [700]]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (",1,2,", r"the label in column 1 \('label'\) is missing"),
        ("a,,2,", r"column 2 \('x'\) has no finite number"),
        ("a,1,inf,", r"column 3 \('y'\) has no finite number"),
        ("a,1,about 3,", r"column 3 \('y'\) holds 'about 3', which is not a number"),
        ('a,"1,5",2,', r"column 2 \('x'\) holds '1,5'.*--decimal"),
        ("a,1", "the row has 2 cell"),
        ("a,1,2,,3", "the row has 5 cell"),
        ("a,1,2,3", r"column 4 \('note'\) holds '3', but is empty"),
        ('a,"1,2,', "a quote is out of place"),
        ("label,x,y,note", "the header comes again"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(read, small_blocks, row, fault):
    with pytest.raises(FileError, match=f"data, line 102: {fault}"):
        read("label,x,y,note\n" + "a,0.5,2,\nb,3,4,\n" * 50 + row + "\nb,1,1,\n", linear=True)


@pytest.mark.parametrize("first", ["no label here", ",no label here", "ham", "Values,"])
def test_a_broken_first_row_is_not_dropped_as_a_title(read, first):
    with pytest.raises(FileError, match="line 1: "):
        read(first + "\n" + saved(TEXT_ROWS))


def test_a_first_row_that_may_be_a_header_needs_the_option(read):
    content = "Mood,What did you think of it?\n" + saved(TEXT_ROWS * 2)
    with pytest.raises(FileError, match=r"line 1: .*--header or --no-header"):
        read(content)
    assert read(content, header=True).labels == LABELS * 2
    assert read(content, header=False).labels == ["Mood", *LABELS * 2]


def test_a_title_with_a_familiar_word_is_no_header(read):
    assert read("Sentiment, March\nlabel,text\n" + saved(TEXT_ROWS)).labels == LABELS


def test_a_text_that_is_a_familiar_word_is_no_header(read):
    texts = ["message", "so good", "text", "too bad", "not at all"]
    assert read(saved([[i % 2, text] for i, text in enumerate(texts)])).features == texts


@pytest.mark.parametrize("header", [["label", "text"], ["kind", "body"]])
def test_a_text_that_is_its_columns_name_does_not_hide_the_header(read, header):
    rows = [[label, f"{text} {i}"] for i, (label, text) in enumerate(TEXT_ROWS)]
    assert read(saved([header, *rows, ["ham", header[1]]])).labels == [*LABELS, "ham"]


def test_a_first_row_without_its_numbers_is_no_header(read):
    assert read("ham,NA,NA\n" + saved(NUMBER_ROWS), label="1").features == [[None, None], *NUMBERS]


def test_a_header_of_numbers_is_known_by_its_label_and_later_by_the_model(read):
    trained = read("0,1,2,label\n5,6,7,a\n8,9,1,b\n")
    assert trained.features == [[5, 6, 7], [8, 9, 1]]
    assert read("0,1,2\n3,4,5\n", after=trained, need_labels=False).features == [[3, 4, 5]]


def test_a_nul_in_a_text_is_kept(read):
    assert read(saved(TEXT_ROWS) + "ham,padded\0\n").features[-1] == "padded\0"


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ('[{"text": "hi", "label": "a"}]\n', "JSON array"),
        ("% about it\n\n@RELATION pets\n@attribute x real\n", "ARFF"),
        ("1 | w:3.5 h:2\n-1 | w:1 h:4\n", "Vowpal Wabbit"),
        ("1 2.0 'id|words a cat |size w:2\n", "Vowpal Wabbit"),
        (b"\x28\xb5\x2f\xfd\xff", "zstd"),
        (b"PAR1\x15\xff", "Parquet"),
        (b"PK\x03\x04\xff", "zip"),
        ("1," * 250_001, "limit of 250,000 columns"),
    ],
    ids=["json", "arff", "vw", "vw spaces", "zstd", "parquet", "zip", "wide"],
)
def test_what_is_no_table_is_named(read, content, fault):
    with pytest.raises(FileError, match=fault):
        read(content)


def test_a_label_that_is_also_a_common_name_is_no_header(read):
    assert read("text,send it now\ncall,ring me up\ntext,write to me\n").labels[0] == "text"


@pytest.mark.parametrize(
    "content", ["", "\n \n", "label,text\n", "a\nb c\n", "a,b".encode("utf-16-le")]
)
def test_a_file_without_usable_rows_is_refused(read, content):
    with pytest.raises(FileError):
        read(content, format="table")


@pytest.mark.parametrize("header", [[], [["text"]]])
def test_an_empty_text_in_a_table_of_one_column_is_a_row(read, header):
    texts = ["", "win a prize", "", "see you soon", ""]
    content = saved([*header, *([text] for text in texts)]) + "\n"
    trained = read(saved([["label", "text"], *TEXT_ROWS]))
    assert read(content, "new.csv", after=trained, need_labels=False).features == texts


@pytest.mark.parametrize(("rows", "features"), [(NUMBER_ROWS, NUMBERS), (TEXT_ROWS, TEXTS)])
def test_a_frame_without_column_names_is_read_as_pandas_saves_it(read, rows, features):
    found = read(pandas.DataFrame(rows).to_csv(), label="0")
    assert (found.features, found.labels) == (features, LABELS)


def test_the_header_of_a_small_table_is_not_learned_as_a_row(read):
    with pytest.raises(FileError, match=r"line 1: .*--header or --no-header"):
        read("Ticket type,What they wrote\n" + saved(TEXT_ROWS))


@pytest.mark.parametrize(
    "line",
    ["{} {} {}", "{:>6}  {:>8}  {:>8} ", "{}\t{}\t{}", "{}¦{}¦{}", "{} | {} | {}"],
    ids=["spaces", "aligned", "tabs", "broken bars", "spaced bars"],
)
def test_columns_may_be_parted_by_spaces_or_any_mark(read, line):
    lines = [line.format(*row) for row in [["label", "x", "y"], *NUMBER_ROWS]]
    lines[3] = lines[3].replace("\t", "\t\t", 1)
    found = read("\n".join(lines), delimiter="¦" if "¦" in line else None)
    assert (found.features, found.labels) == (NUMBERS, LABELS)
    assert read("\n".join(lines), after=found).features == NUMBERS


def test_a_late_doubled_tab_is_read(read, small_blocks):
    assert read("label\tx\ty\n" + "a\t1\t2\n" * 99 + "b\t\t3\t4\n").features[-1] == [3, 4]


def test_a_remembered_delimiter_is_used_where_it_fits(read):
    trained = read(saved([["label", "text"], *TEXT_ROWS], delimiter="~"), delimiter="~")
    for delimiter in "~,":
        content = saved(TEXT_ROWS, delimiter=delimiter)
        assert read(content, after=trained).labels == LABELS
        assert read(content, after=trained, need_labels=False).features == TEXTS


@pytest.mark.parametrize("row", ["{label},{text}", "{text},{label}", "{i},{text},{label}"])
@pytest.mark.parametrize("closing", ['the end"', '"the end'])
def test_two_stray_quotes_do_not_swallow_the_rows_between(read, small_blocks, row, closing):
    texts = [f"text number {i}" for i in range(400)]
    texts[100], texts[300] = '"the start', closing
    lines = [row.format(i=i, label=LABELS[i % 4], text=text) for i, text in enumerate(texts)]
    with pytest.raises(FileError, match=r"line 102: .*quote"):
        read("\n".join([row.format(i="id", label="label", text="text"), *lines]))


def test_a_letter_with_a_comma_on_each_line_is_one_cell(read):
    rows = [*TEXT_ROWS, ["ham", "Hi, Ann\nyes, do\nthanks, Bo"]]
    for order in (1, -1):
        assert read(saved([row[::order] for row in rows])).labels == [*LABELS, "ham"]


def test_a_tsv_may_have_its_first_quoted_line_break_late(read, small_blocks):
    rows = [["ham", "a plain text"]] * 200 + [["spam", 'two\n"lines"']]
    assert read(saved(rows, delimiter="\t")).features == [text for _, text in rows]


@pytest.mark.parametrize("gap", ["nan", "?", "NA"])
def test_a_gap_among_numbered_labels_is_refused(read, small_blocks, gap):
    with pytest.raises(FileError, match="line 101: the label is"):
        read("label,x\n" + "0,1\n\n1,2\n" * 33 + f"{gap},3\n")


def test_a_header_that_numbers_the_columns_is_no_row(read):
    rows = [range(1, 11), *([i / 2] * 9 + [i % 2] for i in range(6))]
    assert read(saved(rows), label="10").labels == [0, 1] * 3


def test_threads_change_nothing(read, small_blocks):
    content = saved([["label", "x", "note"], *([i % 3, i, f"a\n{i % 5}"] for i in range(2000))])
    one, many = read(content, threads=1), read(content, threads=3)
    assert (one.features, one.labels) == (many.features, many.labels)
    assert one.features == [[i, f"a\n{i % 5}"] for i in range(2000)]


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("# made by hand today\n# x y label", "{x} {y} {label}"),
        ('"x" "y" "label"', '"{i}" {x} {y} "{label}"'),
    ],
    ids=["NumPy", "R"],
)
def test_the_headers_that_numpy_and_r_write_between_spaces_are_read(read, top, row):
    rows = (
        row.format(i=i, x=x, y=y, label=label) for i, (label, x, y) in enumerate(NUMBER_ROWS, 1)
    )
    found = read("\n".join([top, *rows]))
    assert (found.features, found.labels, list(found.kinds)) == (NUMBERS, LABELS, ["x", "y"])


def test_comments_do_not_make_spaces_the_delimiter(read):
    content = "# Exported: today\n# By: Ann\ntext,label\n" + "one two,a\nsix ten,b\n" * 20
    assert read(content).features[:2] == ["one two", "six ten"]
