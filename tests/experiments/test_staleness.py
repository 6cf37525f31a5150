"""Stored results outlive a new setting, and are never passed off under a new default."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from demoner.experiments.cells import Cell
from demoner.icl.settings import IclSettings
from demoner.settings import Settings
from tests.helpers import FIXTURES, ROOT, TINY


def edit_records(folder, change):
    for path in folder.glob("cells/*.json"):
        record = json.loads(path.read_text())
        change(record)
        path.write_text(json.dumps(record))


@pytest.fixture
def experiment(cli, write):
    def run(**grid):
        grid |= {"encoder": TINY, "epochs": 1, "test_limit": 5}
        return cli("experiment", write(yaml.safe_dump(grid), "grid.yaml"), "--output", "out")

    return run


def test_a_record_from_before_a_setting_existed_stays_valid(experiment, tmp_path):
    experiment(seed=1)
    edit_records(tmp_path / "out", lambda record: record["settings"].pop("outside_bias"))
    done = experiment(seed=[1, 2])
    assert "1 done, 1 to run" in done.err
    assert len((tmp_path / "out" / "report.csv").read_text().splitlines()) == 2


def test_a_record_under_an_old_default_serves_only_the_cell_that_asks_for_it(experiment, tmp_path):
    experiment()
    edit_records(tmp_path / "out", lambda record: record["settings"].update(margin=1.0))
    assert "1 done, 0 to run" in experiment(margin=1).err
    assert "0 done, 1 to run" in experiment().err
    assert "2 done, 0 to run" in experiment(margin=[1, 3]).err


def test_every_new_setting_states_its_neutral_value():
    records = [json.loads(path.read_text()) for path in FIXTURES.glob("experiment-v1/cells/*")]
    first = {key for record in records for key in record["settings"]}
    model = json.loads((FIXTURES / "models" / "v2-listed" / "demoner.json").read_text())
    first |= model["settings"].keys()
    fields = Settings.model_fields | IclSettings.model_fields
    for name in (Cell.of({}).stored | Cell.of({"llm": "any"}).stored).keys() - first:
        assert "neutral" in fields[name].json_schema_extra, name


def test_a_changed_default_marks_its_tables_as_stale(tmp_path):
    for part in ("benchmarks", "configs", "docs"):
        shutil.copytree(ROOT / part, tmp_path / part)
    grids = tmp_path / "benchmarks" / "results" / "grids"
    edit_records(grids, lambda record: record["settings"].update(warmup=0.2))
    command = [sys.executable, tmp_path / "benchmarks" / "tables.py"]
    assert subprocess.run([*command, "--check"], capture_output=True).returncode == 1
    subprocess.run(command, check=True)
    page = (tmp_path / "docs" / "results.md").read_text("utf-8")
    assert "**Stale:** measured when the defaults had warmup=0.2" in page
