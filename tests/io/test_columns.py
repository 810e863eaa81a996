import pytest

from perceptron._io.source import FileError

MAIL = "id,Subject,body,kind\n1,hi there,lunch today?,ham\n2,win big,free money,spam\n3,re,ok,ham\n"
WINE = "acid,sugar,quality\n0.5,2,5\n0.7,3,6\n0.9,4,5\n"


def test_columns_go_by_name_in_any_case_or_by_number(read):
    rows = read(MAIL, label="KIND", text=["3", "subject"])
    assert rows.features == ["lunch today? hi there", "free money win big", "ok re"]
    assert "not used: column 1 ('id')" in rows.said
    assert read(WINE, label="3", ignore=["Acid"]).features == [[2], [3], [4]]


def test_the_repeating_column_beside_the_text_is_the_label(read):
    assert read(MAIL, text=["body"]).labels == ["ham", "spam", "ham"]
    assert read("good film\t1\nbad film\t0\nfine film\t1\n").labels == [1, 0, 1]


@pytest.mark.parametrize(
    ("content", "options", "fault"),
    [
        (WINE, {}, r"--label; found column 1 \('acid'\).*column 3 \('quality'\)"),
        (WINE, {"label": "grade"}, "no column 'grade'; found column 1"),
        (WINE, {"label": "0"}, "no column '0'"),
        (WINE, {"label": "3", "ignore": ["3"]}, "is the label"),
        (MAIL, {"label": "kind", "linear": True}, r"--linear needs numbers.*'Subject'.*'body'"),
        (MAIL, {"label": "kind", "label_separator": ","}, r"several labels.*--text"),
        (MAIL, {"label": "kind", "text": ["kind"]}, "both"),
        ("x,x,label\n1,2,a\n", {"ignore": ["x"]}, "same name"),
        ("1 1:1\n", {"label": "1"}, "no columns to name"),
    ],
)
def test_a_doubt_about_columns_is_refused_with_the_way_out(read, content, options, fault):
    with pytest.raises(FileError, match=fault):
        read(content, **options)


@pytest.mark.parametrize(
    "content",
    [
        "quality;extra;SUGAR;acid\n5;x;2;0,5\n",
        "sugar,acid\n2,0.5\n",
        "0.5,2,5\n",
        "0.5\t2\n",
        "acid,sugar,quality\n0.5,2,\n",
    ],
)
@pytest.mark.parametrize("linear", [False, True])
def test_a_model_finds_its_numbers_with_or_without_labels(read, content, linear):
    trained = read(WINE, label="quality", linear=linear)
    assert read(content, after=trained, need_labels=False).features == [[0.5, 2]]


@pytest.mark.parametrize(
    "content",
    [
        'body\n"so, yes"\n',
        'id,body\n7,"so, yes"\n',
        "New mail\n\nid\tbody\n7\tso, yes\n",
        "ham\tso, yes\n",
        "so, yes\n",
    ],
)
def test_a_model_finds_its_text_with_or_without_labels(read, content):
    trained = read(MAIL, text=["body"])
    assert read(content, after=trained, need_labels=False).features == ["so, yes"]


def test_text_and_label_may_change_places_without_a_header(read):
    trained = read("ham\tsee you\nspam\twin it\nham\tcall me\n")
    assert read("text,label\ngo on,spam\n", after=trained).features == ["go on"]
    assert read("go on\tspam\n", after=trained, need_labels=False).features == ["go on"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("acid,quality\n1,5\n", "needs a column named 'sugar'"),
        ("acid,sugar\n1,5\n", "--label"),
        ("1,2,3,4\n", "do not match the 3 columns"),
        ("1,,5\n", "column 2 has no finite number"),
        ("5 1:1 2:1\n", "trained on the table format"),
        ("__label__5 text\n", "the model takes numbers"),
    ],
)
def test_a_file_that_does_not_fit_the_model_is_refused(read, content, fault):
    with pytest.raises(FileError, match=fault):
        read(content, after=read(WINE, label="quality", linear=True))


def test_an_id_in_front_does_not_shift_the_features(read):
    trained, content = read(WINE, label="quality"), "101,0.5,2\n102,0.7,3\n"
    with pytest.raises(FileError, match=r"column 3 stands where the label did.*--ignore"):
        read(content, after=trained, need_labels=False)
    found = read(content, after=trained, need_labels=False, ignore=["1"])
    assert found.features == [[0.5, 2], [0.7, 3]]


@pytest.mark.parametrize(
    ("cells", "takes"),
    [
        (["a fine day", "so bad"], "text"),
        ([f"name{i}" for i in range(40)], "text"),
        (["red", "blue"], "table"),
        (["True", "False"], "table"),
        (["12.5%", "3%"], "table"),
        ([f"2024-01-{day:02}" for day in range(1, 29)], "table"),
    ],
)
def test_a_lone_column_is_text_only_if_it_holds_texts(read, cells, takes):
    rows = "".join(f"{i % 2},{cells[i % len(cells)]}\n" for i in range(40))
    assert read("label,x\n" + rows).takes == takes


def test_a_linear_model_gets_no_row_numbers(read):
    found = read("".join(f"{i + 1},{i % 7},{i // 15}\n" for i in range(30)), label="3", linear=True)
    assert found.features[8] == [1]
    assert "not used: column 1" in found.said


def test_a_label_column_splits_at_its_separator(read):
    trained = read('label,text\n"a| b",one two\nb,three\n,four\n', label_separator="|")
    assert trained.labels == [["a", "b"], ["b"], []]
    assert read("label,text\nb|c|b,five\n", after=trained).labels == [["b", "c"]]
