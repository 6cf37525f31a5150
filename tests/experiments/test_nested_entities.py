import json
import shutil

from demoner.experiments.grid import read_grid
from demoner.experiments.records import Results
from tests.helpers import FIXTURES, ROOT


def test_a_grid_scores_every_span_unless_it_says_flat(cli, write, tmp_path):
    for name in ("nested_gold.jsonl", "nested_pred.jsonl"):
        shutil.copy(FIXTURES / "inputs" / "labels" / name, tmp_path)
    grid = """
        train: nested_pred.jsonl
        test: nested_gold.jsonl
        predictions: nested_pred.jsonl
        flat: [false, true]
    """
    done = cli("experiment", write(grid, "grid.yaml"), "--output", "out")
    assert done.code == 0 and done.out.count("reduced to the outermost") == 1
    records = Results(tmp_path / "out").records()
    recall = {record["settings"]["flat"]: record["scores"]["recall"] for record in records}
    assert recall == {False: 0.5, True: 1}
    for record in records:
        files = [f"--{role}=out/{name}" for role, name in record["files"].items()]
        assert json.loads(cli("evaluate", *files, "--json").out) == record["scores"]


def test_the_papers_grids_flatten_only_their_nested_corpus():
    cells = read_grid(ROOT / "configs" / "experiments" / "lsp" / "table1.yaml", {}).cells
    assert {cell.stored["corpus"] for cell in cells if cell.stored["flat"]} == {"cmeee_v2"}
