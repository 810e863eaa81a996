import os
import stat

import pytest

import perceptron
from perceptron import Perceptron
from perceptron._common import archive

MODEL = Perceptron().fit([[0], [1]], [0, 1])
both_ways = pytest.mark.parametrize("write", [archive.check_writable, MODEL.save])


@both_ways
def test_a_read_only_file_is_refused_and_kept(tmp_path, write):
    path = tmp_path / "model"
    path.write_text("precious")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=r"read-only.*model"):
        write(path)
    assert path.read_text() == "precious"
    assert os.listdir(tmp_path) == ["model"]


@both_ways
def test_a_path_that_cannot_be_a_file_is_refused_by_its_name(tmp_path, write):
    with pytest.raises(FileNotFoundError, match=r"absent.*model'"):
        write(tmp_path / "absent" / "model")
    for path in (tmp_path, f"{tmp_path}/new/", ""):
        with pytest.raises(ValueError, match="not a regular file"):
            write(path)
    assert os.listdir(tmp_path) == []


@both_ways
def test_an_unwritable_folder_is_tried_once(tmp_path, monkeypatch, write):
    attempts = []

    def refuse(name, mode):  # as Windows does, while os.access says that the folder is writable
        attempts.append(name)
        raise PermissionError(13, "Permission denied", name)

    monkeypatch.setattr(archive, "open", refuse, raising=False)
    with pytest.raises(PermissionError, match="model'"):
        write(tmp_path / "model")
    assert len(attempts) == 1


def test_checking_changes_nothing(tmp_path):
    (tmp_path / "old").write_text("precious")
    archive.check_writable(tmp_path / "old")
    archive.check_writable(tmp_path / "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old": "precious"}


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_root_leaves_a_file_to_its_owner(tmp_path):
    path = tmp_path / "model"
    path.touch(0o640)
    os.chown(path, 1234, 5678)
    MODEL.save(path)
    found = path.stat()
    assert (found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)) == (1234, 5678, 0o640)
    assert perceptron.load(path).predict([[1]]) == [1]


def test_load_refuses_another_kind_than_the_one_asked_for(tmp_path):
    MODEL.save(tmp_path / "model")
    assert perceptron.load(tmp_path / "model", Perceptron).predict([[1]]) == [1]
    with pytest.raises(ValueError, match="model holds a Perceptron, not a TextClassifier"):
        perceptron.load(tmp_path / "model", perceptron.TextClassifier)
