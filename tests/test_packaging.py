import inspect
import operator
import os
import re
import shutil
import subprocess
import sys

import pytest

import demoner
from tests.helpers import FIXTURES, ROOT, TINY
from tests.servers import call, running

IN_SPACY = """
import sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("demoner", config={"model": sys.argv[1]})
print(nlp("Ada King left").ents[0])
"""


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
    if route == "wheel":
        named = ["predict", "--types", "person", "--text", "They met Ada King."]
        assert '"text": "Ada King"' in run(site / "bin" / "demoner", *named, **outside)
        export = shutil.copytree(FIXTURES / "models" / "export-v1", tmp_path / "export")
        assert run(sys.executable, "-c", IN_SPACY, export, **outside) == "Ada King\n"
        program, place = [site / "bin" / "demoner"], {"cwd": tmp_path, "PYTHONPATH": str(site)}
        with running("serve", "--model", export, program=program, **place) as server:
            assert "<textarea" in call(server.url)[1]
            assert call(f"{server.url}/entities", {"texts": ["Ada King left"]})[1]["entities"][0]


def documented():
    """Each name in the manual's table of what is public, with its arguments if it shows any."""
    page = (ROOT / "docs" / "reference" / "python.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| (`.*?) \|", page)
    return [found for row in rows for found in re.findall(r"`([\w.]+)(?:\((.*?)\))?`", row)]


def test_the_public_names_are_the_manuals():
    assert {name.partition(".")[0] for name, _ in documented()} == set(demoner.__all__)


@pytest.mark.parametrize(("name", "arguments"), documented())
def test_each_public_name_takes_the_arguments_that_the_manual_shows(name, arguments):
    found = operator.attrgetter(name)(demoner)
    if arguments:
        taken = [name for name in inspect.signature(found).parameters if name != "self"]
        assert taken == re.findall(r"(?:^|, )\**(\w+)", arguments)
    else:
        assert isinstance(found, type | property)
