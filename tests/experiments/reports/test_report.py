import csv
import json
import random
import shutil

import pytest
from scipy import stats

from demoner.evaluation.intervals import holm, paired_difference
from demoner.experiments.records import Results
from tests.helpers import FIXTURES

PAPER = {"corpus": "conll", "size": 25, "recipe": "paper", "paper_filter": True}


@pytest.mark.parametrize("seed", range(5))
def test_the_interval_is_scipys_over_the_means_of_samples(seed):
    generator = random.Random(seed)
    keys = [(sample, run) for sample in "abcd" for run in range(3)]
    ours, theirs = ({key: generator.random() for key in keys} for _ in range(2))
    means = [[sum(side[s, r] for r in range(3)) / 3 for s in "abcd"] for side in (ours, theirs)]
    found = paired_difference(ours | {("unpaired", 0): 9.0}, theirs)
    assert found.interval == pytest.approx(stats.ttest_rel(*means).confidence_interval())
    assert (found.pairs, found.p) == (12, pytest.approx(stats.ttest_rel(*means).pvalue))


def test_one_sample_pairs_its_seeds_and_one_pair_has_no_interval():
    found = paired_difference({("a", 1): 0.5, ("a", 2): 0.7}, {("a", 1): 0.4, ("a", 2): 0.4})
    assert found.interval == pytest.approx(
        stats.ttest_rel([0.5, 0.7], [0.4, 0.4]).confidence_interval()
    )
    assert paired_difference({("a", 1): 0.5}, {("a", 1): 0.4}).interval is None
    assert paired_difference({("a", 1): 0.5}, {("b", 1): 0.4}) is None


def test_each_row_is_compared_with_its_own_baseline(store, report):
    for recipe, base in (("fast", 0.7), ("paper", 0.4)):
        for sample, gain in ((1, 0.01), (2, 0.03)):
            store(base, size=25, sample=sample, recipe=recipe, strategy="none")
            store(base + gain, size=25, sample=sample, recipe=recipe)
    text, rows = report()
    rows = {row["method"]: row for row in rows}
    paper = rows["popular + context, recipe=paper"]
    assert (paper["baseline"], paper["runs"]) == ("none, recipe=paper", "2")
    assert float(paper["difference"]) == pytest.approx(0.02)
    assert "72.00 ± 1.41" in text and "-10.71 to +14.71" in text
    rows = {row["method"]: row for row in report("--baseline", "recipe=fast")[1]}
    assert float(rows["none, recipe=paper"]["difference"]) == pytest.approx(-0.3)


def test_different_test_sentences_are_never_averaged(store, report):
    store(0.2, seed=1)
    store(0.8, seed=2, test_hash="b" * 64)
    text, rows = report()
    assert sorted((row["runs"], row["f1"]) for row in rows) == [("1", "0.2"), ("1", "0.8")]
    assert "test set aaaaaa" in text and "test set bbbbbb" in text


def test_a_published_figure_stands_only_beside_its_own_setting(store, report):
    store(0.4, **PAPER, strategy="none")
    store(
        0.7,
        **PAPER | {"recipe": "fast", "test_limit": 10, "encoder": "roberta-base"},
        test="dev.txt",
    )
    store(0.5, **PAPER, strategy="lsp")
    store(0.5, **PAPER, source="someone/else")
    store(0.6, **PAPER | {"size": 50}, strategy="none")
    store(0.6, **PAPER | {"corpus": "bc5cdr"}, source={"corpus": "conll"})
    store(0.7, corpus="mit_movie", llm="deepseek-chat", method="lsp", shots=5)
    store(0.1, corpus="mit_movie", llm="small", method="lsp", shots=5)
    text, rows = report()
    assert sorted(row["published_f1"] for row in rows) == (
        ["", "", "", "0.4265", "0.5054", "0.5129", "0.6014", "0.7762"]
    )
    assert "60.14 ± 3.28 [1]; 58.51 ± 2.99 [2]" in text
    (fast,) = (row["protocol_differences"] for row in rows if row["published_f1"] == "0.5054")
    for named in ("recipe=fast", "encoder=roberta-base", "test=dev.txt", "10 of the", "1 in place"):
        assert named in fast


