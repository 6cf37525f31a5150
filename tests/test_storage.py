import pytest

from demoner.storage import atomic_file, atomic_folder


def test_an_interrupted_folder_leaves_the_old_one_and_nothing_else(tmp_path):
    target = tmp_path / "model"
    target.mkdir()
    (target / "old").write_text("kept")
    with pytest.raises(KeyboardInterrupt), atomic_folder(target, replace=True) as draft:
        (draft / "new").write_text("half")
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "old"]


def test_a_folder_that_appears_meanwhile_is_not_replaced(tmp_path):
    target = tmp_path / "model"
    with pytest.raises(OSError), atomic_folder(target, replace=False):
        target.mkdir()
        (target / "theirs").write_text("kept")
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "theirs"]


def test_an_interrupted_file_leaves_the_old_one(write, tmp_path):
    target = write("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
