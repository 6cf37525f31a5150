import json
import re
import shutil
import subprocess
import sys
import time

import pytest
import yaml

import demoner
from tests.experiments.conftest import QUICK
from tests.helpers import EXAMPLE, TINY
from tests.mock_server import KEY, TEST
from tests.processes import on_two_processes


def stored(folder):
    return {path.name: path.read_text() for path in folder.glob("out/cells/*.json")}


def records(folder):
    return [json.loads(text) for text in stored(folder).values()]


def test_a_cell_scores_as_the_same_training_does(experiment, tmp_path):
    settings = {"learning_rate": 1e-3, "epochs": 3, "seed": 7, "label_map": "PER=P,*=OTHER"}
    done = experiment(**settings)
    (record,) = records(tmp_path)
    assert done.code == 0 and "time left" in done.err and "none" in done.out
    assert record["scores"] == demoner.train(**QUICK | settings).metrics["test"]
    assert record["scores"]["f1"] > 0 and set(record["scores"]["per_type"]) == {"P", "OTHER"}
    assert record["data"]["test"]["records"] == 20 and record["versions"]["torch"]
    assert not list(tmp_path.rglob("*.safetensors"))
    assert "<svg" in (tmp_path / "out" / "report.html").read_text()


def test_only_what_is_missing_or_changed_runs_again(experiment, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "mine")
    experiment(corpus="mine", seed=1)
    first = stored(tmp_path)
    assert "1 done, 1 to run" in experiment(corpus="mine", seed=[1, 2]).err
    assert first.items() < stored(tmp_path).items()
    with (tmp_path / "mine" / "train.conll").open("a") as file:
        file.write("\nOslo\tB-LOC\n")
    assert "0 done, 1 to run" in experiment(corpus="mine", seed=1).err
    assert [path.read_text() for path in tmp_path.glob("out/replaced/*")] == [*first.values()]


def test_a_failed_cell_is_recorded_and_tried_again_while_the_rest_go_on(experiment, tmp_path):
    (tmp_path / "late").mkdir()
    done = experiment(encoder=["late", TINY])
    assert done.code == 1 and "Failed cells" in done.out and "1 cell failed" in done.err
    assert sorted(record["status"] for record in records(tmp_path)) == ["done", "failed"]
    assert "1 done, 1 to run" in experiment(encoder=["late", TINY]).err


def test_a_source_is_trained_once_and_models_are_kept_if_asked(experiment, tmp_path):
    source = {"corpus": "example", "epochs": 1, "threads": 1}
    assert experiment(source=source, seed=[1, 2]).err.count("training the source") == 1
    done = experiment("--keep-models", source=source, seed=3)
    assert done.code == 0 and "training the source" not in done.err
    (_,), (kept,) = tmp_path.glob("out/sources/*"), tmp_path.glob("out/models/*")
    assert json.loads((kept / "demoner.json").read_text())["settings"]["source"] == "<folder>"
    assert demoner.Tagger.from_pretrained(kept).metrics["test"]["sentences"] == 20


def test_taggers_and_prompts_share_their_test_sentences(experiment, write, server, tmp_path):
    url = server.url.replace("//", "//user:hidden@")
    rows = [{"strategy": "none"}, {"llm": "m", "base_url": url, "method": ["vanilla", "lsp"]}]
    done = experiment(train=str(EXAMPLE / "train.conll"), test=str(write(TEST)), rows=rows)
    assert done.code == 0 and "m: lsp" in done.out
    assert len({record["data"]["test"]["hash"] for record in records(tmp_path)}) == 1
    prompts = [record for record in records(tmp_path) if record["kind"] == "prompt"]
    assert [record["scores"]["f1"] for record in prompts] == [1, 1]
    assert not any(KEY in text or "hidden" in text for text in stored(tmp_path).values())


def test_a_folder_of_other_files_is_left_alone(experiment, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "report.html").write_text("mine")
    assert experiment().refused("holds files but no experiment")
    assert (tmp_path / "out" / "report.html").read_text() == "mine"


def test_a_killed_grid_loses_no_finished_cell_and_repeats_none(experiment, write, tmp_path):
    seeds = list(range(6))
    path = write(yaml.safe_dump(QUICK | {"seed": seeds}), "grid.yaml")
    command = [sys.executable, "-m", "demoner", "experiment", path, "--output", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        try:
            while len(stored(tmp_path)) < 2:
                assert process.poll() is None
                time.sleep(0.01)
        finally:
            process.kill()
    finished = stored(tmp_path)
    done = experiment(seed=seeds)
    assert done.code == 0 and done.err.count("time left") == 6 - len(finished) > 0
    assert finished.items() < stored(tmp_path).items()
    assert sorted(record["settings"]["seed"] for record in records(tmp_path)) == seeds


def test_two_processes_finish_each_cell_once(write, tmp_path, capfd):
    path = write(yaml.safe_dump(QUICK | {"seed": [1, 2, 3]}), "grid.yaml")
    first, second = on_two_processes(tmp_path, ["experiment", str(path), "--output", "out"])
    assert "Wrote report.html" in first and "Wrote" not in second
    assert capfd.readouterr().err.count("time left") == 2  # The first process's share.
    assert sorted(record["settings"]["seed"] for record in records(tmp_path)) == [1, 2, 3]
    assert not (
        tmp_path / "out" / "replaced"
    ).exists()  # Where a second result would put the first.


def test_a_cell_trains_with_its_terms_and_runs_again_when_they_change(experiment, write, tmp_path):
    write("the\tORG\n", "terms.tsv")
    assert experiment(terms=[None, str(tmp_path / "terms.tsv")]).code == 0
    assert len({record["scores"]["precision"] for record in records(tmp_path)}) == 2
    write("Ada\tPER\n", "terms.tsv")
    assert "1 done, 1 to run" in experiment(terms=[None, str(tmp_path / "terms.tsv")]).err


def test_a_dry_run_estimates_what_is_left(experiment, tmp_path):
    def disk(*flags):
        said = experiment("--dry-run", *flags, seed=[1, 2]).err
        return re.search(
            r"for the (\d) cells? to run: \d\d:\d\d .* ([\d.]+)(.B) of disk", said
        ).groups()

    assert disk()[::2] == ("2", "kB") and not (tmp_path / "out").exists()
    cells, megabytes, unit = disk("--keep-models")
    experiment("--keep-models", seed=1)
    kept = sum(path.stat().st_size for path in tmp_path.glob("out/models/*/*"))
    assert (cells, unit, float(megabytes) * 1e6) == ("2", "MB", pytest.approx(2 * kept, rel=0.1))
    assert disk()[0] == "1"
    assert "no estimate" in experiment("--dry-run", encoder="./absent").err
