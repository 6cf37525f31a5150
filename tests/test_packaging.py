import os
import shutil
import subprocess
import sys

import pytest

import demoner
from tests.helpers import ROOT, TINY


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_outside_the_checkout_it_trains(route, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT / "demoner", source / "demoner", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", cwd=source)
        (package,) = (source / "dist").glob("*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
            run("git", *arguments, cwd=source)
        package = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package)
    shutil.rmtree(source)

    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert str(site) in run(
        sys.executable, "-c", "import demoner; print(demoner.__file__)", **outside
    )
    assert (site / "demoner/display/templates/page.html").is_file()
    printed = run(site / "bin" / "demoner", "train", "--encoder", TINY, "--epochs", "1", **outside)
    assert "Saved the model" in printed


def test_the_public_names():
    names = [
        "DemonerError",
        "Demonstration",
        "Entity",
        "LLMTagger",
        "Sentence",
        "Span",
        "Tagger",
        "train",
    ]
    assert demoner.__all__ == names
    assert all(callable(getattr(demoner, name)) for name in names)
