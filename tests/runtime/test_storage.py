import subprocess
import sys

import pytest

from demoner.runtime.storage import atomic_file, atomic_folder, clear_leftovers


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


KILLED = """
import os, sys
from pathlib import Path
from demoner.runtime.storage import atomic_folder
rename = Path.rename
def dying(path, target):
    rename(path, target)
    os._exit(9)
Path.rename = dying
with atomic_folder(Path(sys.argv[1]), replace=True) as draft:
    (draft / "new").write_text("half")
"""


def test_what_a_kill_left_is_cleared_and_the_old_folder_comes_back(tmp_path):
    target = tmp_path / "model"
    target.mkdir()
    (target / "old").write_text("kept")
    assert subprocess.run([sys.executable, "-c", KILLED, target]).returncode == 9
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".old", ".partial"]
    clear_leftovers(target)
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "old"]


def test_only_our_abandoned_drafts_are_cleared(write, tmp_path):
    write("", ".page.99999999-0123abcd.partial"), write("mine", ".page.0123abcd.partial")
    with atomic_file(tmp_path / "page") as first, atomic_file(tmp_path / "page") as second:
        first.write_text("first"), second.write_text("second")
        clear_leftovers(tmp_path / "page")
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["first", "mine"]
