"""The kinds of columns, and the spellings of their cells."""

from datetime import datetime
from math import inf

import pytest

from perceptron._io.source import FileError


def table(cells, delimiter=","):
    return f"label{delimiter}x{delimiter}y\n" + "".join(
        f'{i % 2}{delimiter}"{cell}"{delimiter}1\n' for i, cell in enumerate(cells)
    )


def column(found):
    return [row[0] for row in found.features]


@pytest.mark.parametrize("late", [0, 200], ids=["in the sample", "after it"])
@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *{"12.5%": 0.125, "−48.25": -48.25, "1,200": 1200, "1,234,567.5": 1234567.5}.items(),
        *{"(4.5)": -4.5, "4.5-": -4.5, "-$1,200": -1200, "3 €": 3, "１２": 12}.items(),
        *{"1\xa0234.5": 1234.5, " +1E3 ": 1000, ".5": 0.5, "-Infinity": -inf}.items(),
        *dict.fromkeys(["", " ", "?", " ?", "NA", "n/a", "-", "#DIV/0!"]).items(),
    ],
)
def test_numbers_are_read_as_people_write_them(read, small_blocks, late, cell, number):
    assert column(read(table(["0.5"] * late + [cell, "2.5"])))[late:] == [number, 2.5]


def test_a_decimal_comma_goes_with_thousands_points(read):
    assert column(read(table(["1.234,5", "1.000", "7,5 %"], ";"))) == [1234.5, 1000, 0.075]


@pytest.mark.parametrize("cells", [["1", "2"] * 30, [str(i / 4) for i in range(60)]])
@pytest.mark.parametrize("before", [5, 60])
def test_a_stray_word_among_numbers_is_refused_with_the_ways_out(read, small_blocks, cells, before):
    content = table([*cells[:before], "unknown", *cells])
    with pytest.raises(FileError, match=f"line {before + 2}: column 2 .*'unknown'.*--category 2"):
        read(content)
    assert column(read(content, missing=["unknown"]))[before] is None
    assert column(read(content, category=["x"]))[before] == "unknown"


def test_a_few_numbers_beside_a_common_word_are_categories(read):
    assert read(table(["0", "1", "2", "3+"] * 9)).kinds["x"] == "string"


def test_booleans_are_read_in_any_case(read):
    assert column(read(table(["TRUE", "false", "True", ""]))) == [True, False, True, None]


def test_categories_lose_their_spaces_and_gaps_but_labels_keep_theirs(read):
    found = read("label,x,y\nNA, red ,1\nEU,,2\nNA,\xa0red,3\nEU, ?,4\n")
    assert (column(found), found.labels) == (["red", None, "red", None], ["NA", "EU"] * 2)


@pytest.mark.parametrize(
    "pattern",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y"],
        *["%d %b %Y", "%d-%b-%y", "%B %d, %Y"],
    ],
)
@pytest.mark.parametrize("time", ["", " %H:%M", " %I:%M:%S %p"])
def test_dates_are_read_in_the_usual_spellings(read, pattern, time):
    dates = [datetime(2024, 2, day, *([15, 30] if time else [])) for day in (1, 13, 29)]
    assert column(read(table([date.strftime(pattern + time) for date in dates]))) == dates


def test_a_time_zone_is_taken_into_account(read):
    cells = ["2024-02-01T10:00:00+02:00", "2024-02-01T08:00:00.123456789Z"]
    assert column(read(table(cells))) == [
        datetime(2024, 2, 1, 8),
        datetime(2024, 2, 1, 8, 0, 0, 123456),
    ]


def test_the_order_of_day_and_month_is_never_guessed(read, small_blocks):
    cells, first = ["01/02/2024"] * 99, datetime(2024, 2, 1)
    with pytest.raises(FileError, match=r"column 2 .*--dates"):
        read(table(cells))
    assert column(read(table(cells), dates="month-first"))[0] == datetime(2024, 1, 2)
    trained = read(table([*cells, "13/02/2024"]))
    assert column(trained)[0] == column(read(table(cells), after=trained))[0] == first


def test_a_day_that_does_not_exist_is_refused(read):
    with pytest.raises(FileError, match=r"line 4: .*'2024-13-45', which is not a date"):
        read(table(["2024-01-01", "2024-01-02", "2024-13-45"]))


@pytest.mark.parametrize(("cell", "value"), [("1.5", 1.5), ("red", "red"), ("", None)])
def test_a_column_that_starts_with_gaps_takes_its_kind_from_later_rows(
    read, small_blocks, cell, value
):
    assert column(read(table([""] * 300 + [cell] * 3))) == [None] * 300 + [value] * 3


def test_a_later_file_is_read_by_the_models_kinds(read):
    trained = read(table(["007", "A1", "B2"] * 3))
    assert column(read(table(["007", "12"]), after=trained)) == ["007", "12"]


@pytest.mark.parametrize("form", ["1.{}.10", "{} Okt 2024", "40-{}-50", "10000000000000000{}"])
def test_what_only_looks_like_a_date_or_a_number_stays_as_written(read, form):
    cells = [form.format(i) for i in (1, 2, 3)]
    assert column(read(table(cells))) == cells


def test_serial_numbers_where_a_model_had_dates_are_refused_with_their_line(read):
    with pytest.raises(FileError, match=r"line 2: .*'45188', which is not a date"):
        read(table(["45188", "45189"]), after=read(table(["2024-01-01", "2024-01-02"])))


def test_a_late_comma_is_not_guessed_at(read, small_blocks):
    with pytest.raises(FileError, match=r"line 202: .*'1,250'.*--decimal"):
        read(table(["7"] * 200 + ["1,250"], ";"))


def test_a_models_decimal_comma_holds_between_commas_too(read):
    assert column(read(table(["1,250"]), after=read(table(["0,5", "2"])))) == [1.25]


@pytest.mark.parametrize("row", ["{},1,{}\n", '{{"x": {}, "z": 1, "label": {}}}\n'])
def test_a_number_that_marks_a_gap_does_so_in_any_spelling(read, row):
    rows = "".join(row.format(x, i % 2) for i, x in enumerate(["-999", "-999.0", "2.5"]))
    found = read("x,z,label\n" * ("x" not in row) + rows, missing=["-999"])
    assert [x for x, _ in found.features] == [None, None, 2.5]


def test_a_point_that_may_mark_thousands_is_refused_however_late(read, small_blocks):
    start = "x;z;label\n" + "1;2;a\n3;4;b\n" * 100
    with pytest.raises(FileError, match=r"line 202: '1\.500' .* may have decimals or thousands"):
        read(start + "1.500;2;a\n")
    assert read(start + "1.500;2;a\n", decimal=",").features[-1] == [1500, 2]
    assert read(start + "1.5;2;a\n").features[-1] == [1.5, 2]