def test_lm_is_correlated_with_f1_for_each_model(store, report, tmp_path):
    lms, scores = [0.1, 0.2, 0.4], [0.3, 0.5, 0.6]
    for shots, (lm, f1) in enumerate(zip(lms, scores, strict=True), 1):
        store(f1, lm=lm, llm="m", shots=shots)
    store(0.0, lm=0.9, llm="other")
    assert f"{stats.pearsonr(lms, scores).statistic:+.3f}" in report()[0]
    assert "F1 against shots" in (tmp_path / "out" / "report.html").read_text()


def test_the_page_has_its_plots_and_names_are_never_markup(store, report, tmp_path):
    name = "<script>$a_b$|&"
    for size in (25, 50):
        for template in ("context", "lexical"):
            store(size / 100, corpus=name, size=size, template=template, encoder=name + template)
            store(size / 90, corpus=name, size=size, template=template)
    report()
    page, latex, markdown = (
        (tmp_path / "out" / f"report.{suffix}").read_text() for suffix in ("html", "tex", "md")
    )
    assert all(title in page for title in ("training size", "by template", "against cost"))
    assert "<script>" not in page and r"\<script>\$a_b\$\|&" in markdown
    assert r"\textless{}script\textgreater{}\$a\_b\$\textbar{}\&" in latex


def test_results_of_format_version_1_open(report, tmp_path):
    shutil.copytree(FIXTURES / "experiment-v1", tmp_path / "out")
    text, rows = report()
    assert {row["method"]: row["runs"] for row in rows} == {
        "none": "2",
        "popular + context": "2",
        "SmolLM2-135M-Instruct: vanilla": "1",
    }
    assert "Failed cells" in text


def test_a_missing_damaged_or_newer_record_is_named(cli, store, tmp_path):
    assert cli("report", "nowhere").refused("no such folder")
    assert cli("report", "out").refused("no finished cell")
    store(0.5)
    (path,) = tmp_path.glob("out/cells/*")
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {"scores": None}))
    assert cli("report", "out").refused(path.name, "damaged")
    path.write_text(json.dumps(record | {"format_version": 2}))
    assert cli("report", "out").refused(path.name, "upgrade")


@pytest.mark.parametrize("seed", range(5))
def test_holms_values_reject_what_its_stepwise_rule_rejects(seed):
    generator = random.Random(seed)
    values = [generator.random() ** 3 for _ in range(6)]
    for level in (0.01, 0.05, 0.2, 0.9):
        left = sorted(values)
        while left and left[0] <= level / len(left):
            left.pop(0)
        assert [p > level for p in holm(values)] == [p in left for p in values]


def test_several_comparisons_are_corrected_and_said_to_be(store, report):
    for sample, noise in enumerate((0.0, 0.004, 0.011)):
        for strategy, f1 in (("none", 0.5), ("popular", 0.52 + noise), ("lsp", 0.5 - noise)):
            store(f1, size=25, sample=sample, strategy=strategy)
    text, rows = report()
    lsp, _, popular = sorted(rows, key=lambda row: row["method"])
    assert float(popular["p_holm"]) == pytest.approx(2 * float(popular["p"]))
    assert lsp["p_holm"] == lsp["p"] and "2 comparisons (Holm)" in text


def test_the_stored_figures_of_format_version_1_are_reported_unchanged(report, tmp_path):
    shutil.copytree(FIXTURES / "experiment-v1", tmp_path / "out")
    with (FIXTURES / "experiment-v1.csv").open(newline="") as file:
        for then, now in zip(csv.DictReader(file), report()[1], strict=True):
            assert list(now)[: len(then)] == list(then)
            # Another processor may round the last digits otherwise.
            assert [now[key][:12] for key in then] == [value[:12] for value in then.values()]


def test_stored_predictions_and_another_systems_record_open(cli, report, tmp_path):
    shutil.copytree(FIXTURES / "experiment-v1-predictions", tmp_path / "out")
    text, rows = report()
    assert [row["method"] for row in rows] == ["none", "Rival"] and "unseen mentions" in text
    for record in Results(tmp_path / "out").records():
        files = [f"--{role}=out/{name}" for role, name in record["files"].items()]
        assert json.loads(cli("evaluate", *files, "--json").out) == record["scores"]
