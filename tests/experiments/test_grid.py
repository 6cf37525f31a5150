import shutil

import pytest

from demoner.experiments.corpora import Corpora
from demoner.experiments.grid import read_grid
from tests.helpers import EXAMPLE, ROOT, TINY

PATTERNS = ("configs/quick.yaml", "configs/experiments/**/*.yaml", "benchmarks/grids/*.yaml")
GRIDS = [path for pattern in PATTERNS for path in sorted(ROOT.glob(pattern))]
# Each grid's cells, as the product of its rows, data and runs.
COUNTS = {
    "configs/quick": 4,
    "experiments/both_papers": 7 * 3,
    "experiments/crossner": 5 * 3 * 5,
    "experiments/huang": 3 * 10,
    "demonstration/figure4": 4 * 5 * 15,
    "demonstration/protocol": 6 * 15,
    "demonstration/table2": 14 * 6 * 15,
    "demonstration/table3": 14 * 4 * 15,
    "demonstration/table4": 8 * 12 * 15,
    "lsp/figure2": 5 * 6 * 3,
    "lsp/figure3": 5 * 6 * 3,
    "lsp/figure5": 5 * 6 * 3,
    "lsp/figure6": 6 * 6 * 3,
    "lsp/figure7": 5 * 24 * 3,
    "lsp/figure8": 5 * 24 * 3,
    "lsp/figure9": 5 * 24 * 3,
    "lsp/figure10": 6 * 24 * 3,
    "lsp/protocol": 24 * 3,
    "lsp/table1": 6 * 8 * 3,
    "lsp/table2": 12 * 4 * 3,
    "lsp/table3": 12 * 4 * 3,
    "lsp/table4": 21 * 8 * 3,
    "lsp/table5": 4 * 24 * 3,
    "lsp/table6": 6 * 3,
    "lsp/table8": 12 * 4 * 3,
    "lsp/table9": 3 * 8 * 3,
    "grids/adaptation": 2 * 2 * 3,
    "grids/chinese": 2,
    "grids/base_strategies": 3 * 4,
    "grids/crossner": 3 * 2,
    "grids/headline": 3 * 5 * 4,
    "grids/protocol": 3 * 3,
    "grids/raw_text": 3 * 3 * 3,
    "grids/recipe": 12 * 3,
    "grids/related": 3 * 3,
    "grids/search": 3,
    "grids/sizes": 2 * 6 * 3,
    "grids/strategies": 9 * 3,
    "grids/terms": 3 * 4,
    "grids/with_flair": 3,
}


@pytest.fixture
def grid(write):
    return lambda text, **overrides: read_grid(write(text, "grid.yaml"), overrides)


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data" / "news"
    folder.mkdir(parents=True)
    shutil.copy(EXAMPLE / "train.conll", folder / "train_25_42.txt")
    shutil.copy(EXAMPLE / "test.conll", folder / "test.txt")
    both = [(EXAMPLE / f"{name}.conll").read_text() for name in ("train", "dev")]
    (folder / "train_all.txt").write_text("\n".join(both))
    return folder.parent


@pytest.mark.parametrize("path", GRIDS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_shipped_grid_passes_a_dry_run_with_no_corpus(cli, tmp_path, path, monkeypatch):
    monkeypatch.setattr("demoner.cli.experiment._estimate", lambda *_: None)  # It loads bert-base.
    done = cli("experiment", path, "--output", "out", "--dry-run")
    *cells, total = done.out.splitlines()
    assert done.code == 0 and not done.err and not (tmp_path / "out").exists()
    assert total == f"{len(set(cells)):,} cells"
    assert len(cells) == COUNTS[f"{path.parent.name}/{path.stem}"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("stratgy: none", ["stratgy", "'strategy'"]),
        ("strategy: [none, poplar]", ["poplar", "mean 'popular'"]),
        ("strategy: none\ntemplate: lexicl", ["mean 'lexical'"]),
        ("rows:\n- recipe: papr", ["mean 'paper'"]),
        ("llm: m\nmethod: [vanilla, lps]", ["lps", "lsp"]),
        ("rows:\n- sed: 1", ["mean 'seed'"]),
        ("source: {corpus: example, epoch: 1}", ["mean 'epochs'"]),
        ("corpus: {name: example, papr_filter: true}", ["mean 'paper_filter'"]),
        ("baseline: {strategy: nne}", ["mean 'none'"]),
        ("corpus: exmple", ["mean 'example'"]),
        ("corpus: example\ntest: tst.conll", ["mean 'test.conll'"]),
        ("size: [25, 0]", ["size cannot be 0"]),
        ("seed: []", ["empty list"]),
        ("method: lsp", ["no cell has an llm"]),
        ("llm: m\nepochs: 2", ["every cell has an llm"]),
        ("rows: {strategy: none}", ["rows must be a list"]),
        ("config: grid.yaml", ["includes itself"]),
        ("seed: [1\nsize: 2", ["grid.yaml, line 2"]),
        ("strategy: sbert\ntemplate: no-context", ["every cell is impossible"]),
    ],
)
def test_a_mistake_is_refused_before_any_cell_runs(cli, write, tmp_path, text, words):
    assert cli("experiment", write(text, "grid.yaml"), "--output", "out").refused(*words)
    assert not (tmp_path / "out").exists()


