"""Other people's systems and protocols."""

import csv
import json

import pytest

from demoner.evaluation.novelty import novelty_figures
from tests.helpers import EXAMPLE, ROOT, TINY, sentence
from tests.mock_server import TEST

GOLD = "Ada B-PER\nleft O\n\nOslo B-LOC\nslept O\n\nBo B-PER\nran O\n"


def rows(tmp_path):
    with (tmp_path / "out" / "report.csv").open(newline="") as file:
        return {row["method"]: row for row in csv.DictReader(file)}


def test_another_system_is_scored_and_paired_by_sample(experiment, write, tmp_path):
    write(GOLD, "gold.conll")
    write(GOLD.replace("B-LOC", "O"), "rival_1.conll")
    write("Ada/B-PER left/O\nOslo/O slept/O\nBo/O ran/O\n", "rival_2.conll")
    grid = {"train": str(EXAMPLE / "train.conll"), "test": "gold.conll", "size": 20}
    rival = {"system": "Rival", "predictions": "rival_{sample}.conll"}
    grid |= {"sample": [1, 2], "rows": [{"strategy": "none"}, rival]}
    assert experiment(**grid).code == 0
    found = rows(tmp_path)["Rival"]
    assert (found["baseline"], found["pairs"]) == ("none", "2") and found["difference_low"]
    assert float(found["f1"]) == pytest.approx((0.8 + 0.5) / 2)
    write(GOLD.replace("B-PER", "O"), "rival_2.conll")
    assert "3 done, 1 to run" in experiment(**grid).err
    write(GOLD.replace("Oslo", "Rome"), "rival_2.conll")
    assert experiment(**grid).refused("rival_2.conll", "differs")
    assert experiment(**grid | {"sample": 3}).refused("rival_3.conll")
    assert experiment(system="Rival").refused("no cell has predictions")


def test_one_table_has_a_tagger_an_llm_and_another_system(cli, experiment, write, server, tmp_path):
    grid = {"train": str(EXAMPLE / "train.conll"), "test": str(write(TEST)), "test_limit": 1}
    ours = [{"strategy": "none"}, {"llm": "m", "base_url": server.url}]
    assert "Cut off" in experiment(**grid, rows=ours).out
    (scored,) = tmp_path.glob("out/predictions/test_*")
    files = [{"system": "Some", "predictions": str(scored)}, {"predictions": "data.txt"}]
    assert experiment(**grid, rows=ours + files).code == 0
    found = rows(tmp_path)
    assert list(found) == ["none", "m: vanilla", "Some", "data.txt"]
    assert len({row["test_set"] for row in found.values()}) == 1
    for path in tmp_path.glob("out/cells/*"):
        record = json.loads(path.read_text())
        flags = [f"--{role}=out/{name}" for role, name in record["files"].items()]
        assert json.loads(cli("evaluate", *flags, "--json").out) == record["scores"]


def test_mentions_are_divided_by_whether_training_showed_them():
    gold = sentence("[ADA|PER] met [Bo|PER] in [Oslo|LOC] today").entities
    found = sentence("[ADA|PER] met [Bo|PER] in Oslo [today|LOC]").entities
    assert novelty_figures([sentence("[Ada|ORG] left")], [gold], [found]) == {
        "seen_entities": 1,
        "seen_f1": 1,
        "unseen_entities": 2,
        "unseen_f1": 0.5,
    }
    assert novelty_figures([], [gold], [found])["seen_f1"] is None


def shipped(cli, name, *settings):
    flags = [f"--set={item}" for item in (f"encoder={TINY}", "epochs=1", "rounds=1", *settings)]
    grid = ROOT / "configs" / "experiments" / f"{name}.yaml"
    return cli("experiment", grid, "--data", "clone", "--output", "out", *flags)


def test_huangs_splits_run_as_they_are_cloned(cli, tmp_path):
    (folder := tmp_path / "clone" / "WNUT17").mkdir(parents=True)
    for name in ("few_shot_5_0", "few_shot_5_1", "train", "test"):
        (folder / f"{name}.words").write_text(f"Ada King wrote {name}\nIn Oslo {name}\n")
        (folder / f"{name}.ner").write_text("B-person I-person O O\nO B-location O\n")
    assert shipped(cli, "huang", "sample=[0,1]").code == 0
    assert [row["pairs"] for row in rows(tmp_path).values()] == ["", "2", "2"]


def test_crossners_layout_runs_as_it_is_cloned(cli, tmp_path):
    (folder := tmp_path / "clone" / "ai").mkdir(parents=True)
    for name in ("train", "dev", "test"):
        (folder / f"{name}.txt").write_text(f"LISP\tB-programlang\n{name}\tO\n\n")
    assert shipped(cli, "crossner", "corpus=ai", "seed=42").code == 0
    assert {row["corpus"] for row in rows(tmp_path).values()} == {"ai"}


def test_words_and_tags_that_do_not_match_are_refused_by_line(cli, write):
    write("Ada left\r\n\r\nIn Oslo\r\n", "a.words")
    assert cli("convert", "a.words").refused("a.ner")
    write("B-PER O\n\nO B-LOC\n\n", "a.ner")
    assert cli("convert", "a.words").out == cli("convert", "a.ner").out != ""
    write("B-PER O\n", "a.ner")
    assert cli("convert", "a.words").refused("line 3", "2 words in a.words but 0 tags")
