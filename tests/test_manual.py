"""The manual's examples, run as they are written, and its links and figures.

A folder wins over a model of the same name on the Hub, so small models stand in for the large
ones. Set DEMONER_REAL_MODELS=1 to do without them.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import transformers

import demoner
from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.templates import TEMPLATES
from demoner.evidence import EVIDENCE
from demoner.io.format_choice import Format
from demoner.io.labelled.formats import LABELLED_FORMATS
from demoner.model.heads import HEADS
from demoner.model.network import Network
from demoner.pretraining.run import pretrain
from demoner.pretraining.settings import PretrainSettings
from demoner.store import manifest
from demoner.training.stages import STAGES
from demoner.training.stages.calibration import Calibrating
from tests.helpers import EXAMPLE, FIXTURES, ROOT, TINY

PAGES = sorted(
    path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
)
NEED_THE_CORPORA = {f"docs/{name}.md" for name in ("corpora", "results", "speed", "reproductions")}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Commands that install or start other processes.
RUN_ELSEWHERE = re.compile(r"(pip|make|accelerate|curl|demoner (serve|label)) ")
# Commands that need no model, so that their output is the same on any machine.
EXACT = re.compile(r"demoner (check|convert|lsp|demos --train) ")
REAL_MODELS = bool(os.environ.get("DEMONER_REAL_MODELS"))
STORED = FIXTURES / "models" / "v3-cuts"


def read(page):
    return (ROOT / page).read_text("utf-8")


def examples(page):
    """Each example's language and code, and the output that the page shows under it, if any."""
    blocks = BLOCK.findall(read(page))
    for (language, block), following in zip(blocks, [*blocks[1:], ("", "")], strict=False):
        if language == "python":
            yield language, block, ""
        elif language == "sh":
            shown = following[1] if following[0] == "text" else ""
            for line in block.replace("\\\n", "").splitlines():
                if not RUN_ELSEWHERE.match(line):
                    yield language, line, shown


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_in")
    model = transformers.AutoModelForPreTraining.from_pretrained(TINY, num_hidden_layers=1)
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def stand_in_base(stand_in, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_in_base")
    given = {"train": EXAMPLE / "train.conll", "encoder": stand_in, "output": folder}
    pretrain(PretrainSettings(**given, steps=30, learning_rate=5e-3))
    return folder


@pytest.fixture
def clone(tmp_path, stand_in, stand_in_base, monkeypatch):
    """What the examples find in a clone, and the reader's own files."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    for name in ("train.conll", "dev.conll", "test.conll"):
        shutil.copy(EXAMPLE / name, tmp_path)
    (tmp_path / "terms.tsv").write_text("Babbage Hall\tLOC\n")
    if not REAL_MODELS:
        monkeypatch.setattr("demoner.training.distilling.student.ENGLISH", TINY)
        monkeypatch.setattr("demoner.base.description.SHIPPED", stand_in_base)
        for name in ("bert-base-cased", "dslim/bert-base-NER", "bert-base-multilingual-cased"):
            shutil.copytree(stand_in, tmp_path / name)
    return tmp_path


def made_smaller(example):
    smaller = example.replace("SmolLM2-360M", "SmolLM2-135M").replace("--limit 10", "--limit 2")
    smaller = re.sub(r"--steps \d+", "--steps 2", smaller)
    return re.sub(r"(max[-_]tokens[ =])\d+", r"\g<1>16", smaller)


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if page not in {*NEED_THE_CORPORA, "CONTRIBUTING.md"} and any(examples(page))
    ],
)
def test_the_examples_run(page, clone, cli, model):
    if not any(example.endswith("--output my-tagger") for _, example, _ in examples(page)):
        shutil.copytree(model, clone / "my-tagger")
    for language, example, shown in examples(page):
        if not REAL_MODELS:
            example = made_smaller(example)
        if language == "python":
            exec(example, {"__name__": "example"})
            continue
        command, _, saved_in = example.partition(" > ")
        program, *arguments = shlex.split(command, comments=True)
        outcome = cli(*arguments)
        assert (program, outcome.code) == ("demoner", 0), f"{example}\n{outcome.err}"
        if saved_in:
            Path(saved_in).write_text(outcome.out, "utf-8")
        if EXACT.match(command):
            printed = {line.rstrip() for line in outcome.out.splitlines()}
            assert set(shown.splitlines()) - {"..."} <= printed, example


@pytest.fixture(scope="module")
def guide():
    """What the examples in CONTRIBUTING.md define."""
    defined = {"Format": Format}
    for _, example, _ in examples("CONTRIBUTING.md"):
        exec(example, defined)
    return defined


@pytest.fixture
def add_line(guide, monkeypatch):
    """Put into a table the line that CONTRIBUTING.md shows for this key."""

    def add(table, key):
        (line,) = re.findall(rf'`("{key}": .*?,)`', read("CONTRIBUTING.md"))
        monkeypatch.setitem(table, key, eval(f"{{{line}}}", guide)[key])

    return add


def mentions(folder, text):
    return [entity.text for entity in demoner.Tagger.from_pretrained(folder).predict([text])[0]]


def test_the_guides_strategy_template_and_format(add_line, cli, write):
    add_line(STRATEGIES, "shortest")
    add_line(TEMPLATES, "types")
    add_line(LABELLED_FORMATS, "slashes")
    data = write("Ada/B-PER left/O Oslo/B-LOC\nIn/O Rome/B-LOC\n", "data.slashes")
    flags = ["--strategy", "shortest", "--template", "types"]
    outcome = cli("demos", "--train", data, "--encoder", TINY, *flags)
    assert outcome.out == "location\n"
    assert "read as word/tag" in cli("convert", data).err


def test_the_guides_evidence_is_weighed_stored_and_declared(add_line, guide, tmp_path):
    add_line(EVIDENCE, "stop_words")
    text = "Ada King left New York. Bo's home is Paris."
    assert "Bo" in mentions(STORED, text)
    tagger = demoner.Tagger.from_pretrained(STORED)
    tagger._model.predictor = tagger._model.predictor.with_evidence(guide["StopWords"](["Bo"]))
    tagger.save_pretrained(tmp_path / "model")
    assert "Bo" not in mentions(tmp_path / "model", text)
    assert manifest.read_manifest(tmp_path / "model").user_text["stop_words"] == "stop words"


def test_the_guides_stage_is_applied_before_the_tagger_is_saved(guide, stand_in, tmp_path):
    data = [{"tokens": ["Ada", "left", "Oslo"], "tags": ["B-PER", "O", "B-LOC"]}]
    STAGES.insert(STAGES.index(Calibrating), guide["RememberMentions"])
    try:
        demoner.train(train=data, encoder=stand_in, epochs=1, output=tmp_path / "model")
    finally:
        STAGES.remove(guide["RememberMentions"])
    (terms,) = demoner.Tagger.from_pretrained(tmp_path / "model")._model.predictor.terms
    assert terms.by_type == {"PER": ["Ada"], "LOC": ["Oslo"]}


def test_the_guides_head_is_stored_and_exported(add_line, cli):
    add_line(HEADS, "scaled")
    tagger = demoner.Tagger.from_pretrained(STORED, device="cpu")
    old = tagger._model.predictor.network
    network = Network(old.encoder, old.subwords, old.labels, head="scaled")
    network.head.start_from(old.head.weight, old.head.bias)
    network.crf.load_state_dict(old.crf.state_dict())
    tagger._model.predictor = replace(tagger._model.predictor, network=network)
    tagger.save_pretrained("model")
    assert manifest.read_manifest(Path("model")).head == "scaled"
    assert cli("export", "--model", "model", "--output", "export").code == 0
    text = "Ada King left New York."
    assert mentions("model", text) == mentions("export", text) == mentions(STORED, text) != []


def test_the_guides_part_of_the_manifest_is_stored_and_has_a_default(tmp_path, monkeypatch):
    (field,) = [code for _, code, _ in examples("CONTRIBUTING.md") if code.startswith("licence")]
    defined = {"__name__": __name__, "Manifest": manifest.Manifest}
    exec(f"class WithLicence(Manifest):\n    {field}", defined)
    monkeypatch.setattr(manifest, "Manifest", defined["WithLicence"])
    old = manifest.read_manifest(STORED)
    assert old.licence == "unknown"
    manifest.write_manifest(old.model_copy(update={"licence": "MIT"}), tmp_path)
    assert manifest.read_manifest(tmp_path).licence == "MIT"


def prose(page):
    return BLOCK.sub("", read(page))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES)
def test_every_link_within_the_manual_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        if anchor:
            assert anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    contents = read("README.md").partition("## Manual")[2]
    assert [page for page in PAGES if f"({page})" not in contents] == ["README.md"]


def test_every_decimal_figure_in_the_readme_names_its_record():
    without_marked = re.sub(r"[\d.,]+( \(stale\))?<!--=.*?-->", "", prose("README.md"))
    assert re.findall(r"(?<!Python )\b\d+\.\d+", without_marked) == []


def test_figures_follow_their_records(tmp_path):
    for part in ("benchmarks", "configs"):
        shutil.copytree(ROOT / part, tmp_path / part)
    results = tmp_path / "benchmarks" / "results"
    (results / "trial.json").write_text(json.dumps({"rate": {"a": 1000, "b": 2000.5}}))
    for path in results.glob("grids/cells/*.json"):
        cell = json.loads(path.read_text("utf-8"))
        cell["scores"]["f1"] = 0.5
        cell["settings"]["warmup"] = 0.2
        path.write_text(json.dumps(cell), "utf-8")
    mean = '<!--= record("trial", "rate.*") -->'
    row = '<!--= f1("sizes", corpus="conll", size=50, strategy="popular") -->'
    readme = tmp_path / "README.md"
    readme.write_text(f"A rate of 9.99{mean}, and F1 7{row}.")

    command = [sys.executable, tmp_path / "benchmarks" / "tables.py"]
    checked = subprocess.run([*command, "--check"], capture_output=True, text=True)
    assert checked.returncode == 1 and "out of date: README.md" in checked.stderr
    subprocess.run(command, check=True)
    assert readme.read_text() == f"A rate of 1,500.25{mean}, and F1 50 (stale){row}."


def test_every_benchmark_script_imports():
    scripts = sorted(path.stem for path in ROOT.glob("benchmarks/*.py"))
    command = [sys.executable, "-c", f"import {', '.join(scripts)}"]
    done = subprocess.run(command, cwd=ROOT / "benchmarks", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
