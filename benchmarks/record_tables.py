"""Single benchmarks' records as Markdown tables."""

from typing import Any

from record import RESULTS, read_record

from demoner.experiments.reports.formats import markdown_table
from demoner.experiments.reports.tables import Table

TAGGERS = {
    "teacher": "Teacher",
    "teacher-onnx": "Teacher, exported",
    "teacher-int8": "Teacher, exported in int8",
    "student": "Student",
    "student-onnx": "Student, exported",
    "student-int8": "Student, exported in int8",
    "spacy-25": "spaCy, 25 sentences",
    "spacy-taught": "spaCy, teacher's labels",
    "flair": "Flair",
}


def languages() -> str:
    rows = []
    for path in sorted(RESULTS.glob("language_*.json")):
        found = read_record(path.stem)
        scores = [f"{100 * found[name]:.1f}" for name in ("own_words_f1", "raw_text_f1")]
        unreached = f"{found['out_of_reach']} of {found['entities']:,}"
        rows.append([path.stem.split("_")[1], found["encoder"], *scores, unreached])
    header = ["Data", "Encoder", "F1, own words", "F1, raw text", "Entities out of reach"]
    return markdown_table(Table("", header, rows, text_columns=2))


def serving() -> str:
    rows = []
    for model, found in read_record("serving")["models"].items():
        direct, served = (found[f"{side}_sentences_a_second"] for side in ("predict", "server"))
        waits = [f"{1000 * found[f'{name}_seconds']:,.0f} ms" for name in ("median", "p99")]
        memory = found["megabytes_after_each_round"]
        rates = [f"{direct:.1f}", f"{served:.1f}", f"{served / direct:.0%}"]
        rows.append([model, *rates, *waits, str(found["failed"]), f"{memory[0]} to {memory[-1]}"])
    header = ["Model", "predict", "Server", "Share", "Median", "99th percentile", "Failed", "MB"]
    return markdown_table(Table("", header, rows))


def _by_corpus(kind: str) -> dict[str, Any]:
    paths = sorted(RESULTS.glob(f"{kind}_*.json"))
    return {path.stem.removeprefix(f"{kind}_"): read_record(path.stem) for path in paths}


def choosing() -> str:
    rows: dict[tuple[int, str], list[str]] = {}
    records = _by_corpus("choosing")
    for found in records.values():
        for run in found["runs"]:
            cell = f"{100 * run['f1']:.1f} ({run['words']:,})"
            rows.setdefault((run["size"], run["method"]), []).append(cell)
    lines = [[f"{size}, {method}", *cells] for (size, method), cells in rows.items()]
    return markdown_table(Table("", ["Sentences", *records], lines))


def calibration() -> str:
    def cell(figures: dict[str, Any]) -> str:
        return f"{figures['precision']:.0%} of {figures['entities']:,}"

    records = _by_corpus("calibration").items()
    rows = [[name, cell(found["before"]), cell(found["after"])] for name, found in records]
    return markdown_table(Table("", ["Scored 0.9 or more, and right", "Before", "After"], rows))


def students() -> str:
    def cells(taggers: dict[str, Any], name: str) -> list[str]:
        if name not in taggers:
            return ["", ""]
        speed, teacher = taggers[name]["words_a_second"], taggers["teacher"]["words_a_second"]
        return [f"{100 * taggers[name]['f1']:.1f}", f"{speed:,.0f} ({speed / teacher:.1f})"]

    records = _by_corpus("students")
    header = [f"{corpus}, {what}" for corpus in records for what in ("F1", "words a second")]
    rows = [
        [title, *(cell for found in records.values() for cell in cells(found["taggers"], name))]
        for name, title in TAGGERS.items()
    ]
    return markdown_table(Table("", ["Tagger", *header], rows))


def scaling() -> str:
    rows = [
        [TAGGERS[run["model"]], run["input"], f"{run['seconds']} s", f"{run['peak_gb']:.2f} GB"]
        for run in read_record("scaling")["runs"]
    ]
    return markdown_table(
        Table("", ["Model", "Input", "Time", "Peak memory"], rows, text_columns=2)
    )


def _with_gains(by_corpus: dict[str, dict[str, float]], titles: dict[str, str]) -> str:
    """Each corpus' plain F1, and what each of the variants in `titles` adds to it."""
    rows = []
    for corpus, f1 in by_corpus.items():
        row = [corpus, f"{100 * f1['plain']:.1f}"]
        for variant in titles:
            gain = f1[variant] - f1["plain"]
            row.append(f"{100 * f1[variant]:.1f} ({100 * gain:+.1f})")
        rows.append(row)
    return markdown_table(Table("", ["Corpus", "Without", *titles.values()], rows))


def retyping(kind: str) -> str:
    """`kind` is how the records' names begin."""
    by_corpus = {corpus: found["f1"] for corpus, found in _by_corpus(kind).items()}
    return _with_gains(by_corpus, {"retyped": "Retyping"})


def terms() -> str:
    titles = {"terms": "Terms", "spoiled": "Terms, a tenth wrong"}
    return _with_gains(read_record("term_rule_test")["f1"], titles)


def base_calibration() -> str:
    found = read_record("base_calibration_check")
    rows = []
    for corpus in found["training"]:
        cells = []
        for kind in ("training", "demonstrations"):
            errors = found[kind].get(corpus)
            if errors is None:
                cells.append("")
            else:
                cells.append(f"{100 * errors['error']:.1f} ({100 * errors['largest_error']:.1f})")
        rows.append([corpus, "yes" if corpus in found["fitted_on"] else "no", *cells])
    header = ["Corpus", "In the fit", "Default training", "With no training"]
    return markdown_table(Table("", header, rows, text_columns=2))