def test_impossible_cells_are_listed_and_equal_ones_merged(cli, write):
    text = "strategy: [none, sbert]\ntemplate: [context, no-context]\nshots: [1, 2]"
    text += f"\nencoder: {TINY}"
    done = cli("experiment", write(text, "grid.yaml"), "--dry-run")
    assert done.out.splitlines()[-1] == "2 cells, 1 left out"
    assert f"strategy=sbert template=no-context encoder={TINY}: sbert retrieves" in done.err


def test_what_the_data_cannot_give_is_left_out(cli, write, data):
    text = "corpus: news\nsize: [1, 25]\nstrategy: kshot\nshots: [1, 500]"
    text += f"\nencoder: {TINY}"
    done = cli("experiment", write(text, "grid.yaml"), "--data", data, "--dry-run")
    assert done.out.splitlines()[-1] == "1 cell, 3 left out"
    assert "cannot cover" in done.err and "500 shots need" in done.err


def test_flags_win_over_rows_and_rows_over_the_corpus_and_the_rest(grid, write):
    write("epochs: 1\nwarmup: 0.5\nbatch_size: 1\ntop_k: 1", "base.yaml")
    text = """
        config: base.yaml
        epochs: 2
        batch_size: 2
        corpus: [{name: a, epochs: 3, batch_size: 3}, b]
        rows: [{epochs: 4, seed: [1, 2]}]
    """
    (cell,) = grid(text, seed=5, corpus="a").cells
    expected = {"corpus": "a", "warmup": 0.5, "batch_size": 3, "epochs": 4, "seed": 5}
    assert cell.chosen == expected | {"strategy": "none", "base": "auto"}


def test_stating_a_default_makes_no_other_cell(grid):
    plain, stated = grid("seed: 1"), grid("seed: 1\nrecipe: fast\nwarmup: 1e-1\nthreads: 1")
    assert plain.cells[0].name == stated.cells[0].name


def test_a_published_sample_is_read_and_any_other_is_drawn(grid, data):
    corpora = Corpora(data)
    cells = grid("corpus: news\nsize: 25\nsample: [42, 1, 2]").cells
    parts = [corpora.parts(cell)["train"] for cell in cells]
    assert [part.origin for part in parts] == ["train_25_42.txt", *["drawn from train_all.txt"] * 2]
    assert {len(part.sentences) for part in parts} == {25} and len({p.hash for p in parts}) == 3
    assert Corpora(data).parts(cells[1])["train"].hash == parts[1].hash


def test_one_file_is_divided_between_training_and_test(grid, data):
    (cell,) = grid("train: news/test.txt\ntest: news/test.txt\ntest_limit: 10").cells
    parts = Corpora(data).parts(cell)
    train, test = ({item.text for item in parts[role].sentences} for role in ("train", "test"))
    assert len(test) == 10 and train and not train & test


def test_a_cell_names_the_base_only_where_it_uses_one(grid):
    rows = "[{}, {base: none}, {encoder: roberta-base}, {recipe: paper}, {source: a/b}]"
    cells = grid(f"corpus: example\nrows: {rows}").cells
    assert [cell.chosen.get("base") for cell in cells] == ["auto", None, None, None, None]
