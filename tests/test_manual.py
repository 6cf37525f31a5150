"""The manual's examples, run as they are written.

A folder wins over a model of the same name on the Hub, so small models stand in for the large
ones. Set DEMONER_REAL_MODELS=1 to do without them.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import transformers

from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.templates import TEMPLATES
from demoner.io.readers.formats import FORMATS, Format
from tests.helpers import EXAMPLE, ROOT, TINY

# The other pages' commands need the corpora.
PAGES = ["README.md"] + [
    f"docs/{path.name}"
    for path in sorted(ROOT.glob("docs/*.md"))
    if path.stem not in ("results", "speed", "reproductions")
]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Commands that install, start other processes or read the corpora.
RUN_ELSEWHERE = re.compile(r"^(pip|make|accelerate|curl|demoner (serve|label)) | data/")


def examples(page):
    for language, block in BLOCK.findall((ROOT / page).read_text("utf-8")):
        if language == "python":
            yield language, block
        else:
            lines = block.replace("\\\n", "").splitlines()
            yield from ((language, line) for line in lines if not RUN_ELSEWHERE.search(line))


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_in")
    model = transformers.AutoModelForPreTraining.from_pretrained(TINY, num_hidden_layers=1)
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(folder)
    return folder


@pytest.fixture
def clone(tmp_path, stand_in, monkeypatch):
    """What the examples find in a clone, and the reader's own two files."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.copytree(EXAMPLE, tmp_path / "demoner" / "example")
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    for name in ("train.conll", "test.conll"):
        shutil.copy(EXAMPLE / name, tmp_path)
    (tmp_path / "terms.tsv").write_text("Charles Babbage\tPER\n")
    if not os.environ.get("DEMONER_REAL_MODELS"):
        monkeypatch.setattr("demoner.training.student.ENGLISH", TINY)
        for name in ("bert-base-cased", "dslim/bert-base-NER", "bert-base-multilingual-cased"):
            shutil.copytree(stand_in, tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))])
def test_the_examples_run(page, clone, cli, model):
    if not any(example.endswith("--output my-tagger") for _, example in examples(page)):
        shutil.copytree(model, clone / "my-tagger")
    for language, example in examples(page):
        if language == "python":
            exec(example, {"__name__": "example"})
            continue
        command, _, saved_in = example.partition(" > ")
        program, *arguments = shlex.split(command, comments=True)
        outcome = cli(*arguments)
        assert (program, outcome.code) == ("demoner", 0), f"{example}\n{outcome.err}"
        if saved_in:
            Path(saved_in).write_text(outcome.out, "utf-8")


def test_the_contributing_guides_examples_work_once_they_are_in_their_tables(
    cli, write, monkeypatch
):
    made = {}
    for _, example in examples("CONTRIBUTING.md"):
        exec(example, made)
    monkeypatch.setitem(STRATEGIES, "shortest", made["Shortest"]())
    monkeypatch.setitem(TEMPLATES, "types", made["types_only"])
    monkeypatch.setitem(FORMATS, "slashes", Format("word/tag", made["recognises"], made["read"]))
    data = write("Ada/B-PER left/O Oslo/B-LOC\nIn/O Rome/B-LOC\n")
    flags = ["--strategy", "shortest", "--template", "types", "--format", "slashes"]
    assert cli("demos", "--train", data, "--encoder", TINY, *flags).out == "location\n"


@pytest.mark.parametrize(
    "page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda p: p.name
)
def test_every_link_within_the_manual_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
